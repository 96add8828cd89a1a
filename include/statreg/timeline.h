/*
 * A timeline: entities, the links between them, and the events in their lives.
 *
 * A NULL timeline is reporting switched off: every call on it returns zero at once. Otherwise a
 * call that returns an id gives 0 on failure. Each call makes all of its records or none, and they
 * wait in the timeline until a commit hands them to the sinks.
 *
 * Every call is thread-safe, but nothing may use a timeline or a graph during its free. Recording
 * is lock-free, and may allocate. It takes a short lock only for a new label or event class, to
 * declare an id, or to name or mark an entity for the trace; only a commit waits for sinks. No call
 * is async-signal-safe. Use an id only on the timeline that gave or declared it.
 */
#ifndef STATREG_TIMELINE_H
#define STATREG_TIMELINE_H

#include <statreg/base.h>
#include <stdio.h>

STATREG_BEGIN_

typedef struct statreg_timeline statreg_timeline;

/*
 * A label's id has the bit below. Those that a timeline gives count from 1 in each process, and
 * skip some while calls overlap; 0 means none.
 */
typedef uint64_t statreg_id;
#define STATREG_TIMELINE_LABEL_BIT (UINT64_C(1) << 63)
/* The id that a program chooses for a `number` below 2^61. No call ever gives such an id. */
#define STATREG_CHOSEN_ID(number) (UINT64_C(1) << 62 | (number))

enum statreg_link_type {
    STATREG_LINK_RETENTION, /* the head keeps the tail */
    STATREG_LINK_EXECUTION, /* the tail happened to the head */
    STATREG_LINK_DATA,      /* data goes from the head to the tail */
    STATREG_LINK_LABEL,     /* the tail is a label on the head */
};

/* Later versions may add types. */
enum statreg_record_type {
    STATREG_RECORD_LABEL,
    STATREG_RECORD_ENTITY,
    STATREG_RECORD_EVENT_CLASS,
    STATREG_RECORD_EVENT,
    STATREG_RECORD_LINK,
};

struct statreg_record_event {
    uint64_t time_ns; /* by statreg_now */
    uint32_t thread;  /* as gettid(2) gives it */
};

struct statreg_record_link {
    statreg_id head, tail, attribute;
};

struct statreg_record {
    enum statreg_record_type type;
    enum statreg_link_type link_type;
    statreg_id id;
    STATREG_EXTENSION_ union {
        const char *text; /* of a label; it lasts as long as the timeline */
        statreg_id name;  /* of an event class: a label */
        struct statreg_record_event event;
        struct statreg_record_link link;
    };
    uint64_t reserved[1];
};

/*
 * A sink gets each record once, in order, and never part of a call's records. `commit` runs on the
 * committing thread with no lock held, and may record. One timeline never overlaps its calls. It
 * must return, not throw or jump out, and its thread is not cancelled meanwhile.
 *
 * It returns 0 or -errno; either way the records are not offered again. Later records refer to
 * them, labels above all, so a sink that means to go on must keep a copy of what it cannot deliver.
 */
struct statreg_timeline_sink {
    int (*commit)(void *context, const struct statreg_record *records,
                  size_t count) STATREG_OPTIONAL_;
    void *context STATREG_OPTIONAL_;
    uint64_t reserved[2] STATREG_OPTIONAL_;
};

#define STATREG_DEFAULT_PENDING_RECORDS ((size_t)1 << 18)
#define STATREG_DEFAULT_TIMELINE_LABELS ((size_t)1 << 20)

struct statreg_timeline_options {
    const struct statreg_timeline_sink *sinks STATREG_OPTIONAL_;
    size_t sink_count STATREG_OPTIONAL_;
    /*
     * Makes executions spans in the flight recorder, as they end. Spans outlive the timeline, so
     * each of its labels then takes one of the process's STATREG_MAX_EVENT_NAMES for good.
     */
    bool trace STATREG_OPTIONAL_;
    /*
     * How many records may wait for a commit: at least 64, or 0 for the default. Past that a call
     * fails with -ENOBUFS, even if the timeline traces. Without sinks nothing waits.
     */
    size_t max_pending STATREG_OPTIONAL_;
    /*
     * How many different labels it keeps until its free: at least 64, or 0 for the default. A call
     * that needs one more fails with -ENOSPC. It keeps as many declared ids besides.
     */
    size_t max_labels STATREG_OPTIONAL_;
    uint64_t reserved[4] STATREG_OPTIONAL_;
};

/* Its first records are the well-known labels and event classes. */
STATREG_API statreg_timeline *statreg_timeline_new(const struct statreg_timeline_options *options);
/*
 * Commits what is left, and frees the timeline whatever that gives. A sink that records during this
 * last commit is refused. NULL gives 0.
 */
STATREG_API int statreg_timeline_free(statreg_timeline *timeline);

/*
 * Hands the waiting records to every sink, and returns the first sink's error if there is one.
 * While another commit runs it gives -EBUSY, and the records wait for the next.
 */
STATREG_API int statreg_timeline_commit(statreg_timeline *timeline);

/* The same in every process and build. No lock, and no record. 0 if `text` is not a valid name. */
STATREG_API statreg_id statreg_timeline_label_id(const char *text);

/* Each label and each event class is recorded once, however often it is asked for. */
STATREG_API statreg_id statreg_timeline_label(statreg_timeline *timeline, const char *text);
STATREG_API statreg_id statreg_timeline_event_class(statreg_timeline *timeline, const char *name);

STATREG_API statreg_id statreg_timeline_entity(statreg_timeline *timeline);
/* `attribute` may be 0. The tail of a label link is a label, and no other head or tail is. */
STATREG_API statreg_id statreg_timeline_link(statreg_timeline *timeline,
                                             enum statreg_link_type type, statreg_id head,
                                             statreg_id tail, statreg_id attribute);
/* An event, now and on this thread, with an execution link that has the class as its attribute. */
STATREG_API statreg_id statreg_timeline_event(statreg_timeline *timeline, statreg_id entity,
                                              const char *event_class);

/* An entity with label links for its name and type. */
STATREG_API statreg_id statreg_timeline_named(statreg_timeline *timeline, const char *name,
                                              const char *type);
/* The same, retained by `parent` as its child. */
STATREG_API statreg_id statreg_timeline_child(statreg_timeline *timeline, statreg_id parent,
                                              const char *name, const char *type);
/* A new id for statreg_timeline_declare. It needs no timeline, is lock-free, and cannot fail. */
STATREG_API statreg_id statreg_timeline_reserve_id(void);
/*
 * As statreg_timeline_child, but the entity takes `id`, which is chosen or reserved. A `parent` of
 * 0 and a NULL `name` or `type` are left out. A timeline refuses an id that it has already with
 * -EEXIST. It locks and allocates.
 */
STATREG_API statreg_id statreg_timeline_declare(statreg_timeline *timeline, statreg_id id,
                                                statreg_id parent, const char *name,
                                                const char *type);
/* A label link, such as "backendId" to "cpu". */
STATREG_API statreg_id statreg_timeline_mark(statreg_timeline *timeline, statreg_id entity,
                                             const char *attribute, const char *text);
/* A retention link with the attribute "connection". */
STATREG_API statreg_id statreg_timeline_connect(statreg_timeline *timeline, statreg_id from,
                                                statreg_id to);

/* Plain data that any thread may end, once. `id` is its entity, or 0 if it did not begin. */
typedef struct statreg_execution {
    statreg_id id;
    uint64_t of_, inference_, start_;
    uint64_t reserved[1];
} statreg_execution;

/* Each makes an entity with a start_of_life event. */
STATREG_API statreg_execution statreg_timeline_begin_inference(statreg_timeline *timeline,
                                                               statreg_id network);
STATREG_API statreg_execution statreg_timeline_begin_workload(statreg_timeline *timeline,
                                                              statreg_id workload,
                                                              statreg_id inference);
/*
 * Records end_of_life. If there is no room for that it fails, but the trace still gets the span. It
 * does nothing for an execution that did not begin.
 */
STATREG_API int statreg_timeline_end(statreg_timeline *timeline, statreg_execution execution);

/* The graph sink keeps records in memory. Free it after its timeline. */
typedef struct statreg_graph statreg_graph;

#define STATREG_DEFAULT_GRAPH_RECORDS ((size_t)1 << 20)

/*
 * A graph keeps whole commits up to `max_records` (0 for the default). From the first that does not
 * fit it refuses all with -ENOSPC, so every id in it resolves.
 */
STATREG_API statreg_graph *statreg_graph_new(size_t max_records);
STATREG_API void statreg_graph_free(statreg_graph *graph);
#ifdef __clang__ /* In C++ the members' defaults draw this warning, but leave the ABI as in C. */
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"
#endif
STATREG_API struct statreg_timeline_sink statreg_graph_sink(statreg_graph *graph);
#ifdef __clang__
#pragma clang diagnostic pop
#endif
/* Writes what has been committed as JSON. It may block on the stream, but holds up no commit. */
STATREG_API int statreg_graph_write(const statreg_graph *graph, FILE *stream);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/timeline.h>
#endif

#endif
