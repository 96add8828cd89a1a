/* Recording calls and stamping packets. */
#include <statreg/clock.h>
#include <sys/param.h>

#include "base/error.h"
#include "pipeline/events.h"
#include "registry/drop.h"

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

static int64_t between(const statreg_pipeline *pipeline, uint64_t start, uint64_t end)
{
    return (int64_t)srg_between(pipeline->registry, start, end);
}

static statreg_call begin_call(statreg_pipeline *pipeline, size_t node, uint32_t flags)
{
    uint64_t now = statreg_now();

    return (statreg_call){.pipeline_ = pipeline,
                          .start_ = now,
                          .origin_ = now,
                          .timestamp_ = now,
                          .node_ = (uint32_t)node,
                          .thread_ = srg_thread_number(),
                          .interval_ = srg_pipeline_interval(pipeline),
                          .flags_ =
                              flags | (srg_pipeline_paused(pipeline) ? 0 : SRG_CALL_RECORDED)};
}

static void consume(statreg_call *call, const struct srg_input *input, const statreg_stamp *stamp)
{
    const statreg_pipeline *pipeline = call->pipeline_;

    if (srg_stamp_is_empty(stamp))
        return;
    if (srg_call_is_traced(call))
        srg_end_arrow(call, input, stamp);
    if (input->back_edge)
        return;
    call->origin_ = MIN(call->origin_, stamp->origin_);
    if (!(call->flags_ & SRG_CALL_HAS_TIMESTAMP))
        call->timestamp_ = stamp->timestamp_;
    call->flags_ |= SRG_CALL_HAS_TIMESTAMP;
    if (call->flags_ & SRG_CALL_RECORDED && pipeline->has_latencies)
        statreg_histogram_record(&input->latency,
                                 between(pipeline, stamp->produced_, call->start_));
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
    if (call.flags_ & SRG_CALL_RECORDED) {
        statreg_counter_add(&stage->calls, 1);
        if (pipeline->has_latencies)
            statreg_histogram_record(&stage->input_latency,
                                     between(pipeline, call.origin_, call.start_));
        srg_thread_set_add(&stage->threads, call.interval_, call.thread_);
        srg_unfinished_add(&stage->unfinished, call.interval_, call.thread_, 1);
    }
    if (srg_call_is_traced(&call))
        srg_hold_call(&call);
    return call;
}

static statreg_call begin_phase(statreg_pipeline *pipeline, size_t node, uint32_t phase)
{
    if (!has_node(pipeline, node))
        return (statreg_call){0};
    statreg_call call = begin_call(pipeline, node, phase);
    if (srg_call_is_traced(&call))
        srg_hold_call(&call);
    return call;
}

statreg_call statreg_call_begin_open(statreg_pipeline *pipeline, size_t node)
{
    return begin_phase(pipeline, node, SRG_CALL_OPENS);
}

statreg_call statreg_call_begin_close(statreg_pipeline *pipeline, size_t node)
{
    return begin_phase(pipeline, node, SRG_CALL_CLOSES);
}

void statreg_call_set_timestamp(statreg_call *call, int64_t timestamp)
{
    if (!call || !call->pipeline_)
        return;
    call->timestamp_ = (uint64_t)timestamp;
    call->flags_ |= SRG_CALL_HAS_TIMESTAMP;
    if (call->hold_) {
        srg_release_call(call);
        srg_hold_call(call);
    }
}

void statreg_call_end(statreg_call *call)
{
    const statreg_pipeline *pipeline = call ? call->pipeline_ : NULL;
    if (!pipeline ||
        !require(pipeline, !(call->flags_ & SRG_CALL_ENDED), "the call has already ended"))
        return;
    struct srg_stage *node = &pipeline->nodes[call->node_];
    int64_t runtime = between(pipeline, call->start_, statreg_now());

    call->end_ = call->start_ + (uint64_t)runtime;
    call->flags_ |= SRG_CALL_ENDED;
    if (call->hold_)
        srg_release_call(call);
    if (!(call->flags_ & SRG_CALL_RECORDED))
        return;
    if (call->flags_ & (SRG_CALL_OPENS | SRG_CALL_CLOSES)) {
        statreg_gauge_set(call->flags_ & SRG_CALL_OPENS ? &node->open_time : &node->close_time,
                          runtime);
    } else {
        if (!require(pipeline,
                     srg_unfinished_add(&node->unfinished, call->interval_, call->thread_, -1),
                     "a copy of the call has already ended"))
            return;
        statreg_histogram_record(&node->runtime, runtime);
        statreg_stddev_record(&node->spread, runtime);
        if (pipeline->has_latencies)
            statreg_histogram_record(&node->output_latency,
                                     between(pipeline, call->origin_, call->end_));
    }
    if (srg_call_is_traced(call))
        srg_trace_call(call);
}

statreg_stamp statreg_call_output(const statreg_call *call, size_t stream)
{
    const statreg_pipeline *pipeline = call ? call->pipeline_ : NULL;
    if (!has_stream(pipeline, stream) ||
        !require(pipeline, pipeline->streams[stream].producer == call->node_,
                 "the stream is not an output of the call's node"))
        return (statreg_stamp){0};

    statreg_stamp stamp = {.produced_ = call->flags_ & SRG_CALL_ENDED ? call->end_ : statreg_now(),
                           .origin_ = call->origin_,
                           .arrow_ = srg_stream_tag(pipeline, stream),
                           .timestamp_ = call->timestamp_};
    if (srg_call_is_traced(call) && call->thread_ == srg_thread_number())
        srg_start_arrows(&stamp, &pipeline->streams[stream],
                         stamp.produced_ - (stamp.produced_ > call->start_));
    return stamp;
}

static statreg_stamp feed(statreg_pipeline *pipeline, size_t stream, uint64_t now,
                          uint64_t captured_ns, int64_t timestamp)
{
    if (!has_stream(pipeline, stream) ||
        !require(pipeline, pipeline->streams[stream].producer == SRG_OUTSIDE,
                 "only a stream without a producer can be fed"))
        return (statreg_stamp){0};

    statreg_stamp stamp = {.produced_ = captured_ns,
                           .origin_ = captured_ns,
                           .arrow_ = srg_stream_tag(pipeline, stream),
                           .timestamp_ = (uint64_t)timestamp};
    if (!srg_pipeline_paused(pipeline))
        srg_trace_feed(&stamp, &pipeline->streams[stream], now);
    return stamp;
}

statreg_stamp statreg_pipeline_feed(statreg_pipeline *pipeline, size_t stream)
{
    uint64_t now = pipeline ? statreg_now() : 0;
    return feed(pipeline, stream, now, now, (int64_t)now);
}

statreg_stamp statreg_pipeline_feed_at(statreg_pipeline *pipeline, size_t stream,
                                       uint64_t captured_ns, int64_t timestamp)
{
    return feed(pipeline, stream, pipeline ? statreg_now() : 0, captured_ns, timestamp);
}

void statreg_pipeline_queued(statreg_pipeline *pipeline, size_t node, size_t input,
                             statreg_stamp stamp, size_t length)
{
    if (has_node(pipeline, node) &&
        require(pipeline, input < pipeline->nodes[node].input_count, "there is no such input") &&
        !srg_pipeline_paused(pipeline))
        srg_trace_queued(&pipeline->nodes[node], input, &stamp, length);
}

void statreg_pipeline_ready(statreg_pipeline *pipeline, size_t node)
{
    if (has_node(pipeline, node) && !srg_pipeline_paused(pipeline))
        srg_trace_ready(&pipeline->nodes[node]);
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
