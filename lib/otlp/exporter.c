/*
 * The exporter's life. Its thread, beat, flush and last push are those of a reporter of its own, so
 * it delays no other sink. That reporter watches a private registry, since the figures come from a
 * source that need not reset and need not be a registry.
 *
 * Nothing new is collected until the receiver has all of the last figures. Meanwhile counts gather
 * in the source, so an outage loses none and takes no more memory as it goes on.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <statreg/handle.h>
#include <statreg/registry.h>
#include <statreg/reporter.h>

#include "delivery.h"

struct outcome {
    int error;
    char reason[SRG_OTLP_MESSAGE_SIZE]; /* may hold a warning while `error` is 0 */
};

struct statreg_otlp {
    struct srg_otlp_settings settings;
    struct srg_otlp_source source;
    struct srg_otlp_delivery delivery;
    size_t delivered; /* how many of the source's stats the receiver has */

    statreg_registry *own;
    statreg_reporter *reporter;
    statreg_counter failures, rejected;
    pid_t process;

    pthread_mutex_t lock; /* over changes to `latest`, and other threads' reading of it */
    struct outcome latest;
};

static _Thread_local statreg_otlp *pushing;

/* Keeps this thread's last error, unless it is a mere warning that would hide a failure. */
static void note(struct outcome *outcome, int error)
{
    if (!error && outcome->error)
        return;
    outcome->error = error;
    snprintf(outcome->reason, sizeof outcome->reason, "%s", statreg_last_error());
}

/* A request that is encoded again is the same, byte for byte. */
static int deliver_the_rest(statreg_otlp *otlp, struct outcome *outcome)
{
    while (otlp->delivered < statreg_snapshot_count(otlp->source.figures)) {
        struct srg_otlp_request request;
        bool has_remark = false;
        int64_t result = srg_otlp_encode(&request, &otlp->settings, &otlp->source, otlp->delivered);
        if (!result && request.points)
            result = srg_otlp_deliver(&otlp->delivery, &request, &has_remark);
        free(request.body);
        if (result < 0)
            return (int)result;
        if (has_remark)
            note(outcome, result ? -EREMOTEIO : 0);
        statreg_counter_add(&otlp->rejected, result);
        otlp->delivered = request.end;
    }
    return 0;
}

static int push(void *context, const statreg_snapshot *unused)
{
    statreg_otlp *otlp = pushing = context;
    struct outcome outcome = {0};

    (void)unused;
    int error = deliver_the_rest(otlp, &outcome);
    if (!error && !(error = srg_otlp_collect(&otlp->source))) {
        otlp->delivered = 0;
        error = deliver_the_rest(otlp, &outcome);
    }
    if (error)
        note(&outcome, error);
    if (outcome.error)
        statreg_counter_add(&otlp->failures, 1);
    srg_otlp_hang_up(&otlp->delivery);

    if (*outcome.reason && strcmp(outcome.reason, otlp->latest.reason) != 0) {
        srg_otlp_fail(-EIO, "%s", outcome.reason);
        srg_otlp_warn(&otlp->settings.warner);
    }
    pthread_mutex_lock(&otlp->lock);
    otlp->latest = outcome;
    pthread_mutex_unlock(&otlp->lock);
    return 0;
}

static int latest_result(statreg_otlp *otlp)
{
    pthread_mutex_lock(&otlp->lock);
    int error = otlp->latest.error;
    if (error)
        srg_otlp_fail(error, "%s", otlp->latest.reason);
    pthread_mutex_unlock(&otlp->lock);
    return error;
}

static int check(const statreg_registry *registry, const struct statreg_otlp_options *options)
{
    for (size_t i = 0; i < sizeof options->reserved / sizeof *options->reserved; i++)
        if (options->reserved[i])
            return statreg_fail(-EINVAL,
                                "an option is set that this version of statreg does not know");
    if ((unsigned)options->temporality > STATREG_OTLP_DELTA ||
        (unsigned)options->compression > STATREG_OTLP_GZIP)
        return statreg_fail(-EINVAL, "the temporality or the compression is unknown");
    if (options->fill && (registry || options->pattern_count))
        return statreg_fail(-EINVAL, "`fill` takes the place of the registry and the patterns");
    return registry || options->fill ? 0 : statreg_fail(-EFAULT, "the registry is NULL");
}

static int open_counter(statreg_counter *counter, statreg_registry *registry, const char *name,
                        const char *help)
{
    return statreg_counter_open(counter, registry, name, &(struct statreg_options){.help = help});
}

static int open_exporter(statreg_otlp *otlp, statreg_registry *registry,
                         const struct statreg_otlp_options *options)
{
    struct statreg_sink sink = {.type = STATREG_SINK_CALLBACK, .callback = push, .context = otlp};
    struct statreg_reporter_options beat = {
        .sinks = &sink, .sink_count = 1, .interval_ms = otlp->settings.interval_ms};
    int error;

    otlp->process = getpid();
    otlp->delivery.settings = &otlp->settings;
    if (!(otlp->own = statreg_registry_new()))
        return statreg_last_error_code();
    if (!registry)
        registry = otlp->own;
    if ((error = open_counter(&otlp->failures, registry, "statreg/otlp/failures",
                              "Pushes that the receiver did not take whole")) ||
        (error = open_counter(&otlp->rejected, registry, "statreg/otlp/rejected_points",
                              "Data points that the receiver rejected for good")) ||
        (error = srg_otlp_source_open(&otlp->source, registry, options, otlp->settings.is_delta)))
        return error;
    otlp->delivered = statreg_snapshot_count(otlp->source.figures);
    return statreg_reporter_start(&otlp->reporter, otlp->own, &beat);
}

static void destroy(statreg_otlp *otlp)
{
    srg_otlp_source_close(&otlp->source);
    statreg_release(&otlp->failures.handle);
    statreg_release(&otlp->rejected.handle);
    statreg_registry_free(otlp->own);
    srg_otlp_settings_clear(&otlp->settings);
    free(otlp);
}

int statreg_otlp_start(statreg_otlp **otlp, statreg_registry *registry,
                       const struct statreg_otlp_options *options)
{
    static const struct statreg_otlp_options defaults;

    if (!otlp)
        return statreg_fail(-EFAULT, "the place for the exporter is NULL");
    *otlp = NULL;
    if (!options)
        options = &defaults;
    int cancel_state, error = check(registry, options);
    if (error)
        return error;
    statreg_otlp *made = calloc(1, sizeof *made);
    if (!made)
        return srg_otlp_no_memory();
    made->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (!(error = srg_otlp_settings_read(&made->settings, options)) && !made->settings.is_disabled)
        error = open_exporter(made, registry, options);
    if (made->reporter)
        *otlp = made;
    else
        destroy(made);
    pthread_setcancelstate(cancel_state, NULL);
    return error;
}

int statreg_otlp_flush(statreg_otlp *otlp)
{
    if (!otlp)
        return 0;
    int error = statreg_reporter_flush(otlp->reporter);
    return error ? error : latest_result(otlp);
}

int statreg_otlp_stop(statreg_otlp *otlp)
{
    if (!otlp)
        return 0;
    if (otlp->process != getpid()) {
        /* The snapshots may have been copied in mid-change. */
        otlp->source = (struct srg_otlp_source){.reader = otlp->source.reader};
        statreg_reporter_stop(otlp->reporter);
        destroy(otlp);
        return 0;
    }
    if (pushing == otlp)
        return statreg_fail(-EDEADLK, "an exporter cannot be stopped from its own thread");

    srg_otlp_hurry(&otlp->delivery);
    int error = statreg_reporter_stop(otlp->reporter);
    struct outcome last = otlp->latest;
    if (error)
        note(&last, error);
    destroy(otlp);
    return last.error ? srg_otlp_fail(last.error, "%s", last.reason) : 0;
}
