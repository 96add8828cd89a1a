/*
 * The flight recorder, which keeps each thread's latest events. While it is on, every scope and
 * STAT_REGION block is also a span: an event with a start and a length, recorded when it ends. A
 * scope that begins or a region that ends during statreg_profile_pause makes no span.
 *
 * Each thread writes a ring of its own, which overwrites its oldest event when it is full. An
 * exiting thread leaves its ring, with its events, to the next thread. Memory therefore follows the
 * peak number of threads. A forked child inherits the recorder's state and a copy of the rings, so
 * its captures begin with the parent's last events.
 *
 * While the recorder is off, the recording calls return at once. While it is on they are lock-free,
 * once the thread has its ring and the name has been seen. Until then they lock and allocate. All
 * calls are thread-safe unless their object says otherwise, and none is async-signal-safe.
 */
#ifndef STATREG_TRACE_H
#define STATREG_TRACE_H

#include <statreg/base.h>
#include <stdio.h>

STATREG_BEGIN_

/* The types of event. Later versions may add types. */
enum statreg_event_type {
    STATREG_EVENT_SPAN,       /* on its thread; such spans nest */
    STATREG_EVENT_ASYNC_SPAN, /* may overlap others; `thread` is where it ended */
    STATREG_EVENT_INSTANT,
    STATREG_EVENT_COUNTER,
    STATREG_EVENT_FLOW_BEGIN,
    STATREG_EVENT_FLOW_END,
    STATREG_EVENT_DEVICE_SPAN, /* timed by another clock; `track` names the device */
    STATREG_EVENT_EXECUTION,   /* of a timeline; `id` is the network or workload that ran */
};

/* The bit of one type of event, and the bits of all types, for statreg_trace_set_types. */
#define STATREG_EVENT_BIT(type) (1U << (type))
#define STATREG_ALL_EVENTS 0xffffU

/* One event of a capture. Later versions may add members at the end. */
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

/* How many events a thread's ring holds by default. */
#define STATREG_DEFAULT_RING_EVENTS ((size_t)1 << 14)

/*
 * Starts the recorder, with every type of event on. `ring_events` is the size of each thread's
 * ring: a power of two up to 2^26. An event takes 48 bytes. The first start fixes the size, and a
 * later start that asks for another gives -EBUSY. 0 keeps the size in use, or else takes
 * STATREG_DEFAULT_RING_EVENTS.
 */
STATREG_API int statreg_trace_start(size_t ring_events);

/* Stops the recorder. The rings keep their events for a capture. */
STATREG_API void statreg_trace_stop(void);

/*
 * Records only the types of event whose STATREG_EVENT_BIT is in `types`. The choice lasts until the
 * next statreg_trace_start. While the recorder is off it does nothing.
 */
STATREG_API void statreg_trace_set_types(unsigned types);

/*
 * How many different names a process can give to events. Names follow the rules for keys. Each is
 * copied once and kept, so put no ids in them. The names of scopes do not count toward the limit.
 * An event whose name is invalid, or is one too many, counts in the global registry's
 * statreg/dropped/events.
 */
#define STATREG_MAX_EVENT_NAMES 65536

/* Records an instant, which a viewer shows as a mark on the calling thread. */
STATREG_API void statreg_trace_instant(const char *name);

/* Records a counter's value, which a viewer shows in a graph for the whole process. */
STATREG_API void statreg_trace_counter(const char *name, double value);

/* Names the calling thread in its later events. It works while the recorder is off, too. */
STATREG_API int statreg_trace_name_thread(const char *name);

/*
 * A named value that a trace shows with a span. The value is `text`, unless that is NULL. Otherwise
 * it is `real`, unless that is 0. Otherwise it is `integer`. Texts are copied for each span and do
 * not count as names, so they may hold ids.
 *
 * An argument takes the room of one event in the ring, and a text takes that much for every 24
 * bytes. When that room is overwritten, it counts as lost events.
 */
struct statreg_argument {
    const char *name;
    const char *text STATREG_OPTIONAL_;
    int64_t integer STATREG_OPTIONAL_;
    double real STATREG_OPTIONAL_;
    uint64_t reserved[1] STATREG_OPTIONAL_; /* unless 0, the argument is dropped and counted */
};

/* How many arguments a span can have. Further ones count in statreg/dropped/events. */
#define STATREG_MAX_ARGUMENTS 8

/* How many bytes of an argument's text are kept. A longer text is cut between two characters. */
#define STATREG_MAX_ARGUMENT_TEXT 96

/*
 * Gives arguments to the span of this thread's innermost scope. They replace any of the same names.
 * The call may lock and allocate when the open scopes are deeper, or have more arguments, than ever
 * before on this thread or fiber.
 */
STATREG_API void statreg_trace_arguments(const struct statreg_argument *arguments, size_t count);

/*
 * Gives the innermost scope's span the arguments `file` and `line`. The file is kept as a name. In
 * code compiled with STATREG_TRACE_SOURCES defined, each STAT_SCOPE makes this call. A binding for
 * another language can make it with its own positions.
 */
STATREG_API void statreg_trace_source(const char *file, int line);

/*
 * A span or a flow that has begun. It is plain data, which needs no freeing and which any thread
 * may end. The members are private. Ending a zeroed token does nothing.
 */
typedef struct statreg_token {
    const char *name_;
    uint64_t id_, start_;
    uint64_t reserved[1];
} statreg_token;

/*
 * Begin and end an async span, which may end on another thread and may overlap other spans.
 * statreg_span_end_with also gives it arguments. No capture has the span until it ends.
 */
STATREG_API statreg_token statreg_span_begin(const char *name);
STATREG_API void statreg_span_end(statreg_token token);
STATREG_API void statreg_span_end_with(statreg_token token,
                                       const struct statreg_argument *arguments, size_t count);

/*
 * Begin and end a flow, which a viewer shows as an arrow. It leads from the span around the first
 * call to the span around the second, on any thread. End a token several times for an arrow to each
 * of several consumers.
 */
STATREG_API statreg_token statreg_flow_begin(const char *name);
STATREG_API void statreg_flow_end(statreg_token token);

/*
 * Another clock, such as a GPU's, whose spans have a track of their own in a trace. Devices of the
 * same name share a track. One thread at a time may use a device.
 */
typedef struct statreg_device statreg_device;

/*
 * Create and free a device. `ticks_per_second` is its clock's nominal rate, which is used until
 * statreg_device_calibrate has been called twice.
 */
STATREG_API statreg_device *statreg_device_new(const char *name, uint64_t ticks_per_second);
STATREG_API void statreg_device_free(statreg_device *device);

/* How many calibration pairs a device keeps. It keeps the latest. */
#define STATREG_DEVICE_PAIRS 256

/*
 * Ties a device's clock to statreg_now. It adds a calibration pair, which says that the device read
 * `ticks` when statreg_now read `now_ns`. Both must be greater than in the pair before. Calibrate
 * often to follow a clock that drifts.
 */
STATREG_API int statreg_device_calibrate(statreg_device *device, uint64_t ticks, uint64_t now_ns);

/*
 * Records a finished span that was timed by a device's clock. The span goes in the caller's ring.
 * Each end is converted by interpolating between the calibration pairs on either side of it, or
 * else by extrapolating from the nearest two.
 *
 * It gives -EAGAIN before the first pair, -EINVAL if the span ends before it starts, and -ERANGE if
 * the span falls outside statreg_now's range. While such spans are not being recorded, it does
 * nothing and gives 0.
 */
STATREG_API int statreg_device_span(statreg_device *device, const char *name, uint64_t start_ticks,
                                    uint64_t end_ticks);

/*
 * A copy of the recorder's events. Each capture remembers its own place in the rings, so captures
 * do not affect one another. One thread at a time may use a capture, and reading it never locks.
 */
typedef struct statreg_capture statreg_capture;

/* Create an empty capture, and free it. statreg_capture_new returns NULL if it is out of memory. */
STATREG_API statreg_capture *statreg_capture_new(void);
STATREG_API void statreg_capture_free(statreg_capture *capture);

/*
 * Fills a capture with the events recorded since its last take. The first take gets all that the
 * rings hold. Each event is either returned whole, once, or counted in statreg_capture_lost. The
 * call takes no lock and never waits for a writer. A failure changes nothing.
 */
STATREG_API int statreg_capture_take(statreg_capture *capture);

/* Returns how many events a capture holds. */
STATREG_API size_t statreg_capture_count(const statreg_capture *capture);

/* Returns how many events and arguments were overwritten between a capture's last two takes. */
STATREG_API uint64_t statreg_capture_lost(const statreg_capture *capture);

/*
 * Returns a capture's event by its index, or NULL past the last. The event is valid until the next
 * take. Each thread's events are in the order in which it recorded them.
 */
STATREG_API const struct statreg_event *statreg_capture_at(const statreg_capture *capture,
                                                           size_t index);

/*
 * Returns a span that had begun and not ended at the take, or NULL past the last. Its duration is
 * its age at the take. These spans are not in statreg_capture_count.
 *
 * They are the open scopes and pipeline calls, however long ago those began. Open tokens and
 * regions are not among them.
 *
 * A scope waits while its fiber is switched out, or while a folded scope or a task runs in its
 * place. It is then among them only if the recorder was on when it began to wait, and a take at
 * that very moment may miss it. A thread can show 256 scopes that have waited or have arguments.
 * Any more appear only while they run, and without arguments until they end.
 */
STATREG_API const struct statreg_event *statreg_capture_unfinished(const statreg_capture *capture,
                                                                   size_t index);

/*
 * Cuts a capture down to a range of time, until the next take. Both ends are times by statreg_now,
 * and belong to the range. A span that reaches into the range is kept whole. The call neither
 * blocks nor allocates.
 */
STATREG_API int statreg_capture_limit(statreg_capture *capture, uint64_t from_ns, uint64_t to_ns);

/*
 * Writes a capture as Chrome Trace Event JSON, for Perfetto and chrome://tracing. It allocates,
 * flushes the stream, and may block on it.
 *
 * - Times are in microseconds with three decimals, from the earliest event. otherData.origin_ns is
 *   that event's time by statreg_now, as a string.
 * - The number of lost events is in otherData.lost_events and in the process's labels. If any were
 *   lost, it is also in a mark at the start.
 * - An unfinished span lasts until the take, and has the argument `unfinished`.
 * - A span that overlaps another on its track without nesting is written as an async span.
 * - Each end of a flow is on an empty slice of the flow's name, inside the span around it. A flow
 *   is left out if the capture lacks one of its ends, or if it runs backwards.
 * - A counter's value is left out if it is NaN or infinite.
 */
STATREG_API int statreg_capture_write(const statreg_capture *capture, FILE *stream);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/trace.h>
#endif

#endif
