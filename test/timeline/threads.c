#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include "checker.h"

enum {
    THREADS = 4,
    ROUNDS = 2000,
    NAMES = 100,
    FIRST_RECORDS = 17,
};

static struct checker seen;
static statreg_timeline *timeline;
static statreg_graph *graph;

static void infer(void *context, size_t thread)
{
    (void)context;
    (void)thread;
    for (int round = 0; round < ROUNDS; round++) {
        char name[16];
        snprintf(name, sizeof name, "w%d", round % NAMES);
        statreg_id workload = statreg_timeline_named(timeline, name, "workload");
        statreg_execution inference = statreg_timeline_begin_inference(timeline, workload);
        statreg_timeline_end(timeline,
                             statreg_timeline_begin_workload(timeline, workload, inference.id));
        statreg_timeline_end(timeline, inference);
        statreg_timeline_commit(timeline);
    }
}

static void write_both(void *stream)
{
    assert_ok(statreg_graph_write(graph, stream));
    statreg_capture *capture = statreg_capture_new();
    assert_ok(statreg_capture_take(capture));
    assert_ok(statreg_capture_write(capture, stream));
    statreg_capture_free(capture);
}

TEST(threads_record_and_commit_at_once)
{
    graph = statreg_graph_new(0);
    struct statreg_timeline_sink sinks[] = {{.commit = check_records, .context = &seen},
                                            statreg_graph_sink(graph)};
    timeline = statreg_timeline_new(
        &(struct statreg_timeline_options){.sinks = sinks, .sink_count = 2, .trace = true});
    assert_ok(statreg_trace_start(256));
    FILE *nowhere = fopen("/dev/null", "w");
    run_threads(THREADS, infer, write_both, nowhere);
    fclose(nowhere);
    statreg_timeline_free(timeline);
    statreg_graph_free(graph);
    assert_int_equal(seen.faults, 0);
    assert_int_equal(seen.total, FIRST_RECORDS + NAMES + THREADS * ROUNDS * (3 + 5 + 6 + 2 + 2));
}

/* Busy threads hold runs of ids from before a declaration, which their links must follow. */
static void declare_and_link(void *context, size_t thread)
{
    (void)context;
    (void)thread;
    for (uint64_t number = 0; number < NAMES; number++) {
        for (int i = 0; i < 100; i++)
            statreg_timeline_entity(timeline);
        statreg_id id = STATREG_CHOSEN_ID(number);
        if (!statreg_timeline_connect(timeline, id, id)) {
            statreg_timeline_declare(timeline, id, 0, NULL, NULL);
            statreg_timeline_connect(timeline, id, id);
        }
    }
}

TEST(one_thread_declares_an_id_before_any_names_it)
{
    timeline = checked_timeline(&seen, 0);
    run_threads(THREADS, declare_and_link, NULL, NULL);
    assert_ok(statreg_timeline_free(timeline));
    assert_int_equal(seen.faults, 0);
    assert_int_equal(seen.total, FIRST_RECORDS + NAMES + THREADS * NAMES * (100 + 1));
}

static int record_from_sink(void *nested, const struct statreg_record *records, size_t count)
{
    if (!seen.total) {
        statreg_timeline_named(timeline, "from a sink", "layer");
        *(int *)nested = statreg_timeline_commit(timeline);
    }
    return check_records(&seen, records, count);
}

TEST(a_sink_may_record)
{
    int nested = 0;
    seen = (struct checker){0};
    struct statreg_timeline_sink sink = {.commit = record_from_sink, .context = &nested};
    timeline =
        statreg_timeline_new(&(struct statreg_timeline_options){.sinks = &sink, .sink_count = 1});
    assert_ok(statreg_timeline_commit(timeline));
    assert_int_equal(nested, -EBUSY);
    statreg_timeline_free(timeline);
    assert_int_equal(seen.total, FIRST_RECORDS + 4);
}

static bool stalled, released;

/* Stalls the first commit, and keeps the lock busy meanwhile with calls that add nothing. */
static int stall_once(void *context, const struct statreg_record *records, size_t count)
{
    (void)context;
    (void)records;
    (void)count;
    if (!__atomic_exchange_n(&stalled, true, __ATOMIC_RELAXED))
        while (!__atomic_load_n(&released, __ATOMIC_RELAXED))
            statreg_timeline_connect(timeline, 0, 0);
    return 0;
}

static void *commit(void *unused)
{
    statreg_timeline_commit(timeline);
    return unused;
}

static bool child_finishes_the_commit(void)
{
    alarm(30);
    return statreg_timeline_entity(timeline) && statreg_timeline_commit(timeline) == 0 &&
           seen.total == FIRST_RECORDS + 1 && seen.faults == 0;
}

TEST(a_child_is_not_stuck_behind_its_parents_threads)
{
    seen = (struct checker){0};
    struct statreg_timeline_sink sinks[] = {{.commit = stall_once},
                                            {.commit = check_records, .context = &seen}};
    timeline =
        statreg_timeline_new(&(struct statreg_timeline_options){.sinks = sinks, .sink_count = 2});
    pthread_t committer;
    assert_ok(pthread_create(&committer, NULL, commit, NULL));
    while (!__atomic_load_n(&stalled, __ATOMIC_RELAXED))
        sched_yield();
    assert_int_equal(statreg_timeline_commit(timeline), -EBUSY);
    int status = 0;
    for (int i = 0; i < 30 && status == 0; i++) {
        pid_t child = fork();
        if (child == 0)
            _exit(!child_finishes_the_commit());
        assert_int_equal(waitpid(child, &status, 0), child);
    }
    __atomic_store_n(&released, true, __ATOMIC_RELAXED);
    pthread_join(committer, NULL);
    statreg_timeline_free(timeline);
    assert_int_equal(status, 0);
    assert_int_equal(seen.total, FIRST_RECORDS);
}

static int cancel_own_thread(void *checker, const struct statreg_record *records, size_t count)
{
    pthread_cancel(pthread_self());
    pthread_testcancel();
    return check_records(checker, records, count);
}

static void *commit_until_cancelled(void *unused)
{
    statreg_timeline_commit(timeline);
    pthread_testcancel();
    return unused;
}

TEST(a_cancelled_thread_finishes_its_commit)
{
    seen = (struct checker){0};
    struct statreg_timeline_sink sink = {.commit = cancel_own_thread, .context = &seen};
    timeline =
        statreg_timeline_new(&(struct statreg_timeline_options){.sinks = &sink, .sink_count = 1});
    pthread_t committer;
    void *result;
    assert_ok(pthread_create(&committer, NULL, commit_until_cancelled, NULL));
    assert_ok(pthread_join(committer, &result));
    assert_ptr_equal(result, PTHREAD_CANCELED);
    assert_int_equal(seen.total, FIRST_RECORDS);
    assert_ok(statreg_timeline_free(timeline));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_record_and_commit_at_once),
        cmocka_unit_test(one_thread_declares_an_id_before_any_names_it),
        cmocka_unit_test(a_sink_may_record),
        cmocka_unit_test(a_child_is_not_stuck_behind_its_parents_threads),
        cmocka_unit_test(a_cancelled_thread_finishes_its_commit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
