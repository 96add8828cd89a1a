#include "pipeline/events.h"

#include <string.h>
#include <sys/param.h>

#include "trace/hold.h"
#include "trace/recorder.h"

static const char *remember_name(const char **event_name, const char *name)
{
    /* Acquire: pairs with the store, so that the text comes with its address. */
    const char *lasting = __atomic_load_n(event_name, __ATOMIC_ACQUIRE);

    if (!lasting && (lasting = srg_event_name(name)))
        __atomic_store_n(event_name, lasting, __ATOMIC_RELEASE);
    return lasting;
}

static const char *name_of_stream(struct srg_pipeline_stream *stream)
{
    return remember_name(&stream->event_name, stream->name);
}

static void trace_arrow(enum statreg_event_type end, struct srg_pipeline_stream *stream,
                        uint64_t id, uint64_t time)
{
    srg_record_event((struct statreg_event){
        .type = end, .time_ns = time, .id = id, .name = name_of_stream(stream)});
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

void srg_start_arrows(statreg_stamp *stamp, struct srg_pipeline_stream *stream, uint64_t time)
{
    if (!srg_tracing(STATREG_EVENT_FLOW_BEGIN) || stream->consumers == 0)
        return;
    /* Both ends use the 44 bits that fit, which repeat only after the rings have long moved on. */
    stamp->arrow_ |= new_arrow_ids(stream->consumers) << SRG_STREAM_TAG_BITS;
    uint64_t first = stamp->arrow_ >> SRG_STREAM_TAG_BITS;
    for (size_t i = 0; first && i < stream->consumers; i++)
        trace_arrow(STATREG_EVENT_FLOW_BEGIN, stream, first + i, time);
}

void srg_end_arrow(const statreg_call *call, const struct srg_input *input,
                   const statreg_stamp *stamp)
{
    uint64_t first = stamp->arrow_ >> SRG_STREAM_TAG_BITS;

    /* A viewer ties an arrow to the span around it, so its ends keep 1 ns from the edges. */
    if (first && srg_tracing(STATREG_EVENT_FLOW_END) &&
        (stamp->arrow_ & SRG_STREAM_TAG_MASK) == srg_stream_tag(call->pipeline_, input->stream))
        trace_arrow(STATREG_EVENT_FLOW_END, &call->pipeline_->streams[input->stream],
                    first + input->rank, call->start_ + 1);
}

static struct statreg_event node_event(enum statreg_event_type type, uint64_t time,
                                       const struct srg_stage *node, const char *suffix)
{
    char name[STATREG_MAX_PIPELINE_NAME + sizeof " (queued)"];

    stpcpy(stpcpy(name, node->name), suffix);
    return (struct statreg_event){.type = type, .time_ns = time, .name = srg_event_name(name)};
}

static struct statreg_argument timestamp_argument(uint64_t timestamp)
{
    return (struct statreg_argument){.name = "timestamp", .integer = (int64_t)timestamp};
}

static struct statreg_event span_of_call(const statreg_call *call, enum statreg_event_type type)
{
    struct srg_stage *node = &call->pipeline_->nodes[call->node_];

    if (call->flags_ & (SRG_CALL_OPENS | SRG_CALL_CLOSES))
        return node_event(type, call->start_, node,
                          call->flags_ & SRG_CALL_OPENS ? " (open)" : " (close)");
    return (struct statreg_event){.type = type,
                                  .time_ns = call->start_,
                                  .name = remember_name(&node->event_name, node->name)};
}

/* Opening and closing handle no packet, unless the program says so. */
static bool shows_timestamp(const statreg_call *call)
{
    return call->flags_ & SRG_CALL_HAS_TIMESTAMP ||
           !(call->flags_ & (SRG_CALL_OPENS | SRG_CALL_CLOSES));
}

/* A call that changed threads need not nest among the spans of either. */
static enum statreg_event_type type_of_call(const statreg_call *call)
{
    return call->thread_ == srg_thread_number() ? STATREG_EVENT_SPAN : STATREG_EVENT_ASYNC_SPAN;
}

void srg_hold_call(statreg_call *call)
{
    enum statreg_event_type type = type_of_call(call);
    if (!srg_tracing(type))
        return;

    const struct statreg_argument timestamp = timestamp_argument(call->timestamp_);
    call->hold_ =
        srg_hold_span(call->pipeline_, span_of_call(call, type), &timestamp, shows_timestamp(call));
}

void srg_release_call(statreg_call *call)
{
    srg_release_span(call->hold_);
    call->hold_ = 0;
}

void srg_trace_call(const statreg_call *call)
{
    enum statreg_event_type type = type_of_call(call);
    if (!srg_tracing(type))
        return;

    const struct statreg_argument timestamp = timestamp_argument(call->timestamp_);
    struct statreg_event span = span_of_call(call, type);
    span.duration_ns = call->end_ - call->start_;
    span.id = type == STATREG_EVENT_ASYNC_SPAN ? srg_new_event_id() : 0;
    srg_record_with(span, &timestamp, shows_timestamp(call));
}

void srg_trace_feed(statreg_stamp *stamp, struct srg_pipeline_stream *stream, uint64_t now)
{
    /* The arrows need a span to leave from. */
    uint64_t length = MIN(now, 2);

    if (srg_tracing(STATREG_EVENT_SPAN)) {
        const struct statreg_argument timestamp = timestamp_argument(stamp->timestamp_);
        srg_record_with((struct statreg_event){.type = STATREG_EVENT_SPAN,
                                               .time_ns = now - length,
                                               .duration_ns = length,
                                               .name = name_of_stream(stream)},
                        &timestamp, 1);
    }
    srg_start_arrows(stamp, stream, now - length / 2);
}

void srg_trace_queued(const struct srg_stage *node, size_t input, const statreg_stamp *stamp,
                      size_t length)
{
    if (!srg_tracing(STATREG_EVENT_INSTANT))
        return;

    const struct statreg_argument arguments[] = {
        {.name = "stream", .text = node->pipeline->streams[node->inputs[input].stream].name},
        {.name = "length", .integer = (int64_t)length},
        timestamp_argument(stamp->timestamp_),
    };
    srg_record_with(node_event(STATREG_EVENT_INSTANT, statreg_now(), node, " (queued)"), arguments,
                    srg_stamp_is_empty(stamp) ? 2 : 3);
}

void srg_trace_ready(const struct srg_stage *node)
{
    if (srg_tracing(STATREG_EVENT_INSTANT))
        srg_record_event(node_event(STATREG_EVENT_INSTANT, statreg_now(), node, " (ready)"));
}
