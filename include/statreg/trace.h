/*
 * The flight recorder. While it is on, every scope and STAT_REGION block is also a span, recorded
 * when it ends. Each thread writes a ring of its own, which overwrites its oldest event.
 *
 * While it is off, the recording calls return at once. While it is on they are lock-free, once the
 * thread has its ring and the name has been seen; until then they lock and allocate. All calls are
 * thread-safe unless their object says otherwise, and none is async-signal-safe.
 */
#ifndef STATREG_TRACE_H
#define STATREG_TRACE_H

#include <statreg/base.h>
#include <stdio.h>

STATREG_BEGIN_

/* Later versions may add types. */
enum statreg_event_type {
    STATREG_EVENT_SPAN,       /* on its thread; such spans nest */
    STATREG_EVENT_ASYNC_SPAN, /* carried by a token; `thread` is where it ended */
    STATREG_EVENT_INSTANT,
    STATREG_EVENT_COUNTER,
    STATREG_EVENT_FLOW_BEGIN,
    STATREG_EVENT_FLOW_END,
    STATREG_EVENT_DEVICE_SPAN, /* timed by another clock; `track` names the device */
    STATREG_EVENT_EXECUTION,   /* of a timeline; `id` is the network or workload that ran */
};

#define STATREG_EVENT_BIT(type) (1U << (type))
#define STATREG_ALL_EVENTS 0xffffU

/* Later versions may add members at the end. */
struct statreg_event {
    enum statreg_event_type type;
    uint32_t thread;  /* as gettid(2) gives it */
    uint64_t time_ns; /* by statreg_now; of a span, its start */
    STATREG_EXTENSION_ union {
        uint64_t duration_ns; /* spans */
        double value;         /* counters */
    };
    uint64_t id; /* pairs the ends of a flow, and tells async spans apart */
    /* Both last as long as the process. */
    const char *name;
    const char *track; /* the thread's name at the time, or NULL */
};

#define STATREG_DEFAULT_RING_EVENTS ((size_t)1 << 14)

/*
 * Switches every type of event on. `ring_events` is a power of two up to 2^26; 0 keeps the size in
 * use, or else takes the default. An event takes 48 bytes. The first start fixes the size: asking
 * for another gives -EBUSY.
 */
STATREG_API int statreg_trace_start(size_t ring_events);
/* The rings keep their events for a capture. */
STATREG_API void statreg_trace_stop(void);
/* While the recorder is on, keeps only the types whose STATREG_EVENT_BIT is in `types`. */
STATREG_API void statreg_trace_set_types(unsigned types);

/*
 * Names are copied once and kept. An event whose name is not a valid key, or is one too many,
 * counts in statreg/dropped/events of the global registry.
 */
#define STATREG_MAX_EVENT_NAMES 65536

STATREG_API void statreg_trace_instant(const char *name);
STATREG_API void statreg_trace_counter(const char *name, double value);
/* Names the calling thread in its later events. It works while the recorder is off, too. */
STATREG_API int statreg_trace_name_thread(const char *name);

/* A value that a trace shows with a span: the text unless NULL, else `real` unless 0. */
struct statreg_argument {
    const char *name;
    const char *text;
    int64_t integer;
    double real;
};

/* Further arguments of a span count in statreg/dropped/events. */
#define STATREG_MAX_ARGUMENTS 8
/* A longer text is cut before the character that passes this many bytes. */
#define STATREG_MAX_ARGUMENT_TEXT 96

/*
 * Gives arguments to the span of this thread's innermost scope, replacing any of the same names.
 * Texts are copied, and are not names. It may lock and allocate when more of the thread's open
 * scopes have arguments than ever before.
 */
STATREG_API void statreg_trace_arguments(const struct statreg_argument *arguments, size_t count);
/* The same for the two arguments `file`, which is kept as a name, and `line`. */
STATREG_API void statreg_trace_source(const char *file, int line);

/* Plain data that any thread may end. The members are private; a zeroed token ends nothing. */
typedef struct statreg_token {
    const char *name_;
    uint64_t id_, start_;
    uint64_t reserved[1];
} statreg_token;

/* A span that may end on another thread, and overlap others. */
STATREG_API statreg_token statreg_span_begin(const char *name);
STATREG_API void statreg_span_end(statreg_token token);
STATREG_API void statreg_span_end_with(statreg_token token,
                                       const struct statreg_argument *arguments, size_t count);

/* An arrow from the span around the first call to the span around the second. */
STATREG_API statreg_token statreg_flow_begin(const char *name);
STATREG_API void statreg_flow_end(statreg_token token);

/* Another clock, such as a GPU's, with a track of its own. One thread at a time may use it. */
typedef struct statreg_device statreg_device;

/* The nominal rate serves until there are two calibration pairs. */
STATREG_API statreg_device *statreg_device_new(const char *name, uint64_t ticks_per_second);
STATREG_API void statreg_device_free(statreg_device *device);

#define STATREG_DEVICE_PAIRS 256

/*
 * Says that the device's clock read `ticks` when statreg_now read `now_ns`. Both must be greater
 * than in the pair before. The device keeps the latest STATREG_DEVICE_PAIRS pairs.
 */
STATREG_API int statreg_device_calibrate(statreg_device *device, uint64_t ticks, uint64_t now_ns);

/*
 * Records a finished span in the caller's ring. Each end is placed on the line through the pairs
 * on either side of it, or else the nearest two. Gives -EAGAIN before the first pair, -EINVAL if
 * the span ends before it starts, and -ERANGE if it falls outside statreg_now's range. While such
 * spans are not being recorded, it does nothing and gives 0.
 */
STATREG_API int statreg_device_span(statreg_device *device, const char *name, uint64_t start_ticks,
                                    uint64_t end_ticks);

/* Each capture has its own place in the rings. One thread at a time may use it. */
typedef struct statreg_capture statreg_capture;

STATREG_API statreg_capture *statreg_capture_new(void);
STATREG_API void statreg_capture_free(statreg_capture *capture);

/*
 * Replaces the capture's events with those recorded since it last took any. It takes no lock and
 * never waits for a writer. A failure changes nothing.
 */
STATREG_API int statreg_capture_take(statreg_capture *capture);

STATREG_API size_t statreg_capture_count(const statreg_capture *capture);
/* The events that were overwritten between the last two takes, and their arguments. */
STATREG_API uint64_t statreg_capture_lost(const statreg_capture *capture);
/* A thread's events are in the order recorded. NULL past the last; valid until the next take. */
STATREG_API const struct statreg_event *statreg_capture_at(const statreg_capture *capture,
                                                           size_t index);

/*
 * As statreg_capture_at, for the scopes and pipeline calls that had begun and not ended at the
 * take. Each one's duration is its age then. They are not in statreg_capture_count.
 */
STATREG_API const struct statreg_event *statreg_capture_unfinished(const statreg_capture *capture,
                                                                   size_t index);

/*
 * Until the next take, leaves out what lies wholly outside the range, whose ends are times by
 * statreg_now and belong to it. It neither blocks nor allocates.
 */
STATREG_API int statreg_capture_limit(statreg_capture *capture, uint64_t from_ns, uint64_t to_ns);

/*
 * Writes the capture as Chrome Trace Event JSON, and flushes the stream. It allocates, and may
 * block on the stream.
 */
STATREG_API int statreg_capture_write(const statreg_capture *capture, FILE *stream);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/trace.h>
#endif

#endif
