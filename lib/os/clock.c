/*
 * Where the kernel trusts the cycle counter, time comes from CLOCK_MONOTONIC_RAW, which NTP does
 * not slew, until that has run long enough to give the counter's rate, and from the counter
 * afterwards. So calibration needs no sleep. The rate is rounded up, so the counter's time is never
 * behind the raw time, and the change of clocks cannot be seen as a step back.
 *
 * A suspend or a migration may reset the counter, or change its rate. A reading below the floor
 * shows that at once, and each publish compares the two clocks. Time then comes from the raw clock
 * again, moved past every time given so far, and the next publish starts a new calibration.
 */
#define STATREG_PUBLIC_CLOCK_
#include "os/clock.h"

#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#ifdef STATREG_X86_64_
#define CYCLE_SOURCE "tsc\n"
#else
#define CYCLE_SOURCE "arch_sys_counter\n"
#endif

/* Without these there is no tuned mode, which alone depends on how they differ. */
#ifndef CLOCK_MONOTONIC_RAW
#define CLOCK_MONOTONIC_RAW CLOCK_MONOTONIC
#endif
#ifndef CLOCK_BOOTTIME
#define CLOCK_BOOTTIME CLOCK_MONOTONIC
#endif

enum {
    PRECISION = 50000, /* the rate is accepted once it is uncertain by less than one part in this */
    SHORTEST_SUSPEND_NS = 100000,
    TOLERANCE_NS = 1000000, /* of a comparison of the clocks, besides their drift */
};

/* The raw clock was `ns` at some point of the `doubt` cycles that follow `cycles`. */
struct clock_reading {
    uint64_t cycles, ns, doubt;
};

struct statreg_clock_words_ statreg_clock_;

static bool uses_raw_clock;
static int64_t raw_offset; /* added to the raw clock; it only grows */

/* A thread that takes `calibrating` or `must_recalibrate` owns the two after them. */
static bool calibrating, must_recalibrate;
static struct clock_reading first_reading;
static int64_t first_suspended_ns;

/* When the clocks last agreed, by the raw clock, and how far ahead the counter's time was. */
static uint64_t compared_at;
static int64_t compared_lead;

static uint64_t calibrated_scale; /* kept here while the user's clock is in use */
static uint64_t (*user_clock)(void *);
static void *user_context;
static struct srg_instant replaced;

static uint64_t *shown_scale, *shown_offset, *shown_lead;

static uint64_t read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static uint64_t ordered_cycles(void)
{
    statreg_await_loads_();
    return statreg_cycles_();
}

static struct clock_reading read_both(void)
{
    struct clock_reading reading = {.cycles = ordered_cycles()};
    reading.ns = read_ns(CLOCK_MONOTONIC_RAW);
    reading.doubt = ordered_cycles() - reading.cycles + 1;
    return reading;
}

/* The time that the monotonic clocks have missed, or a little more. */
static int64_t suspended_ns(void)
{
    uint64_t awake = read_ns(CLOCK_MONOTONIC);
    return (int64_t)(read_ns(CLOCK_BOOTTIME) - awake);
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

static void let_a_thread_calibrate(void)
{
    /* Release: pairs with the exchange in take. */
    __atomic_store_n(&calibrating, true, __ATOMIC_RELEASE);
}

static bool take_flag(bool *flag) /* NOLINT(readability-non-const-parameter) */
{
    return __atomic_load_n(flag, __ATOMIC_RELAXED) &&
           __atomic_exchange_n(flag, false, __ATOMIC_ACQUIRE);
}

static void begin_calibration(void)
{
    first_suspended_ns = suspended_ns();
    first_reading = read_both();
    for (int attempt = 0; attempt < 4; attempt++) {
        struct clock_reading again = read_both();
        if (again.doubt < first_reading.doubt)
            first_reading = again;
    }
    let_a_thread_calibrate();
}

void srg_clock_start(void)
{
    if (!STATREG_TUNED_ || !kernel_uses_cycles())
        return;
    uint64_t raw_ns = read_ns(CLOCK_MONOTONIC_RAW);
    raw_offset = (int64_t)(read_ns(CLOCK_MONOTONIC) - raw_ns);
    uses_raw_clock = true;
    begin_calibration();
}

static void show_terms(uint64_t scale, uint64_t offset, int64_t lead)
{
    if (!shown_scale)
        return;
    __atomic_store_n(shown_lead, (uint64_t)lead, __ATOMIC_RELAXED);
    __atomic_store_n(shown_offset, offset, __ATOMIC_RELAXED);
    /* Release: pairs with a reader's load of it. */
    __atomic_store_n(shown_scale, scale, __ATOMIC_RELEASE);
}

void srg_clock_show_terms(uint64_t *scale, uint64_t *offset, uint64_t *raw_lead)
{
    shown_scale = scale;
    shown_offset = offset;
    shown_lead = raw_lead;
    show_terms(0, 0, (int64_t)(read_ns(CLOCK_MONOTONIC) - read_ns(CLOCK_MONOTONIC_RAW)));
}

uint64_t srg_clock_by_terms(uint64_t scale, uint64_t offset, uint64_t raw_lead)
{
    return STATREG_TUNED_ && scale ? statreg_scale_cycles_(ordered_cycles(), scale) + offset
                                   : read_ns(CLOCK_MONOTONIC_RAW) + raw_lead;
}

static void note_agreement(struct clock_reading now, uint64_t scale, int64_t lead)
{
    /* Processors' counters may differ a little. */
    uint64_t margin = ((uint64_t)TOLERANCE_NS << 32) / scale;
    /* Release: pairs with statreg_read_clock_. */
    __atomic_store_n(&statreg_clock_.floor, now.cycles - MIN(now.cycles, margin), __ATOMIC_RELEASE);
    __atomic_store_n(&compared_lead, lead, __ATOMIC_RELAXED);
    /* Release: pairs with compare_clocks, which must not match this time with an older lead. */
    __atomic_store_n(&compared_at, now.ns, __ATOMIC_RELEASE);
}

static void calibrate(void)
{
    struct clock_reading now = read_both();
    uint64_t cycles = now.cycles - first_reading.cycles;
    /* A suspend stops one clock, and may reset the other. */
    if (now.cycles < first_reading.cycles ||
        suspended_ns() - first_suspended_ns > SHORTEST_SUSPEND_NS) {
        begin_calibration();
    } else if (cycles / PRECISION > first_reading.doubt + now.doubt) {
        __uint128_t ns = now.ns - first_reading.ns + 1;
        uint64_t scale = (uint64_t)((ns << 32) / (cycles - first_reading.doubt)) + 1;
        int64_t lead = __atomic_load_n(&raw_offset, __ATOMIC_RELAXED) + 2; /* for rounding */
        __atomic_store_n(&statreg_clock_.offset,
                         now.ns + (uint64_t)lead - statreg_scale_cycles_(now.cycles, scale),
                         __ATOMIC_RELAXED);
        note_agreement(now, scale, lead);
        show_terms(scale, statreg_clock_.offset, lead);
        /* Release: pairs with statreg_read_clock_. */
        __atomic_store_n(&statreg_clock_.scale, scale, __ATOMIC_RELEASE);
    } else {
        let_a_thread_calibrate();
    }
}

/* Any number of threads may do this at once, and none waits for another. */
static void fall_back_to_raw_clock(uint64_t scale, int64_t lead)
{
    int64_t old = __atomic_load_n(&raw_offset, __ATOMIC_RELAXED);
    while (old < lead && !__atomic_compare_exchange_n(&raw_offset, &old, lead, true,
                                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    show_terms(0, 0, MAX(old, lead));
    /* Release: pairs with every load of the scale. Acquire: the last calibration is over. */
    if (__atomic_compare_exchange_n(&statreg_clock_.scale, &scale, 0, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_RELAXED))
        __atomic_store_n(&must_recalibrate, true, __ATOMIC_RELEASE); /* pairs with take */
}

/* Gives the counter's time, or false if that is no longer to be trusted. */
static bool compare_clocks(uint64_t scale, uint64_t *time)
{
    /* Acquire: pairs with note_agreement. */
    uint64_t since = __atomic_load_n(&compared_at, __ATOMIC_ACQUIRE);
    int64_t expected = __atomic_load_n(&compared_lead, __ATOMIC_RELAXED);
    uint64_t offset = __atomic_load_n(&statreg_clock_.offset, __ATOMIC_RELAXED);
    struct clock_reading now = read_both();
    *time = statreg_scale_cycles_(now.cycles, scale) + offset;

    /* The true lead is from `lead` to `lead + doubt`: a thread may stall between the readings. */
    int64_t lead = (int64_t)(*time - now.ns);
    int64_t doubt = (int64_t)statreg_scale_cycles_(now.doubt, scale);
    int64_t allowed = TOLERANCE_NS + (int64_t)(now.ns - since) / (PRECISION / 4);
    if (doubt < 0 || lead + doubt < expected - allowed || lead > expected + allowed) {
        fall_back_to_raw_clock(scale, MAX(lead, expected) + allowed);
        return false;
    }
    if (doubt < TOLERANCE_NS / 4)
        note_agreement(now, scale, lead);
    return true;
}

uint64_t statreg_now_slowly_(void)
{
    if (user_clock)
        return user_clock(user_context);
    if (!STATREG_TUNED_ || !uses_raw_clock)
        return read_ns(CLOCK_MONOTONIC);
    if (take_flag(&calibrating))
        calibrate();
    /* Acquire: pairs with calibrate and fall_back_to_raw_clock. */
    uint64_t scale = __atomic_load_n(&statreg_clock_.scale, __ATOMIC_ACQUIRE), time;
    if (scale && compare_clocks(scale, &time))
        return time;
    return read_ns(CLOCK_MONOTONIC_RAW) + (uint64_t)__atomic_load_n(&raw_offset, __ATOMIC_RELAXED);
}

int statreg_set_clock(uint64_t (*now_ns)(void *context), void *context)
{
    if (!user_clock)
        calibrated_scale = __atomic_load_n(&statreg_clock_.scale, __ATOMIC_RELAXED);
    user_clock = now_ns;
    user_context = context;
    __atomic_store_n(&statreg_clock_.scale, now_ns ? 0 : calibrated_scale, __ATOMIC_RELAXED);
    replaced = (struct srg_instant){statreg_now(), replaced.clock + 1};
    return 0;
}

struct srg_instant srg_instant_now(void)
{
    uint64_t now = statreg_now_slowly_();
    /* The kernel may have given up on the counter too. */
    if (take_flag(&must_recalibrate) && kernel_uses_cycles())
        begin_calibration();
    return (struct srg_instant){now, replaced.clock};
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

uint64_t srg_thread_cpu_ns(void)
{
    struct timespec used = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}
