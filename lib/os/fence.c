#include "os/fence.h"

#include <statreg/private/target.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"

#if STATREG_TUNED_

#include <sys/syscall.h>

/* From linux/membarrier.h, which musl's headers lack. */
enum {
    PRIVATE_EXPEDITED = 1 << 3,
    REGISTER_PRIVATE_EXPEDITED = 1 << 4
};

enum {
    STORE_DRAIN_NS = 20000000
};

static bool membarrier(int command)
{
    SRG_KEEP_ERRORS;
    return syscall(SYS_membarrier, command, 0, 0) == 0;
}

bool srg_fence_register(void)
{
    return membarrier(REGISTER_PRIVATE_EXPEDITED);
}

/* A process that was restored from a checkpoint may have to register again. */
bool srg_fence_all_threads(void)
{
    return membarrier(PRIVATE_EXPEDITED) || (srg_fence_register() && membarrier(PRIVATE_EXPEDITED));
}

void srg_await_stores(void)
{
    struct timespec left = {.tv_nsec = STORE_DRAIN_NS};
    while (syscall(SYS_nanosleep, &left, &left) != 0 && errno == EINTR)
        continue;
}

#else

bool srg_fence_register(void)
{
    return false;
}

bool srg_fence_all_threads(void)
{
    return false;
}

/* Every writer has had a fence of its own from the start. */
void srg_await_stores(void)
{
}

#endif
