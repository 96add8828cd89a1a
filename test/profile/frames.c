/* Scopes with CPU time, folded ones, those under another's path, and those that fibers carry. */
#include <pthread.h>
#ifdef HAVE_SWAPCONTEXT
#include <ucontext.h>
#endif

#include "common.h"

enum {
    FIBERS = 8,
    TURNS = 6,
};

static void assert_no_mistakes(void)
{
    struct statreg_stat stat;
    for (size_t i = 0; statreg_snapshot_at(snapshot, i, &stat) == 0; i++)
        if (stat.kind == STATREG_COUNTER && stat.value)
            fail_msg("%s is %lld", stat.key, (long long)stat.value);
}

static size_t paths_in_use(void)
{
    statreg_tree *tree = statreg_tree_new(snapshot, STATREG_BY_PATH);
    size_t count = 0;
    while (statreg_tree_at(tree, count + 1))
        count++;
    statreg_tree_free(tree);
    return count;
}

static void on_another_thread(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    assert_ok(pthread_create(&thread, NULL, body, argument));
    assert_ok(pthread_join(thread, NULL));
}

/* Gives the CPU time that it took. */
static uint64_t burn(uint64_t ns)
{
    uint64_t start = system_ns(CLOCK_THREAD_CPUTIME_ID), used;
    while ((used = system_ns(CLOCK_THREAD_CPUTIME_ID) - start) < ns)
        continue;
    return used;
}

static uint64_t cpu_of(const char *path, uint64_t count)
{
    char key[128];
    snprintf(key, sizeof key, "statreg/scope_cpu{path=\"%s\"}", path);
    assert_int_equal(stat_of(key).count, count);
    return stat_of(key).sum.low;
}

TEST(cpu_time_is_the_threads_own_and_goes_with_a_reset)
{
    uint64_t before = system_ns(CLOCK_THREAD_CPUTIME_ID), burnt;
    {
        STAT_SCOPE("job");
        STAT_SCOPE_WITH("a/b", STATREG_SCOPE_CPU);
        burnt = burn(1000000);
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
        spend("plain", 7);
    }
    uint64_t around = system_ns(CLOCK_THREAD_CPUTIME_ID) - before;
    publish(0);
    assert_in_range(cpu_of("/job/a%2Fb", 1), burnt, around);
    assert_timer("timer/job", 1, 7);
    assert_timer("timer/job/a%2Fb/plain", 1, 7);
    assert_absent("statreg/scope_cpu{path=\"/job\"}/count");
    assert_no_mistakes();

    assert_ok(statreg_profile_reset(registry));
    publish(0);
    assert_int_equal(cpu_of("/job/a%2Fb", 0), 0);
}

static void descend(unsigned levels, unsigned flags)
{
    STAT_SCOPE_WITH("descend", flags);
    fake_now_ns += 1;
    if (levels > 1)
        descend(levels - 1, flags);
    fake_now_ns += 2;
}

TEST(folded_recursion_has_one_path_at_any_depth)
{
    descend(1000, STATREG_SCOPE_FOLD);
    publish(0);
    assert_timer("timer/descend", 1000, 3000);
    assert_int_equal(stat_of("timer/descend").min, 3);
    assert_int_equal(stat_of("timer/descend").max, 3000);
    assert_false(stat_of("timer/descend").parallel);
    assert_int_equal(paths_in_use(), 1);
    assert_no_mistakes();
}

TEST(folded_cpu_time_counts_once)
{
    uint64_t before = system_ns(CLOCK_THREAD_CPUTIME_ID), burnt;
    {
        STAT_SCOPE_WITH("descend", STATREG_SCOPE_CPU);
        STAT_SCOPE_WITH("descend", STATREG_SCOPE_FOLD);
        STAT_SCOPE_WITH("descend", STATREG_SCOPE_FOLD | STATREG_SCOPE_CPU);
        burnt = burn(3000000);
    }
    uint64_t around = system_ns(CLOCK_THREAD_CPUTIME_ID) - before;
    publish(0);
    assert_in_range(cpu_of("/descend", 3), burnt, around);
}

static uint64_t interval_sums[2];

static void add_interval(void)
{
    publish(STATREG_RESET);
    interval_sums[0] += stat_of("timer/eval").sum.low;
    interval_sums[1] += stat_of("timer/eval/call").sum.low;
}

static void evaluate(unsigned levels)
{
    STAT_SCOPE_WITH("eval", STATREG_SCOPE_FOLD);
    fake_now_ns += 100;
    STAT_SCOPE("call");
    fake_now_ns += 10;
    if (levels % 3 == 0)
        add_interval();
    if (levels > 1)
        evaluate(levels - 1);
    fake_now_ns += 1;
    if (levels % 7 == 0)
        add_interval();
}

TEST(plain_scopes_between_folded_ones_keep_their_own_time_across_publishes)
{
    evaluate(200);
    add_interval();
    assert_int_equal(interval_sums[0], 200 * 111);
    assert_int_equal(interval_sums[1], 200 * 11);
    assert_int_equal(paths_in_use(), 2);
    assert_no_mistakes();
}

static void evaluate_twice(unsigned levels)
{
    STAT_SCOPE_WITH("eval", STATREG_SCOPE_FOLD);
    for (int i = 0; i < 2; i++) {
        STAT_SCOPE("call");
        if (levels > 1)
            evaluate_twice(levels - 1);
    }
}

/* Only with the cycle counter do scopes end inline, and the pauses let the library move on to it.
 */
TEST(an_inlined_end_leaves_a_frame_to_the_library)
{
    statreg_set_clock(NULL, NULL);
    for (int round = 0; round < 20; round++) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        evaluate_twice(6);
        publish(STATREG_RESET);
        assert_timer("timer/eval", 63, stat_of("timer/eval").max);
        assert_int_equal(stat_of("timer/eval/call").count, 126);
        assert_no_mistakes();
    }
}

TEST(a_pause_leaves_a_folded_scope_uncounted_and_the_outer_one_whole)
{
    {
        STAT_SCOPE("descend");
        statreg_profile_pause();
        descend(3, STATREG_SCOPE_FOLD);
        statreg_profile_resume();
    }
    publish(0);
    assert_timer("timer/descend", 1, 9);
}

TEST(an_end_closes_the_frames_inside_it)
{
    statreg_scope_begin("outer");
    statreg_scope_begin("between");
    statreg_scope_begin_under(NULL, "between", STATREG_SCOPE_FOLD);
    statreg_scope_begin("inner");
    fake_now_ns += 5;
    statreg_scope_end("outer");
    spend("after", 1);
    publish(0);
    assert_timer("timer/outer", 1, 5);
    assert_timer("timer/outer/between", 2, 5);
    assert_timer("timer/after", 1, 1);
    assert_flat("statreg/scope_mismatches{cause=\"not_ended\",scope=\"between\"}", 2);
}

TEST(a_bad_name_or_flag_drops_the_scope)
{
    {
        STAT_SCOPE_WITH(NULL, STATREG_SCOPE_FOLD);
        STAT_SCOPE_WITH("inside", STATREG_SCOPE_CPU);
    }
    statreg_scope_begin_under(NULL, "", STATREG_SCOPE_FOLD);
    statreg_scope_end(NULL);
    statreg_scope_begin_under(NULL, "flagged", 64);
    statreg_scope_end("flagged");
    spend("after", 1);
    publish(0);
    assert_flat("statreg/dropped/scopes", 4);
    assert_int_equal(paths_in_use(), 1);
}

static void *work_on_task(void *parent)
{
    STAT_SCOPE("worker");
    for (int i = 0; i < 3; i++) {
        fake_now_ns += 1;
        STAT_SCOPE_UNDER((const statreg_path *)parent, "task", 0);
        spend("part", 10);
    }
    return NULL;
}

TEST(a_task_appears_under_the_scope_that_submitted_it)
{
    const statreg_path *parent;
    {
        STAT_SCOPE("frame");
        STAT_SCOPE("submit");
        parent = statreg_scope_path();
        fake_now_ns += 2;
    }
    on_another_thread(work_on_task, (void *)parent);
    publish(0);
    assert_timer("timer/frame/submit", 1, 2);
    assert_timer("timer/frame/submit/task", 3, 30);
    assert_timer("timer/frame/submit/task/part", 3, 30);
    assert_timer("timer/worker", 1, 3);
    assert_true(stat_of("timer/frame/submit/task").parallel);
    assert_false(stat_of("timer/frame/submit").parallel);
    assert_no_mistakes();
}

TEST(a_thread_that_runs_its_own_task_counts_the_time_once)
{
    {
        STAT_SCOPE("frame");
        work_on_task((void *)statreg_scope_path());
    }
    publish(0);
    assert_timer("timer/frame", 1, 33);
    assert_timer("timer/frame/worker", 1, 3);
    assert_timer("timer/frame/task", 3, 30);
    assert_false(stat_of("timer/frame/task").parallel);
    assert_no_mistakes();
}

static bool must_overtake;
static uint64_t worker_total;

static void *add_worker_interval(void *unused)
{
    if (statreg_publish(registry, snapshot, STATREG_RESET) == 0)
        worker_total += stat_of("timer/worker").sum.low;
    return unused;
}

/* Once asked, it lets a publish with a later time come between a reading and its use. */
static uint64_t read_and_be_overtaken(void *context)
{
    uint64_t now = fake_now_ns;
    if (must_overtake) {
        must_overtake = false;
        fake_now_ns += 50;
        on_another_thread(add_worker_interval, context);
    }
    return now;
}

TEST(a_scope_that_stops_gives_no_time_twice_and_none_past_its_stop)
{
    const statreg_path *root = statreg_scope_path();
    statreg_set_clock(read_and_be_overtaken, NULL);
    STAT_SCOPE("worker");
    fake_now_ns += 10;
    add_worker_interval(NULL);
    fake_now_ns += 3;
    must_overtake = true;
    STAT_SCOPE_UNDER(root, "task", 0);
    add_worker_interval(NULL);
    assert_int_equal(worker_total, 13);
}

static statreg_fiber *fibers[FIBERS];

TEST(fibers_on_one_path_each_get_their_time_and_only_their_cpu)
{
    uint64_t before = system_ns(CLOCK_THREAD_CPUTIME_ID), own = 0, others = 0, total = 0;
    for (size_t i = 0; i < FIBERS; i++) {
        statreg_fiber_switch(fibers[i] = statreg_fiber_new());
        statreg_scope_begin_under(NULL, "request", STATREG_SCOPE_CPU);
        own += burn(100000);
        fake_now_ns += 1;
        publish(STATREG_RESET);
        total += stat_of("timer/request").sum.low;
    }
    assert_ptr_equal(statreg_fiber_switch(NULL), fibers[FIBERS - 1]);
    others = burn(5000000);
    for (size_t i = 0; i < FIBERS; i++) {
        statreg_fiber_switch(fibers[i]);
        statreg_scope_end("request");
        fake_now_ns += 1;
        statreg_fiber_free(fibers[i]);
    }
    uint64_t around = system_ns(CLOCK_THREAD_CPUTIME_ID) - before;
    assert_null(statreg_fiber_switch(NULL));
    publish(STATREG_RESET);
    assert_int_equal(total + stat_of("timer/request").sum.low, FIBERS * FIBERS);
    assert_int_equal(stat_of("timer/request").count, FIBERS);
    assert_int_equal(stat_of("timer/request").min, FIBERS);
    assert_true(stat_of("timer/request").parallel);
    assert_in_range(cpu_of("/request", FIBERS), own, around - others);
    assert_no_mistakes();
}

static void *begin_and_exit(void *fiber)
{
    statreg_fiber_switch(fiber);
    statreg_scope_begin("left");
    statreg_scope_begin("");
    return NULL;
}

TEST(a_fiber_outlives_its_thread_and_a_reset_and_is_closed_when_freed)
{
    statreg_fiber *fiber = statreg_fiber_new();
    on_another_thread(begin_and_exit, fiber);
    fake_now_ns += 100;
    assert_ok(statreg_profile_reset(registry));
    {
        STAT_SCOPE("own");
        fake_now_ns += 4;
        statreg_fiber_switch(fiber);
        statreg_scope_end("");
        statreg_fiber_switch(NULL);
        statreg_fiber_free(fiber);
    }
    publish(0);
    assert_timer("timer/left", 1, 4);
    assert_timer("timer/own", 1, 4);
    assert_false(stat_of("timer/own").parallel);
    assert_flat("statreg/scope_mismatches{cause=\"fiber_freed\",scope=\"left\"}", 1);
}

/* Each thread takes whichever fiber is free, while intervals are published. */
static bool taken[FIBERS];
static uint64_t raced_total;

static void trade_fibers(void *context, size_t thread)
{
    (void)context;
    for (size_t turn = thread; turn < 40000; turn++) {
        size_t i = turn % FIBERS;
        if (__atomic_exchange_n(&taken[i], true, __ATOMIC_ACQUIRE))
            continue;
        statreg_fiber_switch(fibers[i]);
        {
            STAT_SCOPE_WITH("traded", STATREG_SCOPE_FOLD);
        }
        statreg_fiber_switch(NULL);
        __atomic_store_n(&taken[i], false, __ATOMIC_RELEASE);
    }
}

static void add_raced_interval(void *context)
{
    (void)context;
    publish(STATREG_RESET);
    raced_total += stat_of("timer/traded").sum.low;
}

static uint64_t ticks;
static bool ticking;

static uint64_t read_ticks(void *context)
{
    (void)context;
    return __atomic_add_fetch(&ticks, __atomic_load_n(&ticking, __ATOMIC_RELAXED),
                              __ATOMIC_SEQ_CST);
}

TEST(intervals_add_up_while_threads_trade_fibers)
{
    statreg_set_clock(read_ticks, NULL);
    for (size_t i = 0; i < FIBERS; i++) {
        statreg_fiber_switch(fibers[i] = statreg_fiber_new());
        statreg_scope_begin("traded");
    }
    statreg_fiber_switch(NULL);
    ticking = true;
    run_threads(3, trade_fibers, add_raced_interval, NULL);
    ticking = false;
    for (size_t i = 0; i < FIBERS; i++) {
        statreg_fiber_switch(fibers[i]);
        statreg_scope_end("traded");
        statreg_fiber_free(fibers[i]);
    }
    add_raced_interval(NULL);
    assert_int_equal(raced_total, FIBERS * ticks);
    assert_no_mistakes();
}

#ifdef HAVE_SWAPCONTEXT

static ucontext_t contexts[FIBERS], scheduler;
static size_t running;
static const char *const fiber_names[FIBERS] = {"f0", "f1", "f2", "f3", "f4", "f5", "f6", "f7"};

static void yield_inside_scopes(void)
{
    size_t self = running;
    for (int turn = 0; turn < TURNS; turn++) {
        STAT_SCOPE(fiber_names[self]);
        fake_now_ns += 1;
        swapcontext(&contexts[self], &scheduler);
    }
    fake_now_ns += 1;
}

static void *give_each_a_turn(void *unused)
{
    for (running = 0; running < FIBERS; running++) {
        statreg_fiber_switch(fibers[running]);
        swapcontext(&scheduler, &contexts[running]);
    }
    statreg_fiber_switch(NULL);
    return unused;
}

static void start_fiber(size_t i)
{
    static char stacks[FIBERS][1 << 17];
    fibers[i] = statreg_fiber_new();
    assert_ok(getcontext(&contexts[i]));
    contexts[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = sizeof stacks[i]};
    contexts[i].uc_link = &scheduler;
    makecontext(&contexts[i], yield_inside_scopes, 0);
}

TEST(eight_fibers_that_yield_and_change_threads_give_eight_paths_and_true_spans)
{
    assert_ok(statreg_trace_start(0));
    for (size_t i = 0; i < FIBERS; i++)
        start_fiber(i);
    for (int turn = 0; turn <= TURNS; turn++) {
        if (turn % 3)
            on_another_thread(give_each_a_turn, NULL);
        else
            give_each_a_turn(NULL);
    }
    statreg_trace_stop();
    publish(0);
    assert_int_equal(paths_in_use(), FIBERS);
    for (size_t i = 0; i < FIBERS; i++) {
        char key[16];
        snprintf(key, sizeof key, "timer/%s", fiber_names[i]);
        assert_timer(key, TURNS, TURNS * FIBERS);
        statreg_fiber_free(fibers[i]);
    }
    assert_no_mistakes();

    statreg_capture *capture = statreg_capture_new();
    assert_ok(statreg_capture_take(capture));
    const struct statreg_event *event;
    size_t count = 0;
    for (; (event = statreg_capture_at(capture, count)); count++) {
        assert_int_equal(event->type, STATREG_EVENT_ASYNC_SPAN);
        assert_int_equal(event->duration_ns, FIBERS);
    }
    assert_int_equal(count, FIBERS * TURNS);
    statreg_capture_free(capture);
}

#endif

/* It comes first, before any scope has made the root. */
TEST(a_reset_restarts_the_root_without_a_scope)
{
    fake_now_ns += 5000000000;
    assert_ok(statreg_profile_reset(registry));
    fake_now_ns += 2000000000;
    publish(0);
    statreg_snapshot_set_info(
        snapshot,
        &(struct statreg_snapshot_info){.time_ns = 1700000009500000000, .interval_ns = 7000000000});
    char *text = snapshot_text(snapshot, STATREG_TIMERS_JSON);
    assert_non_null(strstr(text, "\"start_time_seconds\":\"1700000007\","
                                 "\"end_time_seconds\":\"1700000009\"},\"total\":2,"));
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_GLOBAL(a_reset_restarts_the_root_without_a_scope),
        IN_GLOBAL(cpu_time_is_the_threads_own_and_goes_with_a_reset),
        IN_GLOBAL(folded_recursion_has_one_path_at_any_depth),
        IN_GLOBAL(folded_cpu_time_counts_once),
        IN_GLOBAL(plain_scopes_between_folded_ones_keep_their_own_time_across_publishes),
        IN_GLOBAL(an_inlined_end_leaves_a_frame_to_the_library),
        IN_GLOBAL(a_pause_leaves_a_folded_scope_uncounted_and_the_outer_one_whole),
        IN_GLOBAL(an_end_closes_the_frames_inside_it),
        IN_GLOBAL(a_bad_name_or_flag_drops_the_scope),
        IN_GLOBAL(a_task_appears_under_the_scope_that_submitted_it),
        IN_GLOBAL(a_thread_that_runs_its_own_task_counts_the_time_once),
        IN_GLOBAL(a_scope_that_stops_gives_no_time_twice_and_none_past_its_stop),
        IN_GLOBAL(fibers_on_one_path_each_get_their_time_and_only_their_cpu),
        IN_GLOBAL(a_fiber_outlives_its_thread_and_a_reset_and_is_closed_when_freed),
        IN_GLOBAL(intervals_add_up_while_threads_trade_fibers),
#ifdef HAVE_SWAPCONTEXT
        IN_GLOBAL(eight_fibers_that_yield_and_change_threads_give_eight_paths_and_true_spans),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
