/* Scopes that are open across a publish, a reset, a pause or a fork. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

TEST(an_open_scope_shows_its_time_so_far)
{
    statreg_scope_begin("long");
    spend("short", 10);
    statreg_scope_begin("short");
    fake_now_ns += 20;
    publish(STATREG_RESET);
    assert_timer("timer/long", 0, 30);
    assert_timer("timer/long/short", 1, 30);

    fake_now_ns += 40;
    publish(0);
    publish(STATREG_RESET);
    assert_timer("timer/long/short", 0, 40);

    fake_now_ns += 5;
    statreg_scope_end("short");
    spend("short", 1);
    statreg_scope_begin("short");
    fake_now_ns += 2;
    publish(STATREG_RESET);
    assert_timer("timer/long/short", 2, 8);
    assert_int_equal(stat_of("timer/long/short").max, 65);

    statreg_scope_end("short");
    statreg_scope_end("long");
    publish(STATREG_RESET);
    assert_timer("timer/long", 1, 0);
    assert_int_equal(stat_of("timer/long").min, 78);
}

TEST(each_reader_has_its_own_intervals)
{
    static const char *const patterns[] = {"timer/outer"};
    statreg_reader *other = statreg_reader_new(registry, NULL);
    statreg_reader *narrow = statreg_reader_new(
        registry, &(struct statreg_reader_options){.patterns = patterns, .pattern_count = 1});
    {
        STAT_SCOPE("outer");
        STAT_SCOPE("inner");
        fake_now_ns += 1;
        publish(STATREG_RESET);
        fake_now_ns += 10;
        assert_ok(statreg_reader_publish(narrow, snapshot, STATREG_RESET));
        assert_timer("timer/outer", 0, 11);
        fake_now_ns += 100;
    }
    publish(0);
    assert_timer("timer", 1, 110);
    assert_timer("timer/outer", 1, 110);
    assert_timer("timer/outer/inner", 1, 110);
    assert_ok(statreg_reader_publish(narrow, snapshot, 0));
    assert_timer("timer/outer", 1, 100);
    assert_ok(statreg_reader_publish(other, snapshot, 0));
    assert_timer("timer", 1, 111);
    assert_timer("timer/outer/inner", 1, 111);
    statreg_reader_free(other);
    statreg_reader_free(narrow);
}

TEST(a_scope_is_recorded_unless_it_began_in_a_pause)
{
    spend("call", 10);
    statreg_scope_begin("across");
    statreg_profile_pause();
    fake_now_ns += 1;
    statreg_scope_end("across");
    spend("call", 100);
    statreg_scope_begin("unseen");
    statreg_profile_resume();
    spend("seen", 2);
    publish(0);
    statreg_scope_end("unseen");
    spend("call", 1000);
    publish(0);
    assert_timer("timer/call", 2, 1010);
    assert_timer("timer/across", 1, 1);
    assert_timer("timer/unseen", 0, 0);
    assert_timer("timer/unseen/seen", 1, 2);
}

static void forget_with_a_scope_open(int (*forget)(statreg_registry *), int64_t counter_after)
{
    assert_ok(statreg_add(registry, "counter", 5));
    {
        STAT_SCOPE("open");
        spend("done", 100);
        publish(STATREG_RESET_GAUGES);
        spend("done", 100);
        assert_ok(forget(registry));
        publish(0);
        assert_timer("timer", 1, 0);
        assert_timer("timer/open", 0, 0);
        assert_timer("timer/open/done", 0, 0);
        spend("done", 7);
    }
    publish(0);
    assert_timer("timer", 1, 7);
    assert_timer("timer/open", 1, 7);
    assert_timer("timer/open/done", 1, 7);
    assert_flat("counter", counter_after);
}

TEST(a_profile_reset_keeps_scopes_open_and_other_stats)
{
    forget_with_a_scope_open(statreg_profile_reset, 5);
}

TEST(a_restart_keeps_scopes_open)
{
    forget_with_a_scope_open(statreg_restart, 0);
}

/* When asked to, lets time pass and a publish run between the reading and its use. */
static uint64_t read_clock_and_stall(void *context)
{
    bool *stall = context;
    uint64_t reading = fake_now_ns;
    if (*stall) {
        *stall = false;
        fake_now_ns += 50;
        publish(0);
    }
    return reading;
}

TEST(a_scope_that_stalls_as_it_ends_gains_no_time)
{
    static bool stall;
    assert_ok(statreg_set_clock(read_clock_and_stall, &stall));
    {
        STAT_SCOPE("stalled");
        fake_now_ns += 10;
        stall = true;
    }
    assert_false(stall);
    publish(0);
    assert_timer("timer/stalled", 1, 10);
}

static pthread_barrier_t barrier;

static void let_the_other_thread_run(void)
{
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
}

/* At the fork, one credited scope is still open, and another has ended and begun again. */
static void *be_caught_by_the_fork(void *unused)
{
    STAT_SCOPE("stuck");
    statreg_scope_begin("again");
    let_the_other_thread_run();
    statreg_scope_end("again");
    STAT_SCOPE("again");
    let_the_other_thread_run();
    return unused;
}

static void visit_the_same_paths(void *context, size_t thread)
{
    (void)context, (void)thread;
    STAT_SCOPE("stuck");
    spend("again", 1000);
}

static void check_the_child(void)
{
    /* Or else a failed assertion would go on to the next test in the child too. */
    setenv("CMOCKA_TEST_ABORT", "1", true);
    fake_now_ns += 5;
    statreg_scope_end("forking");
    publish(STATREG_RESET);
    assert_timer("timer/forking", 1, 155);
    assert_timer("timer/stuck", 0, 100);
    assert_timer("timer/stuck/again", 1, 150);
#if !defined(__SANITIZE_THREAD__) && defined(__x86_64__) /* TSan and qemu allow no thread here */
    run_threads(1, visit_the_same_paths, NULL, NULL);
#else
    visit_the_same_paths(NULL, 0);
#endif
    publish(0);
    assert_timer("timer/stuck", 1, 1000);
    assert_timer("timer/stuck/again", 1, 1000);
    _exit(0);
}

TEST(a_child_keeps_only_its_own_scopes_open)
{
    pthread_t thread;
    assert_ok(pthread_barrier_init(&barrier, NULL, 2));
    statreg_scope_begin("forking");
    assert_ok(pthread_create(&thread, NULL, be_caught_by_the_fork, NULL));
    pthread_barrier_wait(&barrier);
    fake_now_ns += 100;
    publish(0);
    fake_now_ns += 50;
    let_the_other_thread_run();

    fflush(NULL);
    pid_t child = fork();
    if (child == 0)
        check_the_child();
    int status = -1;
    waitpid(child, &status, 0);
    pthread_barrier_wait(&barrier);
    assert_ok(pthread_join(thread, NULL));
    statreg_scope_end("forking");
    assert_int_equal(status, 0);
    publish(0);
    assert_timer("timer/forking", 1, 150);
    assert_timer("timer/stuck/again", 2, 150);
}

enum {
    WRITERS = 2,
    PATHS = 1500
};

/* Each path runs once, so its max is the length that its intervals must add up to. */
struct race {
    uint64_t publishes;
    uint64_t sums[WRITERS][PATHS], counts[WRITERS][PATHS], lengths[WRITERS][PATHS];
};

static void run_each_path_once(void *context, size_t thread)
{
    struct race *race = context;
    uint64_t random = thread;
    for (size_t path = 0; path < PATHS; path++) {
        char name[32];
        snprintf(name, sizeof name, "%zu", thread * PATHS + path);
        STAT_SCOPE("race");
        STAT_SCOPE(name);
        /* Some are sure to span a publish; the others end at any point in one. */
        uint64_t until = __atomic_load_n(&race->publishes, __ATOMIC_RELAXED) + 2;
        while (path % 100 == 0 && __atomic_load_n(&race->publishes, __ATOMIC_RELAXED) < until)
            usleep(100);
        for (uint64_t end = statreg_now() + next_random(&random) % 200000; statreg_now() < end;)
            continue;
    }
}

static void add_interval(void *context)
{
    static const char prefix[] = "timer/race/";
    struct race *race = context;
    struct statreg_stat stat;
    publish(STATREG_RESET);
    for (size_t i = 0; statreg_snapshot_at(snapshot, i, &stat) == 0; i++) {
        if (strncmp(stat.key, prefix, sizeof prefix - 1) != 0)
            continue;
        size_t number = strtoul(stat.key + sizeof prefix - 1, NULL, 10);
        assert_int_equal(stat.sum.high, 0);
        race->sums[number / PATHS][number % PATHS] += stat.sum.low;
        race->counts[number / PATHS][number % PATHS] += stat.count;
        race->lengths[number / PATHS][number % PATHS] += (uint64_t)stat.max;
    }
    __atomic_fetch_add(&race->publishes, 1, __ATOMIC_RELAXED);
}

TEST(intervals_add_up_under_a_racing_publisher)
{
    static struct race race;
    assert_ok(statreg_set_clock(NULL, NULL));
    run_threads(WRITERS, run_each_path_once, add_interval, &race);
    add_interval(&race);
    for (size_t thread = 0; thread < WRITERS; thread++) {
        for (size_t path = 0; path < PATHS; path++) {
            assert_int_equal(race.counts[thread][path], 1);
            assert_int_equal(race.sums[thread][path], race.lengths[thread][path]);
        }
    }
}

enum {
    HOT_PUBLISHES = 3000
};

/* Only the writer moves this clock, so a scope lasts exactly 7. */
struct hot {
    uint64_t now, publishes, written, count, sum;
};

static uint64_t read_hot_clock(void *context)
{
    return __atomic_load_n(&((struct hot *)context)->now, __ATOMIC_ACQUIRE);
}

static void run_one_path_often(void *context, size_t thread)
{
    struct hot *hot = context;
    (void)thread;
    for (; __atomic_load_n(&hot->publishes, __ATOMIC_RELAXED) < HOT_PUBLISHES; hot->written++) {
        STAT_SCOPE("hot");
        for (int tick = 0; tick < 7; tick++)
            __atomic_fetch_add(&hot->now, 1, __ATOMIC_RELEASE);
    }
}

static void add_hot_interval(void *context)
{
    struct hot *hot = context;
    struct statreg_stat stat = {0};
    publish(STATREG_RESET);
    statreg_snapshot_find(snapshot, "timer/hot", &stat);
    hot->count += stat.count;
    hot->sum += stat.sum.low;
    assert_in_range(hot->sum, 7 * hot->count, 7 * hot->count + 7);
    __atomic_fetch_add(&hot->publishes, 1, __ATOMIC_RELAXED);
}

TEST(a_credit_comes_off_the_right_sample)
{
    static struct hot hot;
    assert_ok(statreg_set_clock(read_hot_clock, &hot));
    run_threads(1, run_one_path_often, add_hot_interval, &hot);
    add_hot_interval(&hot);
    assert_int_equal(hot.count, hot.written);
    assert_int_equal(hot.sum, 7 * hot.written);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_GLOBAL(an_open_scope_shows_its_time_so_far),
        IN_GLOBAL(each_reader_has_its_own_intervals),
        IN_GLOBAL(a_scope_is_recorded_unless_it_began_in_a_pause),
        IN_GLOBAL(a_profile_reset_keeps_scopes_open_and_other_stats),
        IN_GLOBAL(a_restart_keeps_scopes_open),
        IN_GLOBAL(a_scope_that_stalls_as_it_ends_gains_no_time),
        IN_GLOBAL(a_child_keeps_only_its_own_scopes_open),
        IN_GLOBAL(a_credit_comes_off_the_right_sample),
        IN_GLOBAL(intervals_add_up_under_a_racing_publisher),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
