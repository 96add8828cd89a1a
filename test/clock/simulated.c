/* The library on a simulated machine: rdtsc traps, and the kernel's clocks are wrapped. */
#include <signal.h>
#include <statreg/statreg.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "require.h"

#define MS UINT64_C(1000000)
#define SECOND (1000 * MS)

static volatile struct {
    uint64_t raw_ns, slewed_ns, cycles, cycles_per_ns, clock_calls;
    bool kernel_trusts_cycles;
} machine = {9000 * SECOND, 9001 * SECOND, 27000 * SECOND, 3, 0, true};

/* NTP runs the slewed clock 8% fast. */
static void pass(uint64_t ns)
{
    machine.raw_ns += ns;
    machine.slewed_ns += ns + ns * 2 / 25;
    machine.cycles += ns * machine.cycles_per_ns;
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */
int __wrap_clock_gettime(clockid_t clock, struct timespec *time);
int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
    pass(25);
    machine.clock_calls++;
    uint64_t ns = clock == CLOCK_MONOTONIC_RAW ? machine.raw_ns : machine.slewed_ns;
    *time = (struct timespec){(time_t)(ns / SECOND), (long)(ns % SECOND)};
    return 0;
}

/* The library opens only the name of the clock source. */
int __wrap_open(const char *path, int flags, ...);
int __wrap_open(const char *path, int flags, ...)
{
    const char *source = machine.kernel_trusts_cycles ? "tsc\n" : "hpet\n";
    int ends[2];
    (void)flags;
    require(strstr(path, "current_clocksource") && pipe(ends) == 0);
    require(write(ends[1], source, strlen(source)) > 0 && close(ends[1]) == 0);
    return ends[0];
}
int __wrap_open64(const char *path, int flags, ...) __attribute__((alias("__wrap_open")));
/* NOLINTEND(bugprone-reserved-identifier) */

static void emulate_rdtsc(int signal, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    (void)signal, (void)info;
    require(memcmp((const void *)registers[REG_RIP], "\x0f\x31", 2) == 0);
    pass(25);
    registers[REG_RAX] = (uint32_t)machine.cycles;
    registers[REG_RDX] = (greg_t)(machine.cycles >> 32);
    registers[REG_RIP] += 2;
}

static void trap_rdtsc(void)
{
    struct sigaction action = {.sa_sigaction = emulate_rdtsc, .sa_flags = SA_SIGINFO};
    require(sigaction(SIGSEGV, &action, NULL) == 0 && prctl(PR_SET_TSC, PR_TSC_SIGSEGV) == 0);
}
__attribute__((section(".preinit_array"), used)) static void (*const before_all)(void) = trap_rdtsc;

STAT_GROUP(timed_stats, STAT_AVG_EXPORTED(wait), STAT_REGION_EXPORTED(solve));
static STAT_GLOBAL(timed_stats, stats, "g");
static statreg_snapshot *snapshot;

static bool near(uint64_t ns, uint64_t expected)
{
    return ns + 3 * MS > expected && ns < expected + 3 * MS;
}

static bool reads_cycles(void)
{
    uint64_t calls = machine.clock_calls;
    statreg_now();
    return machine.clock_calls == calls;
}

static uint64_t publish_interval(void)
{
    require(statreg_publish(statreg_global(), snapshot, STATREG_RESET) == 0);
    return statreg_snapshot_get_info(snapshot)->interval_ns;
}

static void let_it_calibrate(void)
{
    publish_interval();
    for (uint64_t before = 0, i = 0; i < 100; i++) {
        pass(MS);
        uint64_t now = statreg_now();
        require(now > before);
        before = now;
    }
    publish_interval();
}

/* Times 10 s in every way. If asked, the counter is reset before the start or halfway. */
static void time_ten_seconds(bool reset_before, bool reset_within)
{
    if (reset_before)
        machine.cycles = 0;
    {
        STAT_SCOPE("step");
        STAT_REGION(&stats.solve);
        STAT_DURATION(stats, wait);
        pass(5 * SECOND);
        if (reset_within)
            machine.cycles = 0;
        pass(5 * SECOND);
    }
    require(near(publish_interval(), 10 * SECOND));
    const char *const sums[] = {"timer/step/sum", "g/solve/sum", "g/wait/sum"};
    for (size_t i = 0; i < 3; i++) {
        int64_t ns;
        require(statreg_snapshot_get(snapshot, sums[i], &ns) == 0);
        require(near((uint64_t)ns, 10 * SECOND));
    }
}

static void reset_twice(void)
{
    time_ten_seconds(true, false);
    let_it_calibrate();
    require(reads_cycles());
    pass(3600 * SECOND);
    publish_interval();
    uint64_t before = statreg_now();
    machine.cycles = 0;
    require(statreg_now() >= before);
    let_it_calibrate();
    pass(3600 * SECOND);
    publish_interval();
    time_ten_seconds(false, true);
}

int main(int argc, char **argv)
{
    require(argc == 2 && (snapshot = statreg_snapshot_new()));
    let_it_calibrate();
    require(reads_cycles());
    if (strcmp(argv[1], "reset") == 0) {
        reset_twice();
    } else if (strcmp(argv[1], "small-step") == 0) {
        pass(10 * SECOND);
        machine.cycles -= 3 * SECOND;
        require(near(publish_interval(), 10 * SECOND));
    } else if (strcmp(argv[1], "new-rate") == 0) {
        machine.cycles_per_ns = 4;
        pass(SECOND);
    } else if (strcmp(argv[1], "distrusted") == 0) {
        machine.kernel_trusts_cycles = false;
        machine.cycles = 0;
    } else {
        require(strcmp(argv[1], "slewed") == 0);
    }
    let_it_calibrate();
    require(reads_cycles() == machine.kernel_trusts_cycles);
    time_ten_seconds(false, false);
    statreg_snapshot_free(snapshot);
    return 0;
}
