/*
 * The reporter's thread. Every delivery is made there, even for a flush: sinks then need no lock,
 * and the SIGPIPE or SIGXFSZ of a failed write stays blocked.
 */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "base/error.h"
#include "base/reserved.h"
#include "base/text.h"
#include "os/fork.h"
#include "reporter/sink.h"

enum {
    DEFAULT_INTERVAL_MS = 10000,
    NS_PER_MS = 1000000,
};

struct outcome {
    int error;
    const char *reason;
};

struct statreg_reporter {
    pthread_t thread;
    uint64_t fork_depth;
    uint64_t interval_ms;

    /* A forked child touches none of these: a thread that it lacks may be using them. */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t flushes_asked, flushes_done;
    bool stopping;
    struct outcome latest;

    size_t sink_count;
    struct srg_sink sinks[];
};

/* Not the library's clock, which the user may replace. */
static uint64_t monotonic_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / NS_PER_MS;
}

static uint64_t later_by(uint64_t time_ms, uint64_t interval_ms)
{
    return interval_ms > UINT64_MAX - time_ms ? UINT64_MAX : time_ms + interval_ms;
}

static struct outcome flush_sinks(statreg_reporter *reporter)
{
    struct outcome first = {0};
    for (size_t i = 0; i < reporter->sink_count; i++) {
        int error = srg_sink_flush(&reporter->sinks[i]);
        if (error && !first.error)
            first = (struct outcome){error, statreg_last_error()};
    }
    return first;
}

static void wait_for_work(statreg_reporter *reporter, uint64_t due_ms)
{
    struct timespec due = {(time_t)(due_ms / 1000), (long)(due_ms % 1000) * NS_PER_MS};
    while (!reporter->stopping && reporter->flushes_done == reporter->flushes_asked)
        if (pthread_cond_timedwait(&reporter->changed, &reporter->lock, &due) != 0)
            return;
}

static void *run(void *argument)
{
    statreg_reporter *reporter = argument;
    uint64_t interval = reporter->interval_ms, due = later_by(monotonic_ms(), interval);
    pthread_setname_np(pthread_self(), "statreg-report");

    pthread_mutex_lock(&reporter->lock);
    for (bool last = false; !last;) {
        wait_for_work(reporter, due);
        uint64_t asked = reporter->flushes_asked;
        last = reporter->stopping;
        pthread_mutex_unlock(&reporter->lock);

        struct outcome outcome = flush_sinks(reporter);
        /* Keeps to the beat, and skips the beats that a slow sink has missed. */
        uint64_t now = monotonic_ms();
        if (now >= due)
            due = later_by(now - (now - due) % interval, interval);

        pthread_mutex_lock(&reporter->lock);
        reporter->latest = outcome;
        reporter->flushes_done = asked;
        pthread_cond_broadcast(&reporter->changed);
    }
    pthread_mutex_unlock(&reporter->lock);
    return NULL;
}

static int start_thread(statreg_reporter *reporter)
{
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&reporter->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&reporter->lock, NULL);

    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    /* The lock keeps a callback from reading `thread` before it is set. */
    pthread_mutex_lock(&reporter->lock);
    int error = pthread_create(&reporter->thread, NULL, run, reporter);
    pthread_mutex_unlock(&reporter->lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error ? srg_fail(-error, "the reporter's thread cannot be started") : 0;
}

static bool is_inherited(const statreg_reporter *reporter)
{
    return reporter->fork_depth != srg_fork_depth();
}

static void destroy(statreg_reporter *reporter)
{
    for (size_t i = 0; i < reporter->sink_count; i++)
        srg_sink_close(&reporter->sinks[i], is_inherited(reporter));
    free(reporter);
}

static int check_options(const struct statreg_reporter_options *options)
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

int statreg_reporter_start(statreg_reporter **reporter, statreg_registry *registry,
                           const struct statreg_reporter_options *options)
{
    if (!reporter)
        return srg_fail(-EFAULT, "the place for the reporter is NULL");
    *reporter = NULL;
    int error = registry ? check_options(options) : srg_no_registry();
    if (error)
        return error;
    statreg_reporter *made = calloc(1, sizeof *made + options->sink_count * sizeof *made->sinks);
    if (!made)
        return srg_no_memory();
    made->fork_depth = srg_fork_depth();
    made->interval_ms = options->interval_ms ? options->interval_ms : DEFAULT_INTERVAL_MS;

    struct statreg_reader_options filter = {.patterns = options->patterns,
                                            .pattern_count = options->pattern_count};
    /* A thread that was cancelled in opening a lock file would hold up every later fork. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    for (size_t i = 0; i < options->sink_count && !error; i++)
        error =
            srg_sink_open(&made->sinks[made->sink_count++], registry, &options->sinks[i], &filter);
    *reporter = made; /* before a callback can look there */
    if (error || (error = start_thread(made))) {
        *reporter = NULL;
        destroy(made);
    }
    pthread_setcancelstate(cancel_state, NULL);
    return error;
}

static int check_caller(const statreg_reporter *reporter)
{
    if (pthread_equal(reporter->thread, pthread_self()))
        return srg_fail(-EDEADLK, "a reporter cannot be flushed or stopped from its own thread");
    return 0;
}

static int result_of(struct outcome outcome)
{
    return outcome.error ? srg_fail(outcome.error, outcome.reason) : 0;
}

int statreg_reporter_flush(statreg_reporter *reporter)
{
    if (!reporter)
        return 0;
    if (is_inherited(reporter))
        return srg_fail(-ESRCH, "the reporter's thread is in the parent process");
    int cancel_state, error = check_caller(reporter);
    if (error)
        return error;

    /* A thread that was cancelled in the wait would keep the lock. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&reporter->lock);
    uint64_t ticket = ++reporter->flushes_asked;
    pthread_cond_broadcast(&reporter->changed);
    while (reporter->flushes_done < ticket)
        pthread_cond_wait(&reporter->changed, &reporter->lock);
    struct outcome outcome = reporter->latest;
    pthread_mutex_unlock(&reporter->lock);
    pthread_setcancelstate(cancel_state, NULL);
    return result_of(outcome);
}

int statreg_reporter_stop(statreg_reporter *reporter)
{
    if (!reporter)
        return 0;
    if (is_inherited(reporter)) {
        destroy(reporter);
        return 0;
    }
    int cancel_state, error = check_caller(reporter);
    if (error)
        return error;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&reporter->lock);
    reporter->stopping = true;
    pthread_cond_broadcast(&reporter->changed);
    pthread_mutex_unlock(&reporter->lock);
    pthread_join(reporter->thread, NULL);

    struct outcome outcome = reporter->latest;
    pthread_cond_destroy(&reporter->changed);
    pthread_mutex_destroy(&reporter->lock);
    destroy(reporter);
    pthread_setcancelstate(cancel_state, NULL);
    return result_of(outcome);
}
