/*
 * Pipelines: run times and latencies in a graph of nodes joined by streams of packets.
 *
 * A call is one run of a node. Each packet carries a stamp with two times: when the packet was
 * produced, and its origin, which is when the oldest data behind it entered the pipeline. A call's
 * origin is the earliest of its inputs' origins and its own start, and its outputs inherit that
 * origin. Empty inputs and back edges count in no origin and no latency.
 *
 * The figures are ordinary stats whose names begin with pipeline/. Times are in ns.
 *
 *     runtime         histogram  for a node: from a call's start to its end
 *     spread          stddev     for a node: the same time, with its variance
 *     input_latency   histogram  for a node: from a call's origin to its start
 *     output_latency  histogram  for a node: from a call's origin to its end
 *     stream_latency  histogram  for an input: from a packet's production to the call's start
 *     calls           counter    for a node: calls begun
 *     threads         gauge      for a node: threads that began a call since the reset
 *     open_time       gauge      for a node: how long it last took to open
 *     close_time      gauge      for a node: how long it last took to close
 *     misses          counter    for a stream with a history: lookups that found no stamp
 *     misuses         counter    for the pipeline: wrong indexes or counts, and calls ended twice
 *
 * Their labels are `pipeline`, `id`, `node` and `stream`. If a node takes one stream more than
 * once, each later input also has its index in the label `input`.
 *
 * Any threads may record calls and stamp packets at once. As with any stat or event, only a first
 * use can allocate or lock. With a NULL pipeline those functions do nothing. An index or a count
 * that does not fit the topology sets the last error and counts in pipeline/misuses. The function
 * then returns a harmless call or an empty stamp.
 *
 * While the flight recorder is on, each call is a span named after its node. Each packet is an
 * arrow to each consumer, named after its stream. A packet from outside leaves from a span of 2 ns.
 * A call that ends on another thread is an async span, to which arrows do not attach.
 *
 * Each file of a trace log begins with instants of the category `pipeline` that describe every
 * pipeline. All have the arguments `pipeline` and `id`.
 *
 * - `topology` has `streams`, each with a `name` and any `producer`, and `nodes`, each with a
 *   `name` and `inputs`.
 * - `profile`, for each `node`, has `calls`, `dropped`, `threads`, `open_ns` and `close_ns`. Its
 *   `runtime`, `input_latency`, `output_latency` and `stream_latencies` each have a `count`,
 *   `mean_ns`, `p50_ns`, `p99_ns` and `max_ns`.
 *
 * Those figures run from the pipeline's last reset to the file's last write. A pipeline that has
 * been freed is still described in the file that has its last events. Up to 16 MiB of such
 * descriptions can wait for a log, and any more count in statreg/dropped/declarations.
 */
#ifndef STATREG_PIPELINE_H
#define STATREG_PIPELINE_H

#include <stdio.h>

#include <statreg/snapshot.h>

STATREG_BEGIN_

/* The limits of a pipeline. */
#define STATREG_MAX_PIPELINE_NAME 128  /* bytes in the name of a pipeline, node or stream */
#define STATREG_MAX_PIPELINE_SIZE 4096 /* nodes; streams; and inputs of one node */
#define STATREG_MAX_CONSUMERS 256      /* of one stream */
#define STATREG_MAX_STREAM_HISTORY 65536
#define STATREG_MAX_NODE_THREADS 256 /* a node's count of threads stops here */

/* Declares a stream, which carries packets from one producer to its consumers. */
struct statreg_stream {
    const char *name;
    const char *producer STATREG_OPTIONAL_; /* a node; NULL if the packets come from outside */
    size_t history STATREG_OPTIONAL_;       /* how many stamps statreg_stamp_put keeps */
    uint64_t reserved[2] STATREG_OPTIONAL_;
};

/* Declares one input of a node, by the name of the stream that it takes. */
struct statreg_input {
    const char *stream;
    bool back_edge STATREG_OPTIONAL_; /* it closes a cycle; every cycle needs one */
    uint64_t reserved[2] STATREG_OPTIONAL_;
};

/* Declares a node, which is one stage of a pipeline. */
struct statreg_pipeline_node {
    const char *name;
    const struct statreg_input *inputs STATREG_OPTIONAL_;
    size_t input_count STATREG_OPTIONAL_;
    uint64_t reserved[2] STATREG_OPTIONAL_;
};

/* Declares a pipeline. The functions take a node or a stream by its index in these arrays. */
struct statreg_pipeline_options {
    const struct statreg_pipeline_node *nodes STATREG_OPTIONAL_;
    size_t node_count STATREG_OPTIONAL_;
    const struct statreg_stream *streams STATREG_OPTIONAL_;
    size_t stream_count STATREG_OPTIONAL_;

    /*
     * Fixed-width buckets in ns, as in statreg_options. A count of 0 or 1 gives the automatic
     * buckets. A width of 0 is a second, as in MediaPipe.
     */
    int64_t bucket_width STATREG_OPTIONAL_;
    size_t bucket_count STATREG_OPTIONAL_;

    /*
     * Leaves out the stream, input and output latencies, which take most of a pipeline's memory.
     * They then have no keys, and cost nothing.
     */
    bool no_latencies STATREG_OPTIONAL_;

    uint64_t reserved[3] STATREG_OPTIONAL_;
};

/* A pipeline's topology and stats. It runs nothing: the program keeps its threads and queues. */
typedef struct statreg_pipeline statreg_pipeline;

/*
 * Creates a pipeline and its keys. It copies the declaration, locks and allocates. A topology that
 * is wrong or passes a limit gives NULL and -EINVAL. statreg_last_error() then names the node or
 * stream at fault:
 *
 *     stream "frames" is in a cycle that has no back edge
 */
STATREG_API statreg_pipeline *statreg_pipeline_new(statreg_registry *registry, const char *name,
                                                   const struct statreg_pipeline_options *options);

/*
 * Frees a pipeline and releases its keys. It locks, and while a trace log is open it also
 * publishes. Free a pipeline after its last use, and before its registry.
 */
STATREG_API void statreg_pipeline_free(statreg_pipeline *pipeline);

/*
 * Returns the number that tells a pipeline from others of its name. It is the keys' label `id`. Ids
 * count from 1 and are never repeated in a process. NULL gives 0.
 */
STATREG_API uint64_t statreg_pipeline_id(const statreg_pipeline *pipeline);

/*
 * Pause and resume a pipeline's recording. A call that begins during a pause is not recorded, but
 * its outputs still get their origin. Both functions are lock-free.
 */
STATREG_API void statreg_pipeline_pause(statreg_pipeline *pipeline);
STATREG_API void statreg_pipeline_resume(statreg_pipeline *pipeline);

/*
 * Starts a pipeline's reports afresh, except for its open and close times. The registry's readers
 * keep their totals, and their own resets do not affect the reports. statreg_restart resets each of
 * its registry's pipelines.
 *
 * It locks and allocates as a publish does, and may overlap any call. A failure resets nothing.
 */
STATREG_API int statreg_pipeline_reset(statreg_pipeline *pipeline);

/*
 * The times that travel with a packet. It is plain data, and its members are private. A zeroed
 * stamp is an empty input: one that has no packet for this call.
 */
typedef struct statreg_stamp {
    uint64_t produced_, origin_, arrow_, timestamp_;
} statreg_stamp;

/* One run of a node. It is plain data with private members, for one thread at a time. */
typedef struct statreg_call {
    statreg_pipeline *pipeline_;
    uint64_t start_, end_, origin_;
    uint32_t node_, thread_, interval_, flags_;
    uint64_t timestamp_, hold_;
} statreg_call;

/*
 * Begins a call of a node. `inputs` has a stamp for each of the node's inputs, in order.
 *
 * A call that begins while the recorder is on is an unfinished span in every capture, until it ends
 * or its pipeline is freed. Captures show the latest 256 such calls of each thread, and at most
 * 16,384 in all. Any others appear only when they end.
 */
STATREG_API statreg_call statreg_call_begin(statreg_pipeline *pipeline, size_t node,
                                            const statreg_stamp *inputs, size_t input_count);

/*
 * Begin a node's setting up and its tearing down. End either with statreg_call_end. The pipeline
 * keeps the latest duration of each, apart from the node's runtime.
 */
STATREG_API statreg_call statreg_call_begin_open(statreg_pipeline *pipeline, size_t node);
STATREG_API statreg_call statreg_call_begin_close(statreg_pipeline *pipeline, size_t node);

/*
 * Sets the timestamp of a call, and of the outputs that it stamps afterwards.
 *
 * A timestamp is a number, in any unit, by which a trace follows one packet. It is an argument of
 * the call's span, and changes no figure. By default a call takes the timestamp of its first input
 * that is neither empty nor a back edge. With no such input, it takes its start by statreg_now.
 */
STATREG_API void statreg_call_set_timestamp(statreg_call *call, int64_t timestamp);

/*
 * Ends a call, on any thread. A call that is never ended counts as dropped, and ending one twice is
 * a misuse. End only one copy of a call, since the end of a second copy may be mistaken for the end
 * of another call.
 */
STATREG_API void statreg_call_end(statreg_call *call);

/*
 * Returns the stamp for a packet that a call puts on one of its node's streams. One stamp serves
 * all of the stream's consumers. The packet counts as produced when the call ended, or at present
 * if the call is still running.
 */
STATREG_API statreg_stamp statreg_call_output(const statreg_call *call, size_t stream);

/*
 * Returns the stamp for a packet that enters from outside, on a stream that has no producer. The
 * present time is its time of production, its origin and its timestamp.
 */
STATREG_API statreg_stamp statreg_pipeline_feed(statreg_pipeline *pipeline, size_t stream);

/*
 * Returns the stamp for a packet from outside that has its own capture time and timestamp. The
 * stream must have no producer. Latencies count from `captured_ns`, a time on statreg_now's clock.
 */
STATREG_API statreg_stamp statreg_pipeline_feed_at(statreg_pipeline *pipeline, size_t stream,
                                                   uint64_t captured_ns, int64_t timestamp);

/*
 * Record instants that show in a trace why a node waited. They change no figure.
 *
 * statreg_pipeline_queued says that a packet has joined the queue of the node's input of that
 * index, and that the queue holds `length` packets. Its instant is named "NODE (queued)", and has
 * the arguments `stream`, `length` and `timestamp`. statreg_pipeline_ready says that the node has
 * all that it needs for a call. Its instant is named "NODE (ready)".
 */
STATREG_API void statreg_pipeline_queued(statreg_pipeline *pipeline, size_t node, size_t input,
                                         statreg_stamp stamp, size_t length);
STATREG_API void statreg_pipeline_ready(statreg_pipeline *pipeline, size_t node);

/*
 * Store and look up the stamp of a packet that cannot carry one. The stream keeps the last
 * `history` stamps that were put, and statreg_stamp_find searches them from the newest.
 *
 * A lookup that misses returns an empty stamp, and counts in pipeline/misses. The packets that miss
 * are those that waited longest, so make the history longer than the longest backlog.
 */
STATREG_API void statreg_stamp_put(statreg_pipeline *pipeline, size_t stream, int64_t timestamp,
                                   statreg_stamp stamp);
STATREG_API statreg_stamp statreg_stamp_find(statreg_pipeline *pipeline, size_t stream,
                                             int64_t timestamp);

/*
 * One node's figures since the pipeline's last reset. Times are in ns, and a figure that has too
 * few samples is NaN. With `no_latencies`, the latencies have no samples and an empty key.
 *
 * A call that ends while a report is being taken may be missing until the next report. But `calls`
 * and `completed` never fall between resets, so one report can be subtracted from a later one.
 */
struct statreg_node_report {
    const char *name;
    uint64_t calls; /* completed + dropped */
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

/*
 * A pipeline's figures, arranged by node. It is a copy, so it outlives its pipeline. Reading one
 * never locks or allocates.
 */
typedef struct statreg_pipeline_report statreg_pipeline_report;

/*
 * Take a report of a pipeline, and free it. Taking one is a publish, and may overlap any call. It
 * returns NULL on failure.
 */
STATREG_API statreg_pipeline_report *statreg_pipeline_report_new(statreg_pipeline *pipeline);
STATREG_API void statreg_pipeline_report_free(statreg_pipeline_report *report);

/* Returns the figures of the node with that index, or NULL past the last node. */
STATREG_API const struct statreg_node_report *
statreg_pipeline_report_at(const statreg_pipeline_report *report, size_t node);

/* Returns all of the pipeline's stats since its last reset. The report owns the snapshot. */
STATREG_API const statreg_snapshot *
statreg_pipeline_report_snapshot(const statreg_pipeline_report *report);

/*
 * Writes a report as tables for people. Any misses and misuses follow the tables, and the last line
 * names the bottleneck. It blocks and fails as statreg_snapshot_write does.
 */
STATREG_API int statreg_pipeline_report_write(const statreg_pipeline_report *report, FILE *stream);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/pipeline.h>
#endif

#endif
