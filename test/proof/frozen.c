/*
 * A timer's signal freezes a writer at a random instruction while two readers publish. The writer's
 * samples are a known sequence, so each snapshot is checked against the stretch that it must hold.
 */
#include <pthread.h>
#include <signal.h>
#include <sys/param.h>
#include <unistd.h>

#include "support.h"

enum kind {
    COUNTER,
    AVG,
    STDDEV,
    DETAILED,
    HISTOGRAM,
    KINDS
};

enum {
    FREEZES = 3000,
    MAX_FREEZES = 100000,
    HOLDS_OF_EACH_KIND = 20,
    LONGEST_RUN_NS = 60000,
    VALUES = 127, /* each has a bucket of its own */
    DETAILS = 3
};

static const char *const keys[KINDS] = {"g/counter", "g/avg", "g/stddev", "g/detailed",
                                        "g/histogram"};
static const char *const details[DETAILS] = {"a", "b", "c"};

STAT_GROUP(every_kind, STAT_EXPORTED(counter), STAT_AVG_EXPORTED(avg), STAT_STDDEV_EXPORTED(stddev),
           STAT_DETAILED_EXPORTED(detailed, .details = details, .detail_count = DETAILS),
           STAT_HISTOGRAM_EXPORTED(histogram));

static struct every_kind stats;

/* The writer's step s gives sample number s / KINDS to kind s % KINDS. */
static uint64_t finished_steps;
static bool stopping;
static timer_t timer;
static int frozen_pipe[2], thaw_pipe[2];

/* The readers' thread records too: a frozen writer may hold back only its own samples. */
static uint64_t bystander_samples;

struct account {
    statreg_reader *reader;
    uint64_t from_writer[KINDS], from_bystander; /* samples received so far */
};

struct figures {
    int64_t sum, min, max;
    uint64_t squares, buckets[VALUES], details[DETAILS];
};

static int64_t sample(uint64_t number)
{
    return (int64_t)(number * 37 % VALUES);
}

static void record(uint64_t kind, int64_t value)
{
    if (kind == COUNTER)
        STAT_EVENT(stats, counter);
    else if (kind == AVG)
        STAT_EVENT(stats, avg, value);
    else if (kind == STDDEV)
        STAT_EVENT(stats, stddev, value);
    else if (kind == DETAILED)
        STAT_EVENT(stats, detailed, 1, (size_t)value % DETAILS);
    else
        STAT_EVENT(stats, histogram, value);
}

static void take_step(void)
{
    uint64_t step = __atomic_load_n(&finished_steps, __ATOMIC_RELAXED);
    /* Both fences keep the update between two counts, as the signal handler sees them. */
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    record(step % KINDS, sample(step / KINDS));
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    __atomic_store_n(&finished_steps, step + 1, __ATOMIC_RELAXED);
}

/* The handler sets the timer itself, so the writer's runs are short however busy the machine. */
static void freeze(int signal)
{
    int saved_errno = errno;
    struct itimerspec run = {0};
    (void)signal;
    if (write(frozen_pipe[1], "", 1) != 1 ||
        read(thaw_pipe[0], &run.it_value.tv_nsec, sizeof(long)) != sizeof(long) ||
        timer_settime(timer, 0, &run, NULL))
        abort();
    errno = saved_errno;
}

static void mask_alarm(int how)
{
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(how, &alarm, NULL);
}

static void *write_until_stopped(void *unused)
{
    /* First touches allocate, and a thread frozen inside malloc could block the test itself. */
    for (int i = 0; i < VALUES * KINDS; i++)
        take_step();
    mask_alarm(SIG_UNBLOCK);
    raise(SIGALRM);
    while (!__atomic_load_n(&stopping, __ATOMIC_RELAXED))
        take_step();
    return unused;
}

static pthread_t start_writer(void)
{
    pthread_t writer;
    mask_alarm(SIG_BLOCK);
    assert_ok(pipe(frozen_pipe));
    assert_ok(pipe(thaw_pipe));
    assert_ok(sigaction(SIGALRM, &(struct sigaction){.sa_handler = freeze}, NULL));
    struct sigevent alarm = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGALRM};
    assert_ok(timer_create(CLOCK_MONOTONIC, &alarm, &timer));
    assert_ok(pthread_create(&writer, NULL, write_until_stopped, NULL));
    return writer;
}

/* Returns the step that the writer is frozen in, or just before or after. */
static uint64_t await_freeze(void)
{
    char byte;
    assert_int_equal(read(frozen_pipe[0], &byte, 1), 1);
    return __atomic_load_n(&finished_steps, __ATOMIC_RELAXED);
}

/* 0 lets it run for good. */
static void thaw_for(long ns)
{
    assert_int_equal(write(thaw_pipe[1], &ns, sizeof ns), sizeof ns);
}

/* The other kinds only accumulate, and are never held back. */
static bool has_cell(enum kind kind)
{
    return kind == STDDEV || kind == HISTOGRAM;
}

static uint64_t samples_before(uint64_t step, enum kind kind)
{
    return (step + KINDS - 1 - kind) / KINDS;
}

static void add_samples(struct figures *figures, uint64_t first, uint64_t end)
{
    for (uint64_t number = first; number < end; number++) {
        int64_t value = sample(number);
        figures->sum += value;
        figures->squares += (uint64_t)(value * value);
        figures->min = MIN(figures->min, value);
        figures->max = MAX(figures->max, value);
        figures->buckets[value]++;
        figures->details[value % DETAILS]++;
    }
}

static void assert_figures(const struct statreg_stat *stat, enum kind kind,
                           const struct figures *expected)
{
    if (kind == AVG || kind == STDDEV || kind == HISTOGRAM)
        assert_int_equal(stat->sum.low, expected->sum);
    if (kind == STDDEV || kind == HISTOGRAM) {
        assert_int_equal(stat->min, stat->count ? expected->min : 0);
        assert_int_equal(stat->max, expected->max);
    }
    if (kind == STDDEV)
        assert_int_equal(stat->squares[0], expected->squares);
    for (size_t i = 0; kind == DETAILED && i < DETAILS; i++)
        assert_int_equal(statreg_stat_bin(stat, i), expected->details[i]);
    for (size_t i = 0; kind == HISTOGRAM && i < VALUES; i++)
        assert_int_equal(statreg_stat_bin(stat, i), expected->buckets[i]);
}

/*
 * Publishes while the writer stands at `step`. It had moved on from `earlier_step`, at which there
 * was a publish too. Returns whether samples were held back.
 */
static bool audit(struct account *account, uint64_t earlier_step, uint64_t step)
{
    bool held_back = false;
    assert_ok(statreg_reader_publish(account->reader, snapshot, STATREG_RESET));
    for (enum kind kind = 0; kind < KINDS; kind++) {
        struct statreg_stat stat = stat_of(keys[kind]);
        uint64_t count = kind == COUNTER || kind == DETAILED ? (uint64_t)stat.value : stat.count;
        uint64_t own = bystander_samples - account->from_bystander;
        assert_true(count >= own);

        uint64_t received = account->from_writer[kind] + count - own;
        uint64_t finished = samples_before(step, kind);
        bool under_way = kind == step % KINDS && !stopping;
        uint64_t due = under_way && has_cell(kind) ? samples_before(earlier_step, kind) : finished;
        assert_in_range(received, due, finished + under_way);
        held_back |= received < finished;

        struct figures expected = {.min = INT64_MAX};
        add_samples(&expected, account->from_writer[kind], received);
        add_samples(&expected, account->from_bystander, bystander_samples);
        assert_figures(&stat, kind, &expected);
        account->from_writer[kind] = received;
    }
    account->from_bystander = bystander_samples;
    return held_back;
}

static void record_as_bystander(void)
{
    for (enum kind kind = 0; kind < KINDS; kind++)
        record(kind, sample(bystander_samples));
    bystander_samples++;
}

static bool each_kind_was_held_back(const unsigned *holds)
{
    for (enum kind kind = 0; kind < KINDS; kind++)
        if (has_cell(kind) && holds[kind] < HOLDS_OF_EACH_KIND)
            return false;
    return true;
}

TEST(a_frozen_writer_holds_back_only_its_own_samples_of_one_stat)
{
    struct account accounts[] = {{.reader = statreg_reader_new(registry, NULL)},
                                 {.reader = statreg_reader_new(registry, NULL)}};
    uint64_t random = 1, earlier_step = 0;
    unsigned freezes = 0, holds[KINDS] = {0};
    assert_ok(every_kind_init_in(&stats, registry, "g", NULL, 0));
    pthread_t writer = start_writer();

    uint64_t step = await_freeze();
    while (freezes < FREEZES || !each_kind_was_held_back(holds)) {
        assert_true(++freezes < MAX_FREEZES);
        bool held_back = false;
        do {
            if (next_random(&random) % 2)
                record_as_bystander();
            held_back |= audit(&accounts[next_random(&random) % 2], earlier_step, step);
        } while (next_random(&random) % 3 == 0);
        holds[step % KINDS] += held_back;

        thaw_for(1 + (long)(next_random(&random) % LONGEST_RUN_NS));
        uint64_t next_step = await_freeze();
        if (next_step != step)
            earlier_step = step;
        step = next_step;
    }
    __atomic_store_n(&stopping, true, __ATOMIC_RELAXED);
    thaw_for(0);
    assert_ok(pthread_join(writer, NULL));

    for (size_t i = 0; i < COUNT_OF(accounts); i++)
        audit(&accounts[i], finished_steps, finished_steps);
    print_message("%u freezes held back stddev %u times, histogram %u\n", freezes, holds[STDDEV],
                  holds[HISTOGRAM]);
    assert_ok(timer_delete(timer));
    every_kind_release(&stats);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(a_frozen_writer_holds_back_only_its_own_samples_of_one_stat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
