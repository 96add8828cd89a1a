/* Recording calls and stamping packets. */
#include <string.h>
#include <sys/param.h>

#include "base/error.h"
#include "pipeline/pipeline.h"
#include "registry/drop.h"
#include "trace/recorder.h"

enum {
    OPENS = 1,
    CLOSES = 2,
    RECORDED = 4, /* it began outside a pause */
    ENDED = 8,
};

static bool require(const statreg_pipeline *pipeline, bool condition, const char *reason)
{
    if (!condition) {
        statreg_counter_add(&pipeline->misuses, 1);
        srg_fail(-EINVAL, reason);
    }
    return condition;
}

static bool has_node(const statreg_pipeline *pipeline, size_t node)
{
    return pipeline && require(pipeline, node < pipeline->node_count, "there is no such node");
}

static bool has_stream(const statreg_pipeline *pipeline, size_t stream)
{
    return pipeline &&
           require(pipeline, stream < pipeline->stream_count, "there is no such stream");
}

/* Never 0, and unique among all pipelines' streams. */
static uint64_t stream_tag(const statreg_pipeline *pipeline, size_t stream)
{
    return pipeline->id * STATREG_MAX_PIPELINE_SIZE + stream;
}

static int64_t between(const statreg_pipeline *pipeline, uint64_t start, uint64_t end)
{
    return (int64_t)srg_between(pipeline->registry, start, end);
}

static void trace_arrow(enum statreg_event_type end, const char *stream, uint64_t id, uint64_t time)
{
    srg_record_event((struct statreg_event){
        .type = end, .time_ns = time, .id = id, .name = srg_event_name(stream)});
}

/* The first of `count` consecutive ids, or 0. A thread draws ids from blocks longer than that. */
static uint64_t new_arrow_ids(size_t count)
{
    uint64_t first = srg_new_event_id();

    for (size_t run = 1; first && run < count; run++) {
        uint64_t next = srg_new_event_id();
        if (next != first + run) {
            first = next;
            run = 0;
        }
    }
    return first;
}

/* Starts an arrow for each consumer, which finds its own by its rank. */
static uint64_t start_arrows(const struct srg_pipeline_stream *stream, uint64_t time)
{
    if (!srg_tracing(STATREG_EVENT_FLOW_BEGIN) || stream->consumers == 0)
        return 0;
    uint64_t first = new_arrow_ids(stream->consumers);
    for (size_t i = 0; first && i < stream->consumers; i++)
        trace_arrow(STATREG_EVENT_FLOW_BEGIN, stream->name, first + i, time);
    return first;
}

static statreg_call begin_call(statreg_pipeline *pipeline, size_t node, uint32_t flags)
{
    uint64_t now = statreg_now();

    return (statreg_call){.pipeline_ = pipeline,
                          .start_ = now,
                          .origin_ = now,
                          .node_ = (uint32_t)node,
                          .thread_ = srg_thread_number(),
                          .interval_ = srg_pipeline_interval(pipeline),
                          .flags_ = flags | (srg_pipeline_paused(pipeline) ? 0 : RECORDED)};
}

static void consume(statreg_call *call, const struct srg_input *input, const statreg_stamp *stamp)
{
    const statreg_pipeline *pipeline = call->pipeline_;

    if (!stamp->stream_)
        return;
    if (!input->back_edge)
        call->origin_ = MIN(call->origin_, stamp->origin_);
    if (!(call->flags_ & RECORDED))
        return;
    if (!input->back_edge)
        statreg_histogram_record(&input->latency,
                                 between(pipeline, stamp->produced_, call->start_));
    /* A viewer ties an arrow to the span around it, so its ends keep 1 ns from the edges. */
    if (stamp->arrow_ && stamp->stream_ == stream_tag(pipeline, input->stream) &&
        srg_tracing(STATREG_EVENT_FLOW_END))
        trace_arrow(STATREG_EVENT_FLOW_END, pipeline->streams[input->stream].name,
                    stamp->arrow_ + input->rank, call->start_ + 1);
}

statreg_call statreg_call_begin(statreg_pipeline *pipeline, size_t node,
                                const statreg_stamp *inputs, size_t input_count)
{
    if (!has_node(pipeline, node))
        return (statreg_call){0};
    struct srg_stage *stage = &pipeline->nodes[node];
    if (!require(pipeline, input_count == stage->input_count && (inputs || !input_count),
                 "a call needs one stamp for each of its node's inputs"))
        return (statreg_call){0};

    statreg_call call = begin_call(pipeline, node, 0);
    for (size_t i = 0; i < input_count; i++)
        consume(&call, &stage->inputs[i], &inputs[i]);
    if (call.flags_ & RECORDED) {
        statreg_counter_add(&stage->calls, 1);
        statreg_histogram_record(&stage->input_latency,
                                 between(pipeline, call.origin_, call.start_));
        srg_thread_set_add(&stage->threads, call.interval_, call.thread_);
        srg_unfinished_add(&stage->unfinished, call.interval_, call.thread_, 1);
    }
    return call;
}

statreg_call statreg_call_begin_open(statreg_pipeline *pipeline, size_t node)
{
    return has_node(pipeline, node) ? begin_call(pipeline, node, OPENS) : (statreg_call){0};
}

statreg_call statreg_call_begin_close(statreg_pipeline *pipeline, size_t node)
{
    return has_node(pipeline, node) ? begin_call(pipeline, node, CLOSES) : (statreg_call){0};
}

static void trace_call(const statreg_call *call, const char *node)
{
    /* A call that changed threads need not nest among the spans of either. */
    bool moved = call->thread_ != srg_thread_number();
    enum statreg_event_type type = moved ? STATREG_EVENT_ASYNC_SPAN : STATREG_EVENT_SPAN;
    if (!srg_tracing(type))
        return;

    char name[STATREG_MAX_PIPELINE_NAME + sizeof " (close)"];
    const char *phase = call->flags_ & OPENS ? " (open)" : call->flags_ & CLOSES ? " (close)" : "";
    stpcpy(stpcpy(name, node), phase);
    srg_record_event((struct statreg_event){.type = type,
                                            .time_ns = call->start_,
                                            .duration_ns = call->end_ - call->start_,
                                            .id = moved ? srg_new_event_id() : 0,
                                            .name = srg_event_name(name)});
}

void statreg_call_end(statreg_call *call)
{
    const statreg_pipeline *pipeline = call ? call->pipeline_ : NULL;
    if (!pipeline || !require(pipeline, !(call->flags_ & ENDED), "the call has already ended"))
        return;
    struct srg_stage *node = &pipeline->nodes[call->node_];
    int64_t runtime = between(pipeline, call->start_, statreg_now());

    call->end_ = call->start_ + (uint64_t)runtime;
    call->flags_ |= ENDED;
    if (!(call->flags_ & RECORDED))
        return;
    if (call->flags_ & (OPENS | CLOSES)) {
        statreg_gauge_set(call->flags_ & OPENS ? &node->open_time : &node->close_time, runtime);
    } else {
        if (!require(pipeline,
                     srg_unfinished_add(&node->unfinished, call->interval_, call->thread_, -1),
                     "a copy of the call has already ended"))
            return;
        statreg_histogram_record(&node->runtime, runtime);
        statreg_stddev_record(&node->spread, runtime);
        statreg_histogram_record(&node->output_latency,
                                 between(pipeline, call->origin_, call->end_));
    }
    trace_call(call, node->name);
}

statreg_stamp statreg_call_output(const statreg_call *call, size_t stream)
{
    const statreg_pipeline *pipeline = call ? call->pipeline_ : NULL;
    if (!has_stream(pipeline, stream) ||
        !require(pipeline, pipeline->streams[stream].producer == call->node_,
                 "the stream is not an output of the call's node"))
        return (statreg_stamp){0};

    statreg_stamp stamp = {.produced_ = call->flags_ & ENDED ? call->end_ : statreg_now(),
                           .origin_ = call->origin_,
                           .stream_ = stream_tag(pipeline, stream)};
    if (call->flags_ & RECORDED && call->thread_ == srg_thread_number())
        stamp.arrow_ = start_arrows(&pipeline->streams[stream],
                                    stamp.produced_ - (stamp.produced_ > call->start_));
    return stamp;
}

statreg_stamp statreg_pipeline_feed(statreg_pipeline *pipeline, size_t stream)
{
    if (!has_stream(pipeline, stream) ||
        !require(pipeline, pipeline->streams[stream].producer == SRG_OUTSIDE,
                 "only a stream without a producer can be fed"))
        return (statreg_stamp){0};

    uint64_t now = statreg_now();
    statreg_stamp stamp = {
        .produced_ = now, .origin_ = now, .stream_ = stream_tag(pipeline, stream)};
    if (!srg_pipeline_paused(pipeline)) {
        /* The arrows need a span to leave from. */
        uint64_t length = MIN(now, 2);
        srg_trace_span(pipeline->streams[stream].name, now - length, length);
        stamp.arrow_ = start_arrows(&pipeline->streams[stream], now - length / 2);
    }
    return stamp;
}

static struct srg_history *history_of(const statreg_pipeline *pipeline, size_t stream)
{
    if (!has_stream(pipeline, stream))
        return NULL;
    struct srg_history *history = pipeline->streams[stream].history;
    require(pipeline, history != NULL, "the stream was declared without a history");
    return history;
}

void statreg_stamp_put(statreg_pipeline *pipeline, size_t stream, int64_t timestamp,
                       statreg_stamp stamp)
{
    struct srg_history *history = history_of(pipeline, stream);
    if (history)
        srg_history_put(history, timestamp, stamp);
}

statreg_stamp statreg_stamp_find(statreg_pipeline *pipeline, size_t stream, int64_t timestamp)
{
    const struct srg_history *history = history_of(pipeline, stream);
    statreg_stamp stamp = {0};

    if (history && !srg_history_find(history, timestamp, &stamp))
        statreg_counter_add(&pipeline->streams[stream].misses, 1);
    return stamp;
}
