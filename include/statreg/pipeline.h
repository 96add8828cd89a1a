/*
 * Latency through a graph of nodes joined by streams. A call of a node runs from S to E. Each
 * packet has a time of production P and an origin O, and M is the least of S and the inputs' O.
 *
 *   runtime  E - S      stream latency  S - P      input latency  S - M      output latency  E - M
 *
 * Outputs get P = E and O = M. Empty inputs and back edges count in none of these. The figures are
 * labelled stats named pipeline/..., and the recorder shows calls as spans and packets as arrows.
 *
 * A packet also has a timestamp: a number, in any unit, by which a trace follows it. A call has
 * that of its first input that counts, or else S, and gives it to its outputs.
 */
#ifndef STATREG_PIPELINE_H
#define STATREG_PIPELINE_H

#include <stdio.h>

#include <statreg/snapshot.h>

STATREG_BEGIN_

#define STATREG_MAX_PIPELINE_NAME 128  /* bytes in the name of a pipeline, node or stream */
#define STATREG_MAX_PIPELINE_SIZE 4096 /* nodes; and streams */
#define STATREG_MAX_CONSUMERS 256      /* of one stream */
#define STATREG_MAX_STREAM_HISTORY 65536
#define STATREG_MAX_NODE_THREADS 256 /* a node's count of threads stops here */

struct statreg_stream {
    const char *name;
    const char *producer STATREG_OPTIONAL_; /* a node; NULL if the packets come from outside */
    size_t history STATREG_OPTIONAL_;       /* how many stamps statreg_stamp_put keeps */
    uint64_t reserved[2] STATREG_OPTIONAL_;
};

struct statreg_input {
    const char *stream;
    bool back_edge STATREG_OPTIONAL_; /* every cycle needs one */
    uint64_t reserved[2] STATREG_OPTIONAL_;
};

struct statreg_pipeline_node {
    const char *name;
    const struct statreg_input *inputs STATREG_OPTIONAL_;
    size_t input_count STATREG_OPTIONAL_;
    uint64_t reserved[2] STATREG_OPTIONAL_;
};

/* The calls below take a node or a stream by its index here. */
struct statreg_pipeline_options {
    const struct statreg_pipeline_node *nodes STATREG_OPTIONAL_;
    size_t node_count STATREG_OPTIONAL_;
    const struct statreg_stream *streams STATREG_OPTIONAL_;
    size_t stream_count STATREG_OPTIONAL_;

    /*
     * Fixed-width buckets in ns, as in statreg_options. A width of 0 is a second, and a count of 0
     * or 1 gives the automatic buckets.
     */
    int64_t bucket_width STATREG_OPTIONAL_;
    size_t bucket_count STATREG_OPTIONAL_;

    /* Leaves out the stream, input and output latencies: they have no keys, and cost nothing. */
    bool no_latencies STATREG_OPTIONAL_;

    uint64_t reserved[3] STATREG_OPTIONAL_;
};

typedef struct statreg_pipeline statreg_pipeline;

/*
 * Copies the declaration and creates its keys, so it locks and allocates. It refuses a wrong
 * topology, and statreg_last_error() then names the node or stream at fault.
 */
STATREG_API statreg_pipeline *statreg_pipeline_new(statreg_registry *registry, const char *name,
                                                   const struct statreg_pipeline_options *options);
/*
 * Releases its keys, which locks; while a trace log is open it also publishes. Free a pipeline
 * after its last use, and before its registry.
 */
STATREG_API void statreg_pipeline_free(statreg_pipeline *pipeline);
/* Counts from 1 and is never repeated in a process; 0 for NULL. It is the keys' label `id`. */
STATREG_API uint64_t statreg_pipeline_id(const statreg_pipeline *pipeline);

/* A call that begins during a pause is not recorded, but stamps its outputs. Lock-free. */
STATREG_API void statreg_pipeline_pause(statreg_pipeline *pipeline);
STATREG_API void statreg_pipeline_resume(statreg_pipeline *pipeline);
/*
 * Starts this pipeline's reports afresh, but for open and close times. Readers keep their totals.
 * It locks and allocates as a publish does, and may overlap any call. A failure resets nothing.
 * statreg_restart resets each of its registry's pipelines.
 */
STATREG_API int statreg_pipeline_reset(statreg_pipeline *pipeline);

/* Plain data that travels with a packet. The members are private; zeroed, it is an empty input. */
typedef struct statreg_stamp {
    uint64_t produced_, origin_, arrow_, timestamp_;
} statreg_stamp;

/* Plain data that one thread at a time may use. The members are private. */
typedef struct statreg_call {
    statreg_pipeline *pipeline_;
    uint64_t start_, end_, origin_;
    uint32_t node_, thread_, interval_, flags_;
    uint64_t timestamp_, hold_;
} statreg_call;

/*
 * From here to statreg_stamp_find, any threads may call at once. As with any stat or event, only
 * a first touch can allocate or lock. A NULL pipeline does nothing. An index or a count that does
 * not fit the topology sets the last error, counts in pipeline/misuses, and gives a harmless call
 * or an empty stamp.
 */

/* `inputs` has a stamp for each of the node's inputs, in order. */
STATREG_API statreg_call statreg_call_begin(statreg_pipeline *pipeline, size_t node,
                                            const statreg_stamp *inputs, size_t input_count);
/* These begin a node's setting up and its tearing down. The latest duration of each is kept. */
STATREG_API statreg_call statreg_call_begin_open(statreg_pipeline *pipeline, size_t node);
STATREG_API statreg_call statreg_call_begin_close(statreg_pipeline *pipeline, size_t node);
/* Gives the call, and the outputs that it stamps from now on, another timestamp. */
STATREG_API void statreg_call_set_timestamp(statreg_call *call, int64_t timestamp);
/*
 * A call that is never ended counts as dropped. Ending one again is a misuse, so end only one copy
 * of it: a second may pass for the end of another call.
 */
STATREG_API void statreg_call_end(statreg_call *call);

/* Stamps one packet, for all of the stream's consumers. Before the call's end, P is the present. */
STATREG_API statreg_stamp statreg_call_output(const statreg_call *call, size_t stream);
/* Stamps a packet that enters now, on a stream that has no producer. Its timestamp is the time. */
STATREG_API statreg_stamp statreg_pipeline_feed(statreg_pipeline *pipeline, size_t stream);
/* The same for one whose P and O are `captured_ns`, by statreg_now's clock. */
STATREG_API statreg_stamp statreg_pipeline_feed_at(statreg_pipeline *pipeline, size_t stream,
                                                   uint64_t captured_ns, int64_t timestamp);

/*
 * Instants for the trace, which change no figure: a packet has joined the queue of the node's input
 * of that index, which now holds `length`; and the node has all that it needs for a call.
 */
STATREG_API void statreg_pipeline_queued(statreg_pipeline *pipeline, size_t node, size_t input,
                                         statreg_stamp stamp, size_t length);
STATREG_API void statreg_pipeline_ready(statreg_pipeline *pipeline, size_t node);

/*
 * For packets that cannot carry a stamp: a stream keeps the last `history` that were put. Find
 * searches from the newest. A miss gives an empty stamp and counts in pipeline/misses.
 */
STATREG_API void statreg_stamp_put(statreg_pipeline *pipeline, size_t stream, int64_t timestamp,
                                   statreg_stamp stamp);
STATREG_API statreg_stamp statreg_stamp_find(statreg_pipeline *pipeline, size_t stream,
                                             int64_t timestamp);

/*
 * One node since the last reset. Times are in ns, and a figure that has too few samples is NaN.
 * With `no_latencies`, the latencies have no samples and an empty key.
 */
struct statreg_node_report {
    const char *name;
    uint64_t calls; /* completed + dropped; like `completed`, it never falls between resets */
    uint64_t completed;
    uint64_t dropped; /* begun and not ended, which includes the calls that are running */
    uint64_t threads; /* that began a call */
    double rate;      /* completed calls a second, pauses left out */
    double mean, stddev, p99;
    double share;    /* of all nodes' runtime, from 0 to 1 */
    bool bottleneck; /* it has the most runtime for each of its threads */
    int64_t open_ns, close_ns;
    struct statreg_stat runtime, input_latency, output_latency; /* histograms */
    const struct statreg_stat *stream_latencies;                /* one for each input, in order */
    size_t input_count;
    uint64_t reserved[4];
};

/* Plain data, which outlives its pipeline. Taking one is a publish, and may overlap any call. */
typedef struct statreg_pipeline_report statreg_pipeline_report;

STATREG_API statreg_pipeline_report *statreg_pipeline_report_new(statreg_pipeline *pipeline);
STATREG_API void statreg_pipeline_report_free(statreg_pipeline_report *report);
/* NULL past the last node. */
STATREG_API const struct statreg_node_report *
statreg_pipeline_report_at(const statreg_pipeline_report *report, size_t node);
/* All of the pipeline's stats since its last reset. The report owns it. */
STATREG_API const statreg_snapshot *
statreg_pipeline_report_snapshot(const statreg_pipeline_report *report);
/* Tables for people. It writes and fails as statreg_snapshot_write does. */
STATREG_API int statreg_pipeline_report_write(const statreg_pipeline_report *report, FILE *stream);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/pipeline.h>
#endif

#endif
