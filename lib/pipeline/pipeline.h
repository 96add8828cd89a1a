/* A pipeline's parts. Its topology and handles never change. */
#ifndef SRG_PIPELINE_PIPELINE_H
#define SRG_PIPELINE_PIPELINE_H

#include <ck_queue.h>
#include <statreg/handle.h>
#include <statreg/pipeline.h>
#include <statreg/reader.h>
#include <statreg/watch.h>

#include "pipeline/history.h"
#include "pipeline/threads.h"

#define SRG_OUTSIDE SIZE_MAX

struct srg_pipeline_stream {
    char name[STATREG_MAX_PIPELINE_NAME + 1];
    const char *event_name; /* the recorder's copy of the name, once it has one */
    size_t producer;        /* a node, or SRG_OUTSIDE */
    size_t consumers, last_consumer;
    struct srg_history *history; /* NULL if it keeps none */
    statreg_counter misses;
};

struct srg_input {
    size_t stream;
    size_t rank; /* among the stream's consumers */
    bool back_edge;
    bool is_repeat; /* an earlier input of its node has the same stream */
    statreg_histogram latency;
};

struct srg_stage {
    char name[STATREG_MAX_PIPELINE_NAME + 1];
    const char *event_name; /* as a stream's */
    const statreg_pipeline *pipeline;
    struct srg_input *inputs;
    size_t input_count;
    statreg_counter calls;
    statreg_histogram runtime, input_latency, output_latency;
    statreg_stddev spread;
    statreg_gauge open_time, close_time;
    statreg_watch *thread_gauge;
    struct srg_thread_set threads;
    struct srg_unfinished unfinished;
    uint64_t most_calls; /* in any summary of this interval; under the publish lock */
};

struct statreg_pipeline {
    char name[STATREG_MAX_PIPELINE_NAME + 1];
    uint64_t id;
    uint64_t first_stream; /* how many streams the process declared before its own */
    bool has_latencies;
    statreg_registry *registry;
    statreg_reader *reader; /* of this pipeline's keys: a reset is this reader's */
    struct srg_stage *nodes;
    struct srg_pipeline_stream *streams;
    size_t node_count, stream_count;
    statreg_counter misuses;
    uint32_t interval; /* 1, and one more for each reset or restart */
    /* Bit 0 marks a pause. Above it is the time run so far if paused, else the clock less that. */
    uint64_t stopwatch;

    bool is_listed;
    CK_LIST_ENTRY(statreg_pipeline) link; /* see logbook.h */
};

static inline bool srg_pipeline_paused(const statreg_pipeline *pipeline)
{
    return __atomic_load_n(&pipeline->stopwatch, __ATOMIC_RELAXED) & 1;
}

static inline uint32_t srg_pipeline_interval(const statreg_pipeline *pipeline)
{
    return __atomic_load_n(&pipeline->interval, __ATOMIC_RELAXED);
}

/* The time since the last reset, less pauses. */
uint64_t srg_pipeline_active_ns(const statreg_pipeline *pipeline);

/* Checks the topology and copies it. After a failure the pipeline can still be freed. */
int srg_pipeline_connect(statreg_pipeline *pipeline, const char *name,
                         const struct statreg_pipeline_options *options);

#endif
