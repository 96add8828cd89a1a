/*
 * The reporter's threads: one for each sink, so that none waits for another, but one for all the
 * callbacks, which may share their data without a lock. Every delivery is made there, even for a
 * flush: sinks then need no lock, and the SIGPIPE or SIGXFSZ of a failed write stays blocked.
 */
#include "reporter/reporter.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/error.h"
#include "base/reserved.h"
#include "base/text.h"
#include "os/fork.h"
#include "os/system.h"
#include "reporter/wait.h"

enum {
    DEFAULT_INTERVAL_MS = 10000,
    CONTINUE_EVERY_MS = 20,
    LEAST_STACK = 256 << 10,
};

static struct srg_worker *end_of_workers(statreg_reporter *reporter)
{
    return reporter->workers + reporter->count;
}

static uint64_t later_by(uint64_t time_ms, uint64_t interval_ms)
{
    return interval_ms > UINT64_MAX - time_ms ? UINT64_MAX : time_ms + interval_ms;
}

static struct srg_outcome outcome_of(int error)
{
    return (struct srg_outcome){error, statreg_last_error()};
}

static int result_of_outcome(struct srg_outcome outcome)
{
    return outcome.error ? srg_fail(outcome.error, outcome.reason) : 0;
}

/* With the lock, as are the next three. False once the time has come. */
static bool wait_for_change(statreg_reporter *reporter, uint64_t until_ms)
{
    struct timespec until = srg_timespec_of_ms(until_ms);
    return pthread_cond_timedwait(&reporter->changed, &reporter->lock, &until) == 0;
}

static void wait_for_report(struct srg_worker *worker, uint64_t due_ms)
{
    statreg_reporter *reporter = worker->reporter;
    while (reporter->phase != SRG_STOPPING && worker->flushes_done == reporter->flushes_asked) {
        uint64_t now_ms = srg_monotonic_ms();
        if (reporter->phase == SRG_EXITING) {
            wait_for_change(reporter, UINT64_MAX);
        } else if (now_ms >= due_ms) {
            return;
        } else if (!worker->sink.unfinished) {
            wait_for_change(reporter, due_ms);
        } else if (!wait_for_change(reporter, MIN(due_ms, now_ms + CONTINUE_EVERY_MS))) {
            pthread_mutex_unlock(&reporter->lock);
            srg_sink_continue(&worker->sink);
            pthread_mutex_lock(&reporter->lock);
        }
    }
}

static void report(struct srg_worker *leader)
{
    statreg_reporter *reporter = leader->reporter;
    uint64_t asked = reporter->flushes_asked;
    for (struct srg_worker *worker = reporter->workers; worker < end_of_workers(reporter);
         worker++) {
        if (worker->leader != leader)
            continue;
        pthread_mutex_unlock(&reporter->lock);
        struct srg_outcome outcome = outcome_of(srg_sink_flush(&worker->sink));
        pthread_mutex_lock(&reporter->lock);
        worker->latest = outcome;
        worker->flushes_done = asked;
    }
    pthread_cond_broadcast(&reporter->changed);
}

static void report_until_stopped(struct srg_worker *worker)
{
    uint64_t interval = worker->reporter->interval_ms, due = later_by(srg_monotonic_ms(), interval);
    for (bool last = false; !last;) {
        wait_for_report(worker, due);
        last = worker->reporter->phase == SRG_STOPPING;
        report(worker);
        /* Keeps to the beat, and skips the beats that a slow sink has missed. */
        uint64_t now = srg_monotonic_ms();
        if (now >= due)
            due = later_by(now - (now - due) % interval, interval);
    }
}

static void *run(void *argument)
{
    struct srg_worker *worker = argument;
    statreg_reporter *reporter = worker->reporter;
    srg_name_this_thread("statreg-report");
    struct srg_outcome opened = outcome_of(worker->sink.type->open(&worker->sink, worker->options));

    pthread_mutex_lock(&reporter->lock);
    worker->latest = opened;
    worker->options = NULL;
    pthread_cond_broadcast(&reporter->changed);
    while (reporter->phase == SRG_OPENING)
        wait_for_change(reporter, UINT64_MAX);
    if (reporter->phase != SRG_FAILED_TO_OPEN)
        report_until_stopped(worker);
    pthread_mutex_unlock(&reporter->lock);
    return NULL;
}

/* The host may have made the default stack as small as its own threads need. */
static int start_thread(struct srg_worker *worker)
{
    pthread_attr_t roomy;
    size_t stack = 0;
    pthread_attr_init(&roomy);
    pthread_attr_getstacksize(&roomy, &stack);
    pthread_attr_setstacksize(&roomy, LEAST_STACK);

    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&worker->thread, stack < LEAST_STACK ? &roomy : NULL, run, worker);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&roomy);
    worker->has_thread = !error;
    return error ? srg_fail(-error, "the reporter's thread cannot be started") : 0;
}

static int open_worker(struct srg_worker *worker)
{
    statreg_reporter *reporter = worker->reporter;
    for (worker->leader = reporter->workers; worker->leader < worker; worker->leader++)
        if (worker->leader->sink.callback && worker->options->type == STATREG_SINK_CALLBACK)
            return worker->sink.type->open(&worker->sink, worker->options);

    const struct statreg_sink *options = worker->options;
    int error = start_thread(worker);
    if (error)
        return error;
    pthread_mutex_lock(&reporter->lock);
    while (worker->options)
        wait_for_change(reporter, UINT64_MAX);
    pthread_mutex_unlock(&reporter->lock);
    if (worker->latest.error && worker->sink.type->write)
        return SRG_FAIL_WITH(worker->latest.error, "%s: %s", worker->latest.reason,
                             options->target);
    return result_of_outcome(worker->latest);
}

static void enter_phase(statreg_reporter *reporter, enum srg_phase phase)
{
    pthread_mutex_lock(&reporter->lock);
    reporter->phase = phase;
    pthread_cond_broadcast(&reporter->changed);
    pthread_mutex_unlock(&reporter->lock);
}

static struct srg_outcome first_failure(statreg_reporter *reporter)
{
    for (struct srg_worker *worker = reporter->workers; worker < end_of_workers(reporter); worker++)
        if (worker->latest.error)
            return worker->latest;
    return (struct srg_outcome){0};
}

static bool is_inherited(const statreg_reporter *reporter)
{
    return reporter->fork_depth != srg_fork_depth();
}

static void destroy_reporter(statreg_reporter *reporter)
{
    for (struct srg_worker *worker = reporter->workers; worker < end_of_workers(reporter); worker++)
        srg_sink_close(&worker->sink, is_inherited(reporter));
    free(reporter);
}

static struct srg_outcome end_and_destroy(statreg_reporter *reporter, enum srg_phase phase)
{
    enter_phase(reporter, phase);
    for (struct srg_worker *worker = reporter->workers; worker < end_of_workers(reporter); worker++)
        if (worker->has_thread)
            pthread_join(worker->thread, NULL);
    struct srg_outcome outcome = first_failure(reporter);
    pthread_cond_destroy(&reporter->changed);
    pthread_mutex_destroy(&reporter->lock);
    pthread_mutex_destroy(&reporter->publishing);
    destroy_reporter(reporter);
    return outcome;
}

static int check_reporter_options(const struct statreg_reporter_options *options)
{
    if (!options || !options->sinks || options->sink_count == 0)
        return srg_fail(-EINVAL, "the reporter has no sink");
    if (SRG_HAS_RESERVED(options))
        return srg_unknown_option();
    for (size_t i = 0; i < options->sink_count; i++)
        if (SRG_HAS_RESERVED(&options->sinks[i]))
            return srg_unknown_option();
    if (options->pattern_count && !options->patterns)
        return srg_fail(-EFAULT, "the patterns are NULL");
    int error = 0;
    for (size_t i = 0; i < options->pattern_count && !error; i++)
        error = srg_check_text(options->patterns[i]);
    return error;
}

static statreg_reporter *new_reporter(const struct statreg_reporter_options *options)
{
    statreg_reporter *made = calloc(1, sizeof *made + options->sink_count * sizeof *made->workers);
    if (!made)
        return NULL;
    made->fork_depth = srg_fork_depth();
    made->interval_ms = options->interval_ms ? options->interval_ms : DEFAULT_INTERVAL_MS;
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&made->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&made->lock, NULL);
    pthread_mutex_init(&made->publishing, NULL);
    return made;
}

int statreg_reporter_start(statreg_reporter **reporter, statreg_registry *registry,
                           const struct statreg_reporter_options *options)
{
    if (!reporter)
        return srg_fail(-EFAULT, "the place for the reporter is NULL");
    *reporter = NULL;
    int error = registry ? check_reporter_options(options) : srg_no_registry();
    if (error)
        return error;
    statreg_reporter *made = new_reporter(options);
    if (!made)
        return srg_no_memory();

    struct statreg_reader_options filter = {.patterns = options->patterns,
                                            .pattern_count = options->pattern_count};
    /* A thread that was cancelled in a wait would keep the lock. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    for (size_t i = 0; i < options->sink_count && !error; i++) {
        struct srg_worker *worker = &made->workers[made->count++];
        worker->reporter = made;
        worker->sink.publishing = &made->publishing;
        worker->options = &options->sinks[i];
        if (!(error = srg_sink_prepare(&worker->sink, registry, worker->options, &filter)) &&
            !(error = open_worker(worker)))
            error = srg_sink_count_failures(&worker->sink, registry);
    }
    if (error) {
        end_and_destroy(made, SRG_FAILED_TO_OPEN);
    } else {
        *reporter = made; /* before a callback can look there */
        enter_phase(made, SRG_RUNNING);
    }
    pthread_setcancelstate(cancel_state, NULL);
    return error;
}

static bool is_own_thread(statreg_reporter *reporter)
{
    for (struct srg_worker *worker = reporter->workers; worker < end_of_workers(reporter); worker++)
        if (worker->has_thread && pthread_equal(worker->thread, pthread_self()))
            return true;
    return false;
}

static int refuse_own_thread(void)
{
    return srg_fail(-EDEADLK, "a reporter cannot be flushed or stopped from its own thread");
}

void srg_wait_for_flush(statreg_reporter *reporter, uint64_t ticket, uint64_t deadline_ms)
{
    for (struct srg_worker *worker = reporter->workers; worker < end_of_workers(reporter); worker++)
        while (worker->flushes_done < ticket &&
               !pthread_equal(worker->leader->thread, pthread_self()) &&
               wait_for_change(reporter, deadline_ms))
            continue;
}

int statreg_reporter_flush(statreg_reporter *reporter)
{
    if (!reporter)
        return 0;
    if (is_inherited(reporter))
        return srg_fail(-ESRCH, "the reporter's thread is in the parent process");
    if (is_own_thread(reporter))
        return refuse_own_thread();

    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&reporter->lock);
    pthread_cond_broadcast(&reporter->changed);
    srg_wait_for_flush(reporter, ++reporter->flushes_asked, UINT64_MAX);
    struct srg_outcome outcome = first_failure(reporter);
    pthread_mutex_unlock(&reporter->lock);
    pthread_setcancelstate(cancel_state, NULL);
    return result_of_outcome(outcome);
}

int statreg_reporter_stop(statreg_reporter *reporter)
{
    if (!reporter)
        return 0;
    bool inherited = is_inherited(reporter);
    if (!inherited && is_own_thread(reporter))
        return refuse_own_thread();

    int cancel_state;
    struct srg_outcome outcome = {0};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (inherited) {
        destroy_reporter(reporter);
    } else {
        if (reporter->before_stop)
            reporter->before_stop(reporter);
        outcome = end_and_destroy(reporter, SRG_STOPPING);
    }
    pthread_setcancelstate(cancel_state, NULL);
    return result_of_outcome(outcome);
}
