/* Writers that overlap each other, commits and forks. */
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../host/require.h"
#include "base/tsan.h"
#include "checker.h"
#include "timeline/lock.h"

enum {
    WRITERS = 3,
    ROUNDS = 5000,
    NAMES = 100,
    FIRST_RECORDS = 17,
    MOST_IDS = 1 << 26,
};

static statreg_timeline *timeline;

/* Stricter than the checker, which takes any earlier id for declared. */
static struct audit {
    struct checker checker;
    size_t events;
} audit;
static uint8_t delivered[MOST_IDS / 8];

static bool was_delivered(statreg_id id)
{
    return id & STATREG_TIMELINE_LABEL_BIT || delivered[id % MOST_IDS / 8] & 1 << id % 8;
}

static int audit_records(void *unused, const struct statreg_record *records, size_t count)
{
    (void)unused;
    for (const struct statreg_record *each = records; each < records + count; each++) {
        bool whole = each->reserved[0] == 0;
        if (each->type == STATREG_RECORD_LINK)
            whole &= was_delivered(each->link.head) && was_delivered(each->link.tail) &&
                     (!each->link.attribute || was_delivered(each->link.attribute));
        if (each->type == STATREG_RECORD_EVENT) {
            whole &= each + 1 < records + count && each[1].link.tail == each->id;
            audit.events++;
        }
        audit.checker.faults += !whole;
        if (each->type != STATREG_RECORD_LABEL)
            delivered[each->id % MOST_IDS / 8] |= (uint8_t)(1 << each->id % 8);
    }
    return check_records(&audit.checker, records, count);
}

static void start_timeline(size_t max_pending, bool trace)
{
    audit = (struct audit){0};
    struct statreg_timeline_sink sink = {.commit = audit_records};
    timeline = statreg_timeline_new(&(struct statreg_timeline_options){
        .sinks = &sink, .sink_count = 1, .trace = trace, .max_pending = max_pending});
    assert_ok(statreg_timeline_commit(timeline));
}

static statreg_id latest[WRITERS];
static unsigned running;

#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

static __thread timer_t stall_timer;

static void stall_soon(void)
{
    timer_settime(stall_timer, 0, &(struct itimerspec){.it_value.tv_nsec = 50000}, NULL);
}

/* A thread that is stopped anywhere makes the rare orders common, even on one processor. */
static void stall(int signal)
{
    (void)signal;
    int saved_errno = errno;
    nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
    stall_soon();
    errno = saved_errno;
}

static void start_stalling(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR1};
    event.sigev_notify_thread_id = (pid_t)syscall(SYS_gettid);
    require(timer_create(CLOCK_MONOTONIC, &event, &stall_timer) == 0);
    stall_soon();
}

/* Now and then it uses a new label and class, or another writer's newest entity. */
static void *write_rounds(void *own)
{
    size_t next = ((size_t)((statreg_id *)own - latest) + 1) % WRITERS;
    start_stalling();
    for (int round = 0; round < ROUNDS; round++) {
        char name[16], text[16];
        snprintf(name, sizeof name, "class %d", round / (ROUNDS / NAMES));
        snprintf(text, sizeof text, "text %d", round / (ROUNDS / NAMES));
        /* At a slow pace commits are small, and so are mostly caught between two queues. */
        if (round < ROUNDS / 4)
            usleep(1);
        statreg_id entity = statreg_timeline_named(timeline, text, "layer");
        __atomic_store_n((statreg_id *)own, entity, __ATOMIC_RELEASE);
        statreg_id other = __atomic_load_n(&latest[next], __ATOMIC_ACQUIRE);
        statreg_timeline_event(timeline, other && round % 16 == 0 ? other : entity, name);
    }
    timer_delete(stall_timer);
    __atomic_fetch_sub(&running, 1, __ATOMIC_RELAXED);
    return NULL;
}

static void race(void (*meanwhile)(void))
{
    use_fake_clock(); /* it stands still, so reserved ids last */
    start_timeline(1 << 20, false);
    pthread_t writers[WRITERS];
    memset(latest, 0, sizeof latest);
    running = WRITERS;
    assert_ok(
        sigaction(SIGUSR1, &(struct sigaction){.sa_handler = stall, .sa_flags = SA_RESTART}, NULL));
    for (size_t i = 0; i < WRITERS; i++)
        assert_ok(pthread_create(&writers[i], NULL, write_rounds, &latest[i]));
    while (__atomic_load_n(&running, __ATOMIC_RELAXED))
        meanwhile();
    for (size_t i = 0; i < WRITERS; i++)
        assert_ok(pthread_join(writers[i], NULL));
    assert_ok(statreg_timeline_free(timeline));
    assert_int_equal(audit.checker.faults, 0);
    assert_int_equal(audit.events, WRITERS * ROUNDS);
    assert_int_equal(audit.checker.total, FIRST_RECORDS + 3 * NAMES + 5 * WRITERS * ROUNDS);
}

static void commit_what_has_finished(void)
{
    statreg_id finished[WRITERS];
    for (size_t i = 0; i < WRITERS; i++)
        finished[i] = __atomic_load_n(&latest[i], __ATOMIC_ACQUIRE);
    audit.checker.faults += statreg_timeline_commit(timeline) != 0;
    for (size_t i = 0; i < WRITERS; i++)
        audit.checker.faults += finished[i] && !was_delivered(finished[i]);
}

static void commit_often(void)
{
    start_stalling();
    while (__atomic_load_n(&running, __ATOMIC_RELAXED))
        commit_what_has_finished();
    timer_delete(stall_timer);
}

static void leave_them(void)
{
    usleep(1000);
}

TEST(every_record_arrives_once_and_after_those_that_it_names)
{
    race(commit_often);
    race(leave_them);
}

/* In a child, ThreadSanitizer takes the threads that are gone for running. */
#ifndef SRG_TSAN
static void commit_in_a_child(void)
{
    int status;
    commit_what_has_finished();
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        size_t events = audit.events;
        statreg_execution run =
            statreg_timeline_begin_inference(timeline, statreg_timeline_entity(timeline));
        statreg_timeline_commit(timeline);
        _exit(!run.id || audit.events == events || audit.checker.faults);
    }
    audit.checker.faults += waitpid(child, &status, 0) != child || status != 0;
}

TEST(a_child_gets_whole_calls)
{
    race(commit_in_a_child);
}
#endif

TEST(a_child_records_its_own_thread_id)
{
    int status;
    start_timeline(0, true);
    statreg_id entity = statreg_timeline_entity(timeline);
    statreg_timeline_event(timeline, entity, "end_of_life");
    assert_ok(statreg_timeline_commit(timeline));
    if (fork() == 0) {
        statreg_timeline_event(timeline, entity, "end_of_life");
        statreg_timeline_commit(timeline);
        _exit(audit.checker.latest[0].event.thread != syscall(SYS_gettid));
    }
    assert_true(wait(&status) > 0);
    assert_int_equal(status, 0);
    assert_ok(statreg_timeline_free(timeline));
}

static void *record_every_way(void *network)
{
    statreg_id id = *(statreg_id *)network;
    statreg_execution inference = statreg_timeline_begin_inference(timeline, id);
    statreg_timeline_end(timeline, statreg_timeline_begin_workload(timeline, id, inference.id));
    statreg_timeline_mark(timeline, inference.id, "index", "net");
    statreg_timeline_event(timeline, statreg_timeline_entity(timeline), "end_of_life");
    statreg_timeline_connect(timeline, id, id);
    statreg_timeline_end(timeline, inference);
    return NULL;
}

TEST(recording_goes_on_while_the_lock_is_held)
{
    pthread_t writer;
    assert_ok(statreg_trace_start(0));
    start_timeline(0, true);
    statreg_id network = statreg_timeline_named(timeline, "net", "network");
    srg_lock_timelines();
    assert_ok(pthread_create(&writer, NULL, record_every_way, &network));
    assert_ok(pthread_join(writer, NULL));
    srg_unlock_timelines();
    assert_ok(statreg_timeline_free(timeline));
    statreg_trace_stop();
    assert_int_equal(audit.events, 5);
    assert_int_equal(audit.checker.faults, 0);
}

static void take_turns(void *next_id, size_t thread)
{
    static unsigned turn;
    for (int i = 0; i < 100; i++) {
        while (__atomic_load_n(&turn, __ATOMIC_ACQUIRE) % 2 != thread)
            usleep(10);
        audit.checker.faults += statreg_timeline_entity(timeline) != ++*(statreg_id *)next_id;
        __atomic_fetch_add(&turn, 1, __ATOMIC_RELEASE);
    }
}

/* The two also leave credit behind, which the last calls need. */
TEST(calls_that_do_not_overlap_skip_no_id_and_fill_the_timeline_exactly)
{
    start_timeline(10000, false);
    statreg_id id = statreg_timeline_entity(timeline);
    run_threads(2, take_turns, NULL, &id);
    while (statreg_timeline_entity(timeline))
        continue;
    assert_int_equal(statreg_last_error_code(), -ENOBUFS);
    assert_ok(statreg_timeline_free(timeline));
    assert_int_equal(audit.checker.total, FIRST_RECORDS + 10000);
    assert_int_equal(audit.checker.faults, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(every_record_arrives_once_and_after_those_that_it_names),
#ifndef SRG_TSAN
        WITH_FIXTURE(a_child_gets_whole_calls),
#endif
        cmocka_unit_test(a_child_records_its_own_thread_id),
        cmocka_unit_test(recording_goes_on_while_the_lock_is_held),
        cmocka_unit_test(calls_that_do_not_overlap_skip_no_id_and_fill_the_timeline_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
