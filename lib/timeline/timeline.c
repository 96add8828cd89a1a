/* A timeline's life and its commits. */
#include "timeline/timeline.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/error.h"
#include "base/reserved.h"
#include "base/text.h"
#include "os/fork.h"
#include "timeline/lock.h"

enum {
    LEAST_PENDING = 64,
    LEAST_LABELS = 64,
    MOST_SINKS = 64,
};

static int check_timeline_options(const struct statreg_timeline_options *options)
{
    if (!options || (options->sink_count && !options->sinks))
        return srg_fail(-EFAULT, "the timeline's options or sinks are NULL");
    if (SRG_HAS_RESERVED(options))
        return srg_unknown_option();
    if (options->max_pending && options->max_pending < LEAST_PENDING)
        return srg_fail(-EINVAL, "max_pending must be at least 64");
    if (options->max_labels && options->max_labels < LEAST_LABELS)
        return srg_fail(-EINVAL, "max_labels must be at least 64");
    if (options->sink_count > MOST_SINKS)
        return srg_fail(-EINVAL, "a timeline takes at most 64 sinks");
    for (size_t i = 0; i < options->sink_count; i++) {
        if (SRG_HAS_RESERVED(&options->sinks[i]))
            return srg_unknown_option();
        if (!options->sinks[i].commit)
            return srg_fail(-EFAULT, "a sink has no commit function");
    }
    return 0;
}

static bool declare_well_known(statreg_timeline *timeline)
{
    static const char *const labels[] = {
        "name",  "type",     "index",   "backendId",  "child",     "execution_of",      "processId",
        "layer", "workload", "network", "connection", "inference", "workload_execution"};
    for (size_t i = 0; i < sizeof labels / sizeof *labels; i++)
        if (!statreg_timeline_label(timeline, labels[i]))
            return false;
    struct srg_well_known *known = &timeline->known;
    *known = (struct srg_well_known){
        .name = srg_label_id("name"),
        .type = srg_label_id("type"),
        .child = srg_label_id("child"),
        .execution_of = srg_label_id("execution_of"),
        .connection = srg_label_id("connection"),
        .inference = srg_label_id("inference"),
        .workload_execution = srg_label_id("workload_execution"),
    };
    return (known->start_of_life = statreg_timeline_event_class(timeline, "start_of_life")) &&
           (known->end_of_life = statreg_timeline_event_class(timeline, "end_of_life"));
}

/* If it fails, a commit goes to the sinks in several parts. */
static bool grow_outgoing(statreg_timeline *timeline, size_t count)
{
    struct srg_records *outgoing = &timeline->outgoing;
    return srg_grow(&outgoing->items, &outgoing->room, count + SRG_CALL_RECORDS,
                    sizeof *outgoing->items);
}

static void destroy_timeline(statreg_timeline *timeline)
{
    srg_index_free(&timeline->labels);
    srg_index_free(&timeline->declared_ids);
    srg_queues_free(&timeline->queues);
    free(timeline->outgoing.items);
    free(timeline);
}

statreg_timeline *statreg_timeline_new(const struct statreg_timeline_options *options)
{
    if (check_timeline_options(options) != 0)
        return NULL;
    statreg_timeline *timeline =
        calloc(1, sizeof *timeline + options->sink_count * sizeof *options->sinks);
    if (!timeline) {
        srg_no_memory();
        return NULL;
    }
    timeline->trace = options->trace;
    size_t max_pending =
        options->max_pending ? options->max_pending : STATREG_DEFAULT_PENDING_RECORDS;
    timeline->max_labels =
        options->max_labels ? options->max_labels : STATREG_DEFAULT_TIMELINE_LABELS;
    timeline->next_sink = timeline->sink_count = options->sink_count;
    for (size_t i = 0; i < options->sink_count; i++)
        timeline->sinks[i] = options->sinks[i];
    if (!srg_queues_init(&timeline->queues, max_pending, options->sink_count) ||
        (options->sink_count && !grow_outgoing(timeline, LEAST_PENDING)))
        srg_no_memory();
    else if (declare_well_known(timeline))
        return timeline;
    destroy_timeline(timeline);
    return NULL;
}

int statreg_timeline_free(statreg_timeline *timeline)
{
    if (!timeline)
        return 0;
    timeline->closing = timeline->sink_count;
    int error = statreg_timeline_commit(timeline);
    destroy_timeline(timeline);
    return error;
}

/* Called with the lock, which it lets go around each sink. */
static int offer_outgoing(statreg_timeline *timeline)
{
    int first_error = 0;
    while (timeline->outgoing.count && timeline->next_sink < timeline->sink_count) {
        const struct statreg_timeline_sink *sink = &timeline->sinks[timeline->next_sink++];
        srg_unlock_timelines();
        int error = sink->commit(sink->context, timeline->outgoing.items, timeline->outgoing.count);
        srg_lock_timelines();
        if (!first_error)
            first_error = error > 0 ? -EIO : error;
    }
    timeline->outgoing.count = 0;
    return first_error;
}

int statreg_timeline_commit(statreg_timeline *timeline)
{
    if (!timeline)
        return 0;
    uint64_t committer = srg_fork_depth() + 1;
    srg_lock_timelines();
    if (timeline->committer == committer) {
        srg_unlock_timelines();
        return srg_fail(-EBUSY, "another commit of the timeline is running");
    }
    timeline->committer = committer;
    /* A thread cancelled in a sink would stay the committer for good. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    /* Empty, unless a fork left another thread's commit unfinished. */
    int error = offer_outgoing(timeline);

    size_t waiting = srg_queues_cut(&timeline->queues);
    if (waiting)
        grow_outgoing(timeline, waiting);
    while (srg_queues_take(&timeline->queues, &timeline->outgoing)) {
        timeline->next_sink = 0;
        int refusal = offer_outgoing(timeline);
        error = error ? error : refusal;
    }
    timeline->committer = 0;
    srg_unlock_timelines();
    pthread_setcancelstate(cancel_state, NULL);
    return error ? srg_fail(error, "a sink did not take the timeline's records") : 0;
}

statreg_id statreg_timeline_label_id(const char *text)
{
    return srg_check_text(text) == 0 ? srg_label_id(text) : 0;
}
