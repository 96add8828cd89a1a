/* Writers and a publisher in tight loops on very few stats, so that they meet at every step. */
#include <pthread.h>
#include <sched.h>

#include "support.h"

/* ThreadSanitizer makes a publish far slower, and needs no close race to find a fault. */
#ifdef __SANITIZE_THREAD__
#define PUBLISHES 200
#else
#define PUBLISHES 20000
#endif

static statreg_avg avg, other_avg;
static statreg_stddev stddev;
static statreg_histogram histogram;

/* The writer's samples count up, so an interval's count gives its other figures. */
struct sequence {
    void (*record)(int64_t sample);
    size_t publishes_left;
    int64_t first, next_to_write, next_to_read;
};

static void count_up(void *context, size_t thread)
{
    struct sequence *sequence = context;
    int64_t sample = sequence->first;
    (void)thread;
    while (__atomic_load_n(&sequence->publishes_left, __ATOMIC_RELAXED))
        for (int i = 0; i < 1000; i++)
            sequence->record(sample++);
    sequence->next_to_write = sample;
}

static void read_interval(void *context)
{
    struct sequence *sequence = context;
    publish(STATREG_RESET);
    const struct statreg_stat stat = stat_of("raced");
    int64_t first = sequence->next_to_read, last = first + (int64_t)stat.count - 1;
    __int128_t sum = ((__int128_t)first + last) * stat.count / 2;
    assert_int_equal(stat.sum.low, (uint64_t)sum);
    assert_int_equal(stat.sum.high, (int64_t)(sum >> 64));
    if (stat.count && stat.kind != STATREG_AVG) {
        assert_int_equal(stat.min, first);
        assert_int_equal(stat.max, last);
    }
    sequence->next_to_read = last + 1;
    if (sequence->publishes_left && last >= sequence->first)
        __atomic_store_n(&sequence->publishes_left, sequence->publishes_left - 1, __ATOMIC_RELAXED);
}

static void race(void (*record)(int64_t sample), int64_t first, size_t publishes)
{
    static struct sequence sequence; /* a failed assertion leaves the writer running */
    sequence = (struct sequence){record, publishes, first, first, first};
    run_threads(1, count_up, read_interval, &sequence);
    read_interval(&sequence);
    assert_int_equal(sequence.next_to_read, sequence.next_to_write);
}

static void record_stddev(int64_t sample)
{
    statreg_stddev_record(&stddev, sample);
}

TEST(a_cut_takes_whole_samples_with_their_own_extremes)
{
    assert_ok(statreg_stddev_open(&stddev, registry, "raced", NULL));
    race(record_stddev, 0, PUBLISHES);
    statreg_release(&stddev.handle);
}

static void record_histogram(int64_t sample)
{
    statreg_histogram_record(&histogram, sample);
}

TEST(a_cut_takes_whole_pages)
{
    assert_ok(statreg_histogram_open(&histogram, registry, "raced", NULL));
    race(record_histogram, 0, PUBLISHES / 2);
    statreg_release(&histogram.handle);
}

static void record_avgs(int64_t sample)
{
    statreg_avg_record(&avg, sample);
    statreg_avg_record(&other_avg, ~sample); /* it has the same journal */
}

static void race_avgs(int64_t first)
{
    assert_ok(statreg_avg_open(&avg, registry, "raced", NULL));
    assert_ok(statreg_avg_open(&other_avg, registry, "other", NULL));
    race(record_avgs, first, PUBLISHES * 5);
    statreg_release(&avg.handle);
    statreg_release(&other_avg.handle);
}

TEST(an_avg_is_whole_while_full_words_spill)
{
    race_avgs(0);
}

TEST(an_avg_is_whole_while_every_sample_spills)
{
    race_avgs(INT64_C(1) << 62);
}

enum {
    GROWERS = 32,
    STRIDE = 256, /* a lane's block */
    COUNTERS = 128 * STRIDE,
    SAMPLES_PER_STRIDE = 20,
    SAMPLE = 3,
};

struct growth {
    pthread_barrier_t have_lanes;
    statreg_registry *of_counters;
    statreg_counter counters[COUNTERS];
    uint64_t publishes, samples;
};

/* An array grows only a few times and lanes are reused, so each thread must have its own. */
static void touch_ever_further(void *context, size_t thread)
{
    struct growth *growth = context;
    (void)thread;
    statreg_counter_add(&growth->counters[0], 0);
    pthread_barrier_wait(&growth->have_lanes);
    for (size_t at = 0; at < COUNTERS; at += STRIDE) {
        for (int i = 0; i < SAMPLES_PER_STRIDE; i++)
            statreg_stddev_record(&stddev, SAMPLE);
        statreg_counter_add(&growth->counters[at], 1);
        if (at / STRIDE % 8 == 3)
            sched_yield();
    }
}

/* A publish of the stddev pins every array, and one of the counters only visits them. */
static void read_while_growing(void *context)
{
    struct growth *growth = context;
    publish(STATREG_RESET);
    const struct statreg_stat stat = stat_of("raced");
    assert_int_equal(stat.sum.low, SAMPLE * stat.count);
    growth->samples += stat.count;
    if (++growth->publishes % 16 == 0)
        assert_ok(statreg_publish(growth->of_counters, snapshot, 0));
}

TEST(arrays_grow_under_a_publisher_and_lose_nothing)
{
    static struct growth growth;
    char key[16];
    assert_ok(statreg_stddev_open(&stddev, registry, "raced", NULL));
    assert_non_null(growth.of_counters = statreg_registry_new());
    for (int i = 0; i < COUNTERS; i++) {
        snprintf(key, sizeof key, "%d", i);
        assert_ok(statreg_counter_open(&growth.counters[i], growth.of_counters, key, NULL));
    }
    assert_ok(statreg_publish(growth.of_counters, snapshot, 0));
    assert_ok(pthread_barrier_init(&growth.have_lanes, NULL, GROWERS));

    run_threads(GROWERS, touch_ever_further, read_while_growing, &growth);

    read_while_growing(&growth);
    assert_int_equal(growth.samples, GROWERS * (COUNTERS / STRIDE) * SAMPLES_PER_STRIDE);
    assert_ok(statreg_publish(growth.of_counters, snapshot, 0));
    for (int i = 0; i < COUNTERS; i++) {
        snprintf(key, sizeof key, "%d", i);
        assert_flat(key, i % STRIDE ? 0 : GROWERS);
        statreg_release(&growth.counters[i].handle);
    }
    pthread_barrier_destroy(&growth.have_lanes);
    statreg_registry_free(growth.of_counters);
    statreg_release(&stddev.handle);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(arrays_grow_under_a_publisher_and_lose_nothing),
        WITH_FIXTURE(a_cut_takes_whole_samples_with_their_own_extremes),
        WITH_FIXTURE(a_cut_takes_whole_pages),
        WITH_FIXTURE(an_avg_is_whole_while_full_words_spill),
        WITH_FIXTURE(an_avg_is_whole_while_every_sample_spills),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
