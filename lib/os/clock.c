/*
 * Time comes from CLOCK_MONOTONIC until that has run long enough to give the cycle counter's rate,
 * and from the cycle counter afterwards. So calibration needs no sleep.
 */
#define STATREG_PUBLIC_CLOCK_
#include "os/clock.h"

#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#if defined(__x86_64__)
#define CYCLE_SOURCE "tsc\n"
#else
#define CYCLE_SOURCE "arch_sys_counter\n"
#endif

/* The rate is accepted once its readings are uncertain by less than one part in this many. */
enum {
    PRECISION = 50000,
    SHORTEST_SUSPEND_NS = 100000,
};

/* CLOCK_MONOTONIC was `ns` at some point of the `doubt` cycles that follow `cycles`. */
struct reading {
    uint64_t cycles, ns, doubt;
    int64_t suspended_ns; /* the time that CLOCK_MONOTONIC has missed, or a little more */
};

struct statreg_clock_words_ statreg_clock_;

static struct reading first_reading;
static bool calibrating;
static uint64_t calibrated_scale;

static uint64_t (*user_clock)(void *);
static void *user_context;
static struct srg_instant replaced;

static uint64_t read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static struct reading read_both(void)
{
    struct reading reading = {.cycles = statreg_cycles_()};
    reading.ns = read_ns(CLOCK_MONOTONIC);
    reading.doubt = statreg_cycles_() - reading.cycles + 1;
    reading.suspended_ns = (int64_t)(read_ns(CLOCK_BOOTTIME) - reading.ns);
    return reading;
}

static bool kernel_uses_cycles(void)
{
    char source[sizeof CYCLE_SOURCE] = "";
    int file = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                    O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool same = read(file, source, sizeof source - 1) > 0 && strcmp(source, CYCLE_SOURCE) == 0;
    close(file);
    return same;
}

static void take_first_reading(void)
{
    first_reading = read_both();
    for (int attempt = 0; attempt < 4; attempt++) {
        struct reading again = read_both();
        if (again.doubt < first_reading.doubt)
            first_reading = again;
    }
}

static void let_a_thread_calibrate(void)
{
    /* Release: pairs with the exchange in statreg_now_slowly_, which takes over first_reading. */
    __atomic_store_n(&calibrating, true, __ATOMIC_RELEASE);
}

void srg_clock_start(void)
{
    if (!kernel_uses_cycles())
        return;
    take_first_reading();
    let_a_thread_calibrate();
}

static uint64_t calibrate(void)
{
    struct reading now = read_both();
    uint64_t cycles = now.cycles - first_reading.cycles;
    /* A suspend stops one clock, and may reset the other. */
    if (now.cycles < first_reading.cycles ||
        now.suspended_ns - first_reading.suspended_ns > SHORTEST_SUSPEND_NS) {
        take_first_reading();
    } else if (cycles / PRECISION > first_reading.doubt + now.doubt) {
        calibrated_scale = (uint64_t)(((__uint128_t)(now.ns - first_reading.ns) << 32) / cycles);
        /* The cycles were read first, so the new clock starts level with the old one or ahead. */
        statreg_clock_.offset = now.ns - statreg_scale_cycles_(now.cycles, calibrated_scale);
        /* Release: pairs with statreg_now. */
        __atomic_store_n(&statreg_clock_.scale, calibrated_scale, __ATOMIC_RELEASE);
        return now.ns;
    }
    let_a_thread_calibrate();
    return now.ns;
}

uint64_t statreg_now_slowly_(void)
{
    if (user_clock)
        return user_clock(user_context);
    if (__atomic_load_n(&calibrating, __ATOMIC_RELAXED) &&
        __atomic_exchange_n(&calibrating, false, __ATOMIC_ACQUIRE))
        return calibrate();
    return read_ns(CLOCK_MONOTONIC);
}

int statreg_set_clock(uint64_t (*now_ns)(void *context), void *context)
{
    user_clock = now_ns;
    user_context = context;
    __atomic_store_n(&statreg_clock_.scale, now_ns ? 0 : calibrated_scale, __ATOMIC_RELAXED);
    replaced = (struct srg_instant){statreg_now(), replaced.clock + 1};
    return 0;
}

struct srg_instant srg_instant_now(void)
{
    return (struct srg_instant){statreg_now(), replaced.clock};
}

uint64_t srg_elapsed(struct srg_instant from, struct srg_instant to)
{
    uint64_t start = from.clock == to.clock ? from.ns : replaced.ns;
    return to.ns > start ? to.ns - start : 0;
}

int64_t srg_wall_ns(void)
{
    return (int64_t)read_ns(CLOCK_REALTIME);
}
