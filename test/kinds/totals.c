/* Callback counters, and the standard series of the process. */
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support.h"

static int64_t read_total(void *total)
{
    return __atomic_load_n((int64_t *)total, __ATOMIC_SEQ_CST);
}

static double read_real(void *total)
{
    return *(double *)total;
}

TEST(a_reset_gives_the_increase_and_a_fall_is_a_restart)
{
    static const int64_t totals[] = {40, 40, 45, -1, 47, 3, 0, 2};
    static const int64_t increases[] = {40, 0, 5, 0, 2, 3, 0, 2};
    int64_t total;
    statreg_watch *watch = statreg_watch_new_counter(registry, "n", NULL, read_total, &total);
    statreg_reader *scraper = statreg_reader_new(registry, NULL);
    for (size_t i = 0; i < COUNT_OF(totals); i++) {
        total = totals[i];
        publish(STATREG_RESET);
        assert_flat("n", increases[i]);
    }
    assert_int_equal(stat_of("n").kind, STATREG_COUNTER);
    assert_ok(statreg_reader_publish(scraper, snapshot, 0));
    assert_flat("n", 52);
    statreg_watch_free(watch);
    assert_null(statreg_watch_new_counter(registry, "n", NULL, NULL, NULL));
    assert_int_equal(statreg_last_error_code(), -EFAULT);
}

TEST(the_increases_of_a_real_total_add_up_to_it)
{
    double total = 0;
    int64_t steps = 0;
    assert_non_null(statreg_watch_new_real_counter(
        registry, "joules", &(struct statreg_options){.decimals = 2}, read_real, &total));
    for (int i = 1; i <= 100; i++) {
        total = i % 7 ? i * 0.004 : NAN;
        publish(STATREG_RESET);
        steps += stat_of("joules").value;
        if (isnan(total))
            assert_flat("statreg/dropped/out_of_range", 1);
    }
    assert_int_equal(stat_of("joules").kind, STATREG_REAL_COUNTER);
    assert_int_equal(steps, 40);
}

static int64_t shared_total;
static bool overtake;

static void *publish_aside(void *unused)
{
    statreg_snapshot *own = statreg_snapshot_new();
    if (statreg_publish(registry, own, 0) != 0)
        abort();
    statreg_snapshot_free(own);
    return unused;
}

/* Once it has read the total, that changes to *later and another publish runs from end to end. */
static int64_t read_and_be_overtaken(void *later)
{
    int64_t total = shared_total;
    pthread_t other;
    if (overtake) {
        overtake = false;
        shared_total = *(int64_t *)later;
        if (pthread_create(&other, NULL, publish_aside, NULL) || pthread_join(other, NULL))
            abort();
    }
    return total;
}

TEST(a_reading_that_was_overtaken_is_neither_a_restart_nor_an_increase)
{
    int64_t later = 12;
    assert_non_null(statreg_watch_new_counter(registry, "n", NULL, read_and_be_overtaken, &later));
    shared_total = 10;
    overtake = true;
    publish(0);
    assert_flat("n", 12);
    later = 3;
    overtake = true;
    publish(0);
    assert_flat("n", 15);
    publish(0);
    assert_flat("n", 15);
}

static int64_t read_and_yield(void *total)
{
    int64_t found = read_total(total);
    if (found % 16 == 0)
        sched_yield();
    return found;
}

static void count_and_publish(void *wrong, size_t thread)
{
    (void)thread;
    statreg_snapshot *own = statreg_snapshot_new();
    for (int i = 0; i < 2000; i++) {
        int64_t least = __atomic_add_fetch(&shared_total, 1, __ATOMIC_SEQ_CST), seen;
        if (statreg_publish(registry, own, 0) || statreg_snapshot_get(own, "n", &seen) ||
            seen < least || seen > read_total(&shared_total))
            __atomic_store_n((bool *)wrong, true, __ATOMIC_RELAXED);
    }
    statreg_snapshot_free(own);
}

TEST(overlapping_publishers_miss_nothing_and_count_nothing_twice)
{
    bool wrong = false;
    shared_total = 0;
    assert_non_null(statreg_watch_new_counter(registry, "n", NULL, read_and_yield, &shared_total));
    run_threads(4, count_and_publish, NULL, &wrong);
    assert_false(wrong);
}

static int64_t cpu_us(void)
{
    return (int64_t)(system_ns(CLOCK_PROCESS_CPUTIME_ID) / 1000);
}

static void *wait_twice(void *barrier)
{
    pthread_barrier_wait(barrier);
    pthread_barrier_wait(barrier);
    return NULL;
}

enum {
    SERIES = STATREG_TUNED_ ? 8 : 3 /* the others need /proc */
};

TEST(the_series_follow_the_process_whatever_its_name)
{
    const size_t size = 32 << 20;
    assert_ok(prctl(PR_SET_NAME, ") 1 (2\n) 3 "));
    assert_ok(statreg_watch_process(registry));
    assert_ok(statreg_watch_process(registry));
    int64_t cpu_before = cpu_us();
    publish(0);
    assert_int_equal(statreg_snapshot_count(snapshot), SERIES);
    assert_in_range(stat_of("process_cpu_seconds_total").value, cpu_before, cpu_us());
    if (!STATREG_TUNED_)
        return;
    int64_t fds = flat_value("process_open_fds"), threads = flat_value("process_threads");
    int64_t resident = flat_value("process_resident_memory_bytes");
    int64_t reserved = flat_value("process_virtual_memory_bytes");
    double started = stat_of("process_start_time_seconds").real;
    assert_in_range((int64_t)started, time(NULL) - 600, time(NULL) + 1);
    int64_t open_now = 0;
    for (int fd = 0; fd < 1024; fd++)
        open_now += fcntl(fd, F_GETFD) >= 0;
    assert_int_equal(fds, open_now);

    struct rlimit limit;
    pthread_barrier_t barrier;
    pthread_t thread;
    int extra = dup(STDERR_FILENO);
    char *memory = mmap(NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(memory, 1, size);
    assert_ok(getrlimit(RLIMIT_NOFILE, &limit));
    assert_ok(setrlimit(RLIMIT_NOFILE, &(struct rlimit){200, limit.rlim_max}));
    assert_ok(pthread_barrier_init(&barrier, NULL, 2));
    assert_ok(pthread_create(&thread, NULL, wait_twice, &barrier));
    pthread_barrier_wait(&barrier);
    publish(0);
    pthread_barrier_wait(&barrier);
    assert_ok(pthread_join(thread, NULL) || setrlimit(RLIMIT_NOFILE, &limit) || close(extra) ||
              munmap(memory, 2 * size));

    assert_flat("process_open_fds", fds + 1);
    assert_flat("process_max_fds", 200);
    assert_in_range(flat_value("process_threads"), threads + 1, threads + 2); /* a sanitizer's */
    assert_in_range(flat_value("process_resident_memory_bytes") - resident, size / 2, size * 16);
    assert_true(flat_value("process_virtual_memory_bytes") - reserved >= (int64_t)(2 * size));
    assert_close(stat_of("process_start_time_seconds").real, started, 0);
    assert_ok(getrlimit(RLIMIT_AS, &limit));
    assert_close(stat_of("process_virtual_memory_max_bytes").real, (double)limit.rlim_cur, 0);
}

static bool shows_own_time(statreg_reader *reader)
{
    struct statreg_stat stat;
    int64_t before = cpu_us();
    return !statreg_reader_publish(reader, snapshot, STATREG_RESET) &&
           !statreg_snapshot_find(snapshot, "process_cpu_seconds_total", &stat) &&
           stat.value >= before && stat.value <= cpu_us();
}

TEST(a_forked_child_has_only_its_own_time)
{
    statreg_reader *resetting = statreg_reader_new(registry, NULL);
    statreg_reader *fresh = statreg_reader_new(registry, NULL);
    assert_ok(statreg_watch_process(registry));
    assert_true(shows_own_time(resetting));
    int status;
    pid_t child = fork();
    if (child == 0)
        _exit(!shows_own_time(resetting) || !shows_own_time(fresh));
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_true(shows_own_time(fresh));
}

TEST(a_series_that_cannot_be_read_is_left_out_until_it_can)
{
    struct rlimit limit;
    assert_ok(getrlimit(RLIMIT_NOFILE, &limit));
    assert_ok(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max}));
    int error = statreg_watch_process(registry);
    assert_ok(setrlimit(RLIMIT_NOFILE, &limit) || error);
    publish(0);
    assert_absent("process_threads");
    assert_flat("process_max_fds", limit.rlim_cur);
    assert_ok(statreg_watch_process(registry));
    publish(0);
    assert_int_equal(statreg_snapshot_count(snapshot), SERIES);
}

TEST(a_name_that_is_taken_fails_alone)
{
    assert_ok(statreg_add(registry, "process_max_fds", -7));
    assert_int_equal(statreg_watch_process(registry), -EPROTOTYPE);
    publish(0);
    assert_flat("process_max_fds", -7);
    assert_true(stat_of("process_virtual_memory_max_bytes").real > 0);
    assert_int_equal(statreg_watch_process(NULL), -EFAULT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(the_series_follow_the_process_whatever_its_name),
        WITH_FIXTURE(a_forked_child_has_only_its_own_time),
        WITH_FIXTURE(a_series_that_cannot_be_read_is_left_out_until_it_can),
        WITH_FIXTURE(a_name_that_is_taken_fails_alone),
        WITH_FIXTURE(a_reset_gives_the_increase_and_a_fall_is_a_restart),
        WITH_FIXTURE(the_increases_of_a_real_total_add_up_to_it),
        WITH_FIXTURE(a_reading_that_was_overtaken_is_neither_a_restart_nor_an_increase),
        WITH_FIXTURE(overlapping_publishers_miss_nothing_and_count_nothing_twice),
    };
    /* An emulator's /proc describes the emulator. */
    if (getenv("EMULATED"))
        cmocka_set_skip_filter("the_series_follow_*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
