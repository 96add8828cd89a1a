#include "os/usage.h"

#include <sys/resource.h>
#include <time.h>

#include "base/error.h"
#include "os/proc.h"

static bool cpu_ns(int pid, uint64_t *ns)
{
    clockid_t clock = CLOCK_PROCESS_CPUTIME_ID;
    struct timespec used;
    if ((pid && clock_getcpuclockid(pid, &clock) != 0) || clock_gettime(clock, &used) != 0)
        return false;
    *ns = (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
    return true;
}

/* A byte, since the C libraries disagree on whether a resource is signed. */
static bool soft_limit(int pid, uint8_t resource, uint64_t *most)
{
    struct rlimit limit;
#ifdef __linux__
    if (pid ? prlimit(pid, resource, NULL, &limit) : getrlimit(resource, &limit))
#else
    if (pid || getrlimit(resource, &limit))
#endif
        return false;
    *most = limit.rlim_cur == RLIM_INFINITY ? UINT64_MAX : (uint64_t)limit.rlim_cur;
    return true;
}

bool srg_usage_of(int pid, enum srg_usage usage, uint64_t *amount)
{
    SRG_KEEP_ERRNO;
    switch (usage) {
    case SRG_CPU_NS:
        return cpu_ns(pid, amount);
    case SRG_MOST_VIRTUAL_BYTES:
        return soft_limit(pid, RLIMIT_AS, amount);
    case SRG_MOST_DESCRIPTORS:
        return soft_limit(pid, RLIMIT_NOFILE, amount);
    default:
        return srg_proc_usage(pid, usage, amount);
    }
}
