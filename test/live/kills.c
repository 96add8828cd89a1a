/*
 * A writer with several threads, key churn and a publisher of its own is read while it runs, while
 * it is stopped and after it is killed. Each thread gives its own stats a known sequence, so every
 * reading must be exactly the start of that sequence, and no shorter than what had finished.
 */
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "writers.h"

enum {
    KILLS = 1000 / SLOWDOWN,
    THREADS = 2,
    PERIOD = 61,
    CHURNED_KEYS = 5,
};

static const int64_t bounds[] = {10, 1000, 1000000};
static const char *const details[] = {"a", "b", "c"};

STAT_GROUP(every_kind, STAT_EXPORTED(counter), STAT_AVG_EXPORTED(avg), STAT_STDDEV_EXPORTED(stddev),
           STAT_HISTOGRAM_EXPORTED(histogram),
           STAT_HISTOGRAM_EXPORTED(bounded, .bounds = bounds, .bound_count = 3),
           STAT_REGION_EXPORTED(region), STAT_STATIC(gauge, .range = true),
           STAT_DETAILED_EXPORTED(detailed, .details = details, .detail_count = 3));

static const char *const fields[] = {"counter", "avg",    "stddev", "histogram",
                                     "bounded", "region", "gauge",  "detailed"};

/* Shared with the writer. */
static struct progress {
    _Alignas(64) uint64_t rounds;
} * progress;

/* Mostly small, so that words fill up and spill; some too large for a word, and one carries. */
static int64_t sample(uint64_t round)
{
    uint64_t step = round % PERIOD;
    return step == 60  ? INT64_MAX - 5
           : step > 50 ? (int64_t)(step << (step - 20))
           : step % 2  ? 777
                       : (int64_t)(step * 7 % 12);
}

static void *write_samples(void *argument)
{
    uintptr_t thread = (uintptr_t)argument;
    struct every_kind stats;
    if (every_kind_init(&stats, thread ? "1" : "0") != 0)
        abort();
    for (uint64_t round = 0;; round++) {
        int64_t value = sample(round);
        STAT_EVENT(stats, counter);
        STAT_EVENT(stats, avg, value);
        STAT_EVENT(stats, stddev, value);
        STAT_EVENT(stats, histogram, value);
        STAT_EVENT(stats, bounded, value);
        STAT_EVENT(stats, region, value);
        STAT_EVENT(stats, gauge, value);
        STAT_EVENT(stats, detailed, 1, round % 3);
        {
            STAT_SCOPE(thread ? "1" : "0");
        }
        __atomic_store_n(&progress[thread].rounds, round + 1, __ATOMIC_RELEASE);
    }
}

static void churn_and_publish(void)
{
    for (uint64_t round = 0;; round++) {
        char name[32];
        statreg_counter counter;
        statreg_avg avg;
        statreg_histogram histogram;
#define CHURN(kind, update)                                                        \
    snprintf(name, sizeof name, "churn/" #kind "%d", (int)(round % CHURNED_KEYS)); \
    if (statreg_##kind##_open(&kind, statreg_global(), name, NULL) != 0)           \
        abort();                                                                   \
    statreg_##kind##_##update(&kind, 1);                                           \
    statreg_release(&kind.handle)
        CHURN(counter, add);
        CHURN(avg, record);
        CHURN(histogram, record);
        __atomic_store_n(&progress[THREADS].rounds, round + 1, __ATOMIC_RELEASE);
        if (statreg_publish(statreg_global(), snapshot, STATREG_RESET) != 0)
            abort();
        if (round % 16 == 15)
            usleep(100); /* so that words also fill up */
    }
}

static pid_t start_busy_writer(void)
{
    memset(progress, 0, (THREADS + 1) * sizeof *progress);
    if ((writer = fork()) == 0) {
        pthread_t thread;
        REQUIRE(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0);
        for (uintptr_t i = 0; i < THREADS; i++)
            if (pthread_create(&thread, NULL, write_samples, (void *)i) != 0)
                abort();
        churn_and_publish();
    }
    assert_true(writer > 0);
    for (size_t i = 0; i <= THREADS; i++)
        while (!__atomic_load_n(&progress[i].rounds, __ATOMIC_ACQUIRE))
            usleep(50);
    return writer;
}

static void assert_first_samples(const struct statreg_stat *stat)
{
    uint64_t figures = statreg_stat_figures(stat), squares = 0, in_buckets = 0;
    __int128_t sum = 0;
    int64_t min = INT64_MAX, max = 0;
    for (uint64_t step = 0; step < MIN(stat->count, PERIOD); step++) {
        uint64_t times = (stat->count - step + PERIOD - 1) / PERIOD;
        sum += (__int128_t)sample(step) * times;
        squares += (uint64_t)sample(step) * (uint64_t)sample(step) * times;
        min = MIN(min, sample(step));
        max = MAX(max, sample(step));
    }
    for (size_t i = 0; i < stat->bin_count; i++)
        in_buckets += stat->bins[i];
#define HAS(figure) (figures & STATREG_FIGURE_BIT(STATREG_FIGURE_##figure))
    assert_true(!HAS(SUM) || (stat->sum.low == (uint64_t)sum && stat->sum.high == sum >> 64));
    assert_true(!HAS(SQUARES) || stat->squares[0] == squares);
    assert_true(!HAS(BUCKETS) || in_buckets == stat->count);
    assert_true(!HAS(MIN) || (stat->unknown.min ? stat->min <= min : stat->min == min));
    assert_true(!HAS(MAX) || (stat->unknown.max ? stat->max >= max : stat->max == max));
}

struct seen {
    uint64_t counts[THREADS][COUNT_OF(fields) + 1], churned[3];
};

static uint64_t count_of(const struct statreg_stat *stat)
{
    return stat->kind == STATREG_COUNTER || stat->kind == STATREG_DETAILED ? (uint64_t)stat->value
                                                                           : stat->count;
}

static void assert_grown(uint64_t *seen, uint64_t count, uint64_t finished, bool still)
{
    assert_in_range(count, MAX(*seen, finished), still ? finished + 1 : UINT64_MAX);
    *seen = count;
}

static void check_churn(struct seen *seen, uint64_t finished, bool still)
{
    static const char *const kinds[] = {"counter", "avg", "histogram"};
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        uint64_t count = 0;
        for (int i = 0; i < CHURNED_KEYS; i++) {
            char key[32];
            struct statreg_stat stat;
            snprintf(key, sizeof key, "churn/%s%d", kinds[kind], i);
            if (statreg_snapshot_find(snapshot, key, &stat) == 0)
                count += count_of(&stat);
        }
        assert_grown(&seen->churned[kind], count, finished, still);
    }
}

/* A running writer's bins are read one after another, so they need not be a start of the sequence.
 */
static void check(struct seen *seen, bool still)
{
    uint64_t finished[THREADS + 1];
    for (size_t i = 0; i <= THREADS; i++)
        finished[i] = __atomic_load_n(&progress[i].rounds, __ATOMIC_ACQUIRE);
    if (statreg_live_read(live, snapshot) != 0)
        fail_msg("%s", statreg_last_error());
    for (size_t thread = 0; thread < THREADS; thread++) {
        char key[32];
        for (size_t i = 0; i < COUNT_OF(fields); i++) {
            snprintf(key, sizeof key, "%zu/%s", thread, fields[i]);
            struct statreg_stat stat = stat_of(key);
            assert_grown(&seen->counts[thread][i], count_of(&stat), finished[thread], still);
            if (stat.count && (still || stat.kind != STATREG_HISTOGRAM))
                assert_first_samples(&stat);
        }
        snprintf(key, sizeof key, "timer/%zu", thread);
        assert_grown(&seen->counts[thread][COUNT_OF(fields)], stat_of(key).count, finished[thread],
                     still);
    }
    check_churn(seen, finished[THREADS], still);
}

static void signal_and_wait(int signal)
{
    int status;
    assert_ok(kill(writer, signal));
    assert_int_equal(waitpid(writer, &status, WUNTRACED), writer);
    assert_int_equal(signal == SIGSTOP ? WSTOPSIG(status) : WTERMSIG(status), signal);
}

TEST(every_finished_update_is_there_and_no_stat_is_torn)
{
    uint64_t random = 1;
    progress = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (int kills = 0; kills < KILLS; kills++) {
        struct seen seen = {0};
        struct statreg_live_info info;
        live = statreg_live_open_process(start_busy_writer());
        assert_non_null(live);
        for (int stops = 0; stops < 2; stops++) {
            check(&seen, false);
            check(&seen, false);
            usleep((useconds_t)(next_random(&random) % 500));
            signal_and_wait(SIGSTOP);
            check(&seen, true);
            assert_ok(kill(writer, SIGCONT));
        }
        assert_ok(statreg_live_get_info(live, &info));
        assert_true(info.alive && info.pid == writer);
        usleep((useconds_t)(next_random(&random) % 1000));
        signal_and_wait(SIGKILL);
        writer = 0;
        check(&seen, true);
        assert_ok(statreg_live_get_info(live, &info));
        assert_false(info.alive || info.incomplete);
        assert_ok(unlink(info.path));
        statreg_live_close(live);
        live = NULL;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_WRITERS(every_finished_update_is_there_and_no_stat_is_torn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
