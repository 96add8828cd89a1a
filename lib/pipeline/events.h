/* What a pipeline gives the recorder. Each function does nothing while its events are off. */
#ifndef SRG_PIPELINE_EVENTS_H
#define SRG_PIPELINE_EVENTS_H

#include <statreg/clock.h>
#include <statreg/trace.h>

#include "pipeline/pipeline.h"

/* The flags of a call. */
enum {
    SRG_CALL_OPENS = 1,
    SRG_CALL_CLOSES = 2,
    SRG_CALL_RECORDED = 4, /* it began outside a pause */
    SRG_CALL_ENDED = 8,
    SRG_CALL_HAS_TIMESTAMP = 16, /* from an input or the program */
};

/* A stamp's `arrow_` holds its stream's tag, and above that the id of its first arrow or 0. */
enum {
    SRG_STREAM_TAG_BITS = 20,
    SRG_STREAM_TAG_MASK = (1 << SRG_STREAM_TAG_BITS) - 1,
};

/* Never 0. It keeps a stamp that is passed to another stream from ending a stranger's arrow. */
static inline uint64_t srg_stream_tag(const statreg_pipeline *pipeline, size_t stream)
{
    return (pipeline->first_stream + stream) % SRG_STREAM_TAG_MASK + 1;
}

static inline bool srg_stamp_is_empty(const statreg_stamp *stamp)
{
    return !stamp->arrow_;
}

/* It spares a call the functions below while the recorder is off. */
static inline bool srg_call_is_traced(const statreg_call *call)
{
    return statreg_switches_() & (uint64_t)STATREG_ALL_EVENTS * STATREG_TRACING_SPANS_ &&
           call->flags_ & SRG_CALL_RECORDED;
}

/* Starts an arrow for each consumer, which finds its own by its rank. */
void srg_start_arrows(statreg_stamp *stamp, struct srg_pipeline_stream *stream, uint64_t time);
void srg_end_arrow(const statreg_call *call, const struct srg_input *input,
                   const statreg_stamp *stamp);

/* Between these two, every capture shows the call as unfinished. */
void srg_hold_call(statreg_call *call);
void srg_release_call(statreg_call *call);
void srg_trace_call(const statreg_call *call);

/* This starts the stamp's arrows too. */
void srg_trace_feed(statreg_stamp *stamp, struct srg_pipeline_stream *stream, uint64_t now);
void srg_trace_queued(const struct srg_stage *node, size_t input, const statreg_stamp *stamp,
                      size_t length);
void srg_trace_ready(const struct srg_stage *node);

#endif
