/*
 * Linked into another test, this has a seccomp filter refuse membarrier. The program's argument is
 * how many calls of statreg_reader_publish come first; with 0 the filter precedes the library's
 * start. The run fails unless the library fell back, and did so only then.
 */
#include <seccomp.h>
#include <unistd.h>

#include "support.h"

int __real_statreg_reader_publish(statreg_reader *reader, statreg_snapshot *out, unsigned flags);
int __wrap_statreg_reader_publish(statreg_reader *reader, statreg_snapshot *out, unsigned flags);
bool __real_srg_fence_register(void), __real_srg_fence_all_threads(void);
bool __wrap_srg_fence_register(void), __wrap_srg_fence_all_threads(void);

static long publishes_left;
static bool refusing, fell_back;

static void require(bool condition, const char *complaint)
{
    if (condition)
        return;
    fprintf(stderr, "%s\n", complaint);
    _exit(EXIT_FAILURE);
}

static void refuse(unsigned error)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    require(filter && seccomp_attr_set(filter, SCMP_FLTATR_CTL_TSYNC, 1) == 0 &&
                seccomp_rule_add(filter, SCMP_ACT_ERRNO(error), SCMP_SYS(membarrier), 0) == 0 &&
                seccomp_load(filter) == 0,
            "the seccomp filter could not be installed");
    seccomp_release(filter);
    refusing = true;
}

static void start(int argc, char **argv, char **environment)
{
    (void)environment;
    require(argc == 2, "the argument is the number of publishes before membarrier is refused");
    publishes_left = strtol(argv[1], NULL, 10);
    if (publishes_left == 0)
        refuse(ENOSYS);
}

/* Runs before every constructor. */
__attribute__((used, section(".preinit_array"))) static __typeof__(start) *start_entry = start;

__attribute__((destructor)) static void finish(void)
{
    require(fell_back, "the library never fell back");
}

int __wrap_statreg_reader_publish(statreg_reader *reader, statreg_snapshot *out, unsigned flags)
{
    if (!refusing && publishes_left-- == 0)
        refuse(EPERM);
    return __real_statreg_reader_publish(reader, out, flags);
}

static bool note(bool granted)
{
    require(granted || refusing, "the library fell back before membarrier was refused");
    fell_back |= !granted;
    return granted;
}

bool __wrap_srg_fence_register(void)
{
    return note(__real_srg_fence_register());
}

bool __wrap_srg_fence_all_threads(void)
{
    return note(__real_srg_fence_all_threads());
}
