/* Captures, forks and switches while threads record. */
#include <pthread.h>
#include <sys/wait.h>

#include "require.h"
#include "support.h"

enum {
    RING = 64,
    WRITERS = 3,
    EVENTS_EACH = 200000,
    MOST_EVENTS_EACH = 20000000, /* on one processor, a round takes a time slice */
    CAPTURES = 2000,
    FORKS = 50,
    GENERATIONS = 200,
    TOKENS_EACH = 5000,
};

#define RACE(name) cmocka_unit_test_setup_teardown(name, start_recorder, stop_recorder)

static statreg_capture *capture;
static uint64_t accounted, kept, written[WRITERS], last_seen[WRITERS];
static int rounds_left;

/* Each writer's clock counts its events, so that every member of an event follows from its time. */
static _Thread_local uint64_t thread_now;
static const char *const names[] = {"a", "b", "c", "d", "e"};
static const char *const writer_names[WRITERS] = {"first", "second", "third"};

static uint64_t read_thread_now(void *context)
{
    (void)context;
    return thread_now;
}

static int start_recorder(void **state)
{
    (void)state;
    accounted = kept = 0;
    memset(written, 0, sizeof written);
    memset(last_seen, 0, sizeof last_seen);
    capture = statreg_capture_new();
    return statreg_set_clock(read_thread_now, NULL) || statreg_trace_start(RING) ||
           statreg_capture_take(capture);
}

static int stop_recorder(void **state)
{
    (void)state;
    statreg_trace_stop();
    statreg_capture_free(capture);
    return statreg_set_clock(NULL, NULL);
}

static void write_event(size_t writer)
{
    thread_now = ++written[writer] * WRITERS + writer;
    statreg_trace_counter(names[thread_now % COUNT_OF(names)], (double)thread_now);
}

static void write_throughout(void *context, size_t writer)
{
    (void)context;
    require(statreg_trace_name_thread(writer_names[writer]) == 0);
    while (written[writer] < EVENTS_EACH || (written[writer] < MOST_EVENTS_EACH &&
                                             __atomic_load_n(&rounds_left, __ATOMIC_RELAXED) > 0))
        write_event(writer);
}

static void end_round(void)
{
    __atomic_fetch_sub(&rounds_left, 1, __ATOMIC_RELAXED);
}

static void take_whole_events(void)
{
    require(statreg_capture_take(capture) == 0);
    kept += statreg_capture_count(capture);
    accounted += statreg_capture_count(capture) + statreg_capture_lost(capture);
    const struct statreg_event *event;
    for (size_t i = 0; (event = statreg_capture_at(capture, i)); i++) {
        require(event->value == (double)event->time_ns);
        require(strcmp(event->name, names[event->time_ns % COUNT_OF(names)]) == 0);
        require(strcmp(event->track, writer_names[event->time_ns % WRITERS]) == 0);
    }
}

static void take_in_order(void *context)
{
    (void)context;
    take_whole_events();
    const struct statreg_event *event;
    for (size_t i = 0; (event = statreg_capture_at(capture, i)); i++) {
        require(event->time_ns > last_seen[event->time_ns % WRITERS]);
        last_seen[event->time_ns % WRITERS] = event->time_ns;
    }
    if (statreg_capture_count(capture))
        end_round();
}

static uint64_t all_written(void)
{
    take_whole_events();
    assert_true(kept > 0);
    return written[0] + written[1] + written[2];
}

TEST(captures_see_whole_events_once_and_count_the_rest)
{
    rounds_left = CAPTURES;
    run_threads(WRITERS, write_throughout, take_in_order, NULL);
    uint64_t total = all_written();
    assert_int_equal(accounted, total);
}

static void fork_and_take(void *context)
{
    (void)context;
    if (__atomic_load_n(&rounds_left, __ATOMIC_RELAXED) <= 0)
        return;
    pid_t child = fork();
    if (child == 0) {
        take_whole_events();
        /* This takes over the ring of a writer that the fork may have caught in mid-event. */
        require(statreg_trace_name_thread(writer_names[0]) == 0);
        accounted = kept = 0;
        for (int i = 0; i < RING + 1; i++)
            write_event(0);
        take_whole_events();
        _exit(accounted != RING + 1 || kept != RING);
    }
    int status = -1;
    require(waitpid(child, &status, 0) == child && status == 0);
    end_round();
}

TEST(a_child_finds_whole_events_and_records_more)
{
    rounds_left = FORKS;
    run_threads(WRITERS, write_throughout, fork_and_take, NULL);
    uint64_t total = all_written();
    assert_int_equal(accounted, total);
}

static void switch_and_take(void *context)
{
    statreg_trace_stop();
    require(statreg_trace_start(0) == 0);
    statreg_trace_set_types(STATREG_EVENT_BIT(STATREG_EVENT_COUNTER));
    usleep(10);
    take_in_order(context);
}

TEST(switching_leaves_events_whole)
{
    rounds_left = 20;
    run_threads(WRITERS, write_throughout, switch_and_take, NULL);
    uint64_t total = all_written();
    assert_in_range(accounted, 1, total);
}

static pthread_key_t farewell;

static void write_at_exit(void *count)
{
    write_event((size_t)((uint64_t *)count - written));
}

static void write_briefly(void *context, size_t writer)
{
    (void)context;
    require(statreg_trace_name_thread(writer_names[writer]) == 0);
    require(pthread_setspecific(farewell, &written[writer]) == 0);
    for (int i = 0; i < RING / 3; i++)
        write_event(writer);
}

static void take_any_order(void *context)
{
    (void)context;
    take_whole_events();
}

TEST(threads_leave_their_events_and_rings_to_the_next)
{
    assert_ok(pthread_key_create(&farewell, write_at_exit));
    for (int i = 0; i < GENERATIONS; i++)
        run_threads(WRITERS, write_briefly, i % 8 ? NULL : take_any_order, NULL);
    uint64_t total = all_written();
    assert_int_equal(total, GENERATIONS * WRITERS * (RING / 3 + 1));
    assert_int_equal(accounted, total);

    assert_ok(pthread_key_delete(farewell));
    statreg_capture *everything = statreg_capture_new();
    assert_ok(statreg_capture_take(everything));
    assert_in_range(statreg_capture_count(everything), RING, (WRITERS + 1) * RING);
    statreg_capture_free(everything);
}

static statreg_token tokens[WRITERS][TOKENS_EACH];
static size_t begun[WRITERS];

/* All the threads bring the same new names at once, and each ends its neighbour's spans. */
static void pass_tokens(void *context, size_t thread)
{
    (void)context;
    size_t neighbour = (thread + 1) % WRITERS;
    for (size_t mine = 0, theirs = 0; mine < TOKENS_EACH || theirs < TOKENS_EACH;) {
        if (mine < TOKENS_EACH) {
            char name[32];
            snprintf(name, sizeof name, "%zu", mine);
            thread_now = mine;
            tokens[thread][mine] = statreg_span_begin(name);
            __atomic_store_n(&begun[thread], ++mine, __ATOMIC_RELEASE);
        }
        if (theirs < __atomic_load_n(&begun[neighbour], __ATOMIC_ACQUIRE)) {
            thread_now = theirs * 3;
            statreg_span_end(tokens[neighbour][theirs++]);
        }
    }
}

static void take_spans(void *context)
{
    static bool id_seen[1 << 16];
    (void)context;
    require(statreg_capture_take(capture) == 0);
    accounted += statreg_capture_count(capture) + statreg_capture_lost(capture);
    const struct statreg_event *span;
    for (size_t i = 0; (span = statreg_capture_at(capture, i)); i++) {
        require(strtoull(span->name, NULL, 10) == span->time_ns);
        require(span->duration_ns == span->time_ns * 2);
        require(span->id < COUNT_OF(id_seen) && !id_seen[span->id]);
        id_seen[span->id] = true;
    }
}

TEST(tokens_keep_their_name_start_and_id_across_threads)
{
    run_threads(WRITERS, pass_tokens, take_spans, NULL);
    take_spans(NULL);
    assert_int_equal(accounted, WRITERS * TOKENS_EACH);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RACE(captures_see_whole_events_once_and_count_the_rest),
        RACE(a_child_finds_whole_events_and_records_more),
        RACE(switching_leaves_events_whole),
        RACE(threads_leave_their_events_and_rings_to_the_next),
        RACE(tokens_keep_their_name_start_and_id_across_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
