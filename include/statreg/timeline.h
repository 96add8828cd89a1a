/*
 * Timelines: what a program is made of, and when each part ran. A timeline makes records of
 * entities, of the links between them, and of the events in their lives. The records wait in the
 * timeline until a commit hands them to its sinks.
 *
 * A NULL timeline is reporting switched off: every call on it returns zero at once. Otherwise each
 * call makes all of its records or none. A call that returns an id gives 0 on failure, and
 * statreg_last_error() says why. Use an id only on the timeline that gave or declared it.
 *
 * Every call is thread-safe, but nothing may use a timeline or a graph while it is being freed. No
 * call is async-signal-safe. Recording is lock-free, since each thread has its own queue, and may
 * allocate. It takes a short lock only for a new label or event class, to declare an id, or to name
 * or mark an entity for the trace. Only a commit waits for sinks.
 *
 * A forked child keeps the timeline and its waiting records, and both processes count ids on from
 * the same number. If another thread was committing during the fork, the child's next commit offers
 * those records to the sinks that had not yet been called.
 */
#ifndef STATREG_TIMELINE_H
#define STATREG_TIMELINE_H

#include <statreg/base.h>
#include <stdio.h>

STATREG_BEGIN_

/* A recorder of entities, links and events. */
typedef struct statreg_timeline statreg_timeline;

/*
 * The id of a record. 0 means none. A label's id is a hash of its text, with
 * STATREG_TIMELINE_LABEL_BIT set. The other ids that a timeline gives count from 1 in each process,
 * and skip some numbers while calls overlap.
 */
typedef uint64_t statreg_id;
#define STATREG_TIMELINE_LABEL_BIT (UINT64_C(1) << 63)

/*
 * Makes an id of the program's own choice, for statreg_timeline_declare. `number` must be below
 * 2^61. The library never picks such an id itself.
 */
#define STATREG_CHOSEN_ID(number) (UINT64_C(1) << 62 | (number))

/* The types of link. A link leads from its head to its tail. */
enum statreg_link_type {
    STATREG_LINK_RETENTION, /* the head keeps the tail */
    STATREG_LINK_EXECUTION, /* the tail happened to the head */
    STATREG_LINK_DATA,      /* data goes from the head to the tail */
    STATREG_LINK_LABEL,     /* the tail is a label on the head */
};

/* The types of record. Later versions may add types. */
enum statreg_record_type {
    STATREG_RECORD_LABEL,
    STATREG_RECORD_ENTITY,
    STATREG_RECORD_EVENT_CLASS,
    STATREG_RECORD_EVENT,
    STATREG_RECORD_LINK,
};

/* When an event happened, and on which thread. */
struct statreg_record_event {
    uint64_t time_ns; /* by statreg_now */
    uint32_t thread;  /* as gettid(2) gives it */
};

/* The two records that a link joins. Its attribute says what the link means, and may be 0. */
struct statreg_record_link {
    statreg_id head, tail, attribute;
};

/* One record, as a sink gets it. An entity has only its id, and links say the rest. */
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
 * A receiver of a timeline's records. It gets each record once, in order, and never just a part of
 * one call's records.
 *
 * `commit` runs on the committing thread with no lock held, and may record. One timeline never
 * calls it from two threads at once. It must return, not throw or jump out, and its thread is not
 * cancelled meanwhile.
 *
 * It returns 0 or -errno. Either way, the records are not offered again. Later records refer to
 * them, labels above all, so a sink that means to go on must keep a copy of what it cannot deliver.
 */
struct statreg_timeline_sink {
    int (*commit)(void *context, const struct statreg_record *records,
                  size_t count) STATREG_OPTIONAL_;
    void *context STATREG_OPTIONAL_;
    uint64_t reserved[2] STATREG_OPTIONAL_;
};

/* The defaults of a timeline's `max_pending` and `max_labels`. */
#define STATREG_DEFAULT_PENDING_RECORDS ((size_t)1 << 18)
#define STATREG_DEFAULT_TIMELINE_LABELS ((size_t)1 << 20)

/* Where a timeline's records go, and how many it may hold. It can have up to 64 sinks. */
struct statreg_timeline_options {
    const struct statreg_timeline_sink *sinks STATREG_OPTIONAL_;
    size_t sink_count STATREG_OPTIONAL_;
    /*
     * Makes each execution a span in the flight recorder: see statreg_timeline_end. Spans outlive
     * the timeline, so each of its labels then takes one of the process's STATREG_MAX_EVENT_NAMES
     * for good.
     */
    bool trace STATREG_OPTIONAL_;
    /*
     * How many records may wait for a commit: at least 64, or 0 for the default. Past that, a call
     * fails with -ENOBUFS and counts in statreg/dropped/timeline_calls, even if the timeline
     * traces. Without sinks nothing waits. A record takes 48 bytes. A thread's queue keeps the size
     * that it once needed, and passes to another thread when that one exits.
     */
    size_t max_pending STATREG_OPTIONAL_;
    /*
     * How many different labels it keeps until it is freed: at least 64, or 0 for the default. A
     * call that needs one more fails with -ENOSPC. It can keep as many declared ids besides.
     */
    size_t max_labels STATREG_OPTIONAL_;
    uint64_t reserved[4] STATREG_OPTIONAL_;
};

/*
 * Creates a timeline, or returns NULL. Its first records are the labels name, type, index,
 * backendId, child, execution_of, processId, layer, workload, network, connection, inference and
 * workload_execution, and the event classes start_of_life and end_of_life.
 */
STATREG_API statreg_timeline *statreg_timeline_new(const struct statreg_timeline_options *options);

/*
 * Commits what is left and frees a timeline. It returns the commit's result, and frees the timeline
 * even after an error. A sink that records during this last commit is refused. NULL gives 0.
 */
STATREG_API int statreg_timeline_free(statreg_timeline *timeline);

/*
 * Hands the waiting records to every sink. One sink's error does not keep them from the others, and
 * the first error is returned. While another commit runs it gives -EBUSY, and the records wait for
 * the next.
 *
 * Records come in the order of the ids that the timeline counts. A record follows those that it
 * refers to and its own thread's earlier ones. A mark follows every call that finished before it.
 * Other calls come in the order in which they were made, except that for 0.1 ms after two calls
 * overlap, those of different threads may change places.
 */
STATREG_API int statreg_timeline_commit(statreg_timeline *timeline);

/*
 * Returns the id that a label with this text has in every process and build. It takes no lock and
 * makes no record. It returns 0 if `text` is not a valid name.
 */
STATREG_API statreg_id statreg_timeline_label_id(const char *text);

/*
 * Record a label, which is a text, or an event class, which names a kind of event. The text must be
 * UTF-8 and not empty. Each is recorded once, however often it is asked for.
 */
STATREG_API statreg_id statreg_timeline_label(statreg_timeline *timeline, const char *text);
STATREG_API statreg_id statreg_timeline_event_class(statreg_timeline *timeline, const char *name);

/* Records an entity that has no name, type or links yet. */
STATREG_API statreg_id statreg_timeline_entity(statreg_timeline *timeline);

/*
 * Records a link from `head` to `tail`. `attribute` may be 0. The tail of a label link must be a
 * label, and no other head or tail may be one.
 */
STATREG_API statreg_id statreg_timeline_link(statreg_timeline *timeline,
                                             enum statreg_link_type type, statreg_id head,
                                             statreg_id tail, statreg_id attribute);

/*
 * Records that something happens to an entity, at present and on this thread. It makes an event,
 * and an execution link from the entity with the class as its attribute. A timeline that traces
 * also records an instant.
 */
STATREG_API statreg_id statreg_timeline_event(statreg_timeline *timeline, statreg_id entity,
                                              const char *event_class);

/*
 * Record an entity with a name and a type. Those are label links with the attributes "name" and
 * "type". statreg_timeline_child adds a retention link from `parent`, with the attribute "child".
 */
STATREG_API statreg_id statreg_timeline_named(statreg_timeline *timeline, const char *name,
                                              const char *type);
STATREG_API statreg_id statreg_timeline_child(statreg_timeline *timeline, statreg_id parent,
                                              const char *name, const char *type);

/*
 * Returns a new id for statreg_timeline_declare. It needs no timeline, is lock-free, and cannot
 * fail.
 */
STATREG_API statreg_id statreg_timeline_reserve_id(void);

/*
 * Records an entity with an id that the program has chosen or reserved. The id comes from
 * STATREG_CHOSEN_ID or statreg_timeline_reserve_id, and other calls accept it afterwards. The
 * records are those of statreg_timeline_child, but a `parent` of 0 and a NULL `name` or `type` are
 * left out. It locks and allocates.
 *
 * A timeline refuses an id that it already has, with -EEXIST. If two timelines declare the same id,
 * the trace takes them for one entity.
 */
STATREG_API statreg_id statreg_timeline_declare(statreg_timeline *timeline, statreg_id id,
                                                statreg_id parent, const char *name,
                                                const char *type);

/* Marks an entity with a text, such as "cpu" for the attribute "backendId". It is a label link. */
STATREG_API statreg_id statreg_timeline_mark(statreg_timeline *timeline, statreg_id entity,
                                             const char *attribute, const char *text);

/* Connects two entities, by a retention link with the attribute "connection". */
STATREG_API statreg_id statreg_timeline_connect(statreg_timeline *timeline, statreg_id from,
                                                statreg_id to);

/*
 * One run of a network or a workload. It is plain data that any thread may end, once. `id` is its
 * entity, or 0 if it failed to begin.
 */
typedef struct statreg_execution {
    statreg_id id;
    uint64_t of_, inference_, start_;
    uint64_t reserved[1];
} statreg_execution;

/*
 * Begin an inference, which is one run of a network, or a workload's run within one. Each makes an
 * entity with a start_of_life event, and a retention link "execution_of" from the network or the
 * workload to that entity.
 *
 * An inference has the type "inference". A workload's run has the type "workload_execution", and is
 * also a "child" of the inference. With their ends, they make 7 and 8 records.
 */
STATREG_API statreg_execution statreg_timeline_begin_inference(statreg_timeline *timeline,
                                                               statreg_id network);
STATREG_API statreg_execution statreg_timeline_begin_workload(statreg_timeline *timeline,
                                                              statreg_id workload,
                                                              statreg_id inference);

/*
 * Ends an execution, with an end_of_life event. It does nothing for one that failed to begin.
 *
 * If the timeline traces and the recorder is on, the execution becomes a span, even when there is
 * no room for the event. The span has the name of the network or workload that ran. If that has no
 * name, the span is called "inference" or "workload_execution".
 *
 * The span's arguments give that entity's `id`, `name`, `labels` and `parent`, so they need no
 * other event or file, and outlive the timeline. They have only the marks made since the entity got
 * its name. A process keeps 65,536 entities for this, with 8 marks each, and counts any more in
 * statreg/dropped/declarations. A span shows up to 8 ancestors.
 *
 * A span does not say which inference it was part of, but the graph does. Add the trace's
 * otherData.origin_ns to the span's time, and find the entity's execution whose start_of_life is at
 * that time.
 */
STATREG_API int statreg_timeline_end(statreg_timeline *timeline, statreg_execution execution);

/* A sink that keeps a timeline's records in memory, at 48 bytes each plus the labels' texts. */
typedef struct statreg_graph statreg_graph;

/* How many records a graph holds by default. */
#define STATREG_DEFAULT_GRAPH_RECORDS ((size_t)1 << 20)

/*
 * Create and free a graph. Free it after its timeline.
 *
 * It keeps whole commits, up to `max_records` records, or STATREG_DEFAULT_GRAPH_RECORDS for 0. Once
 * a commit does not fit, the graph refuses it and all later ones with -ENOSPC. So it never refers
 * to a record that it lacks. The refused records count in statreg/dropped/graph_records.
 */
STATREG_API statreg_graph *statreg_graph_new(size_t max_records);
STATREG_API void statreg_graph_free(statreg_graph *graph);

#ifdef __clang__ /* In C++ the members' defaults draw this warning, but leave the ABI as in C. */
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"
#endif
/* Returns the sink that fills a graph, for a timeline's options. */
STATREG_API struct statreg_timeline_sink statreg_graph_sink(statreg_graph *graph);
#ifdef __clang__
#pragma clang diagnostic pop
#endif

/*
 * Writes the records that a graph holds as one JSON object. It may block on the stream, but holds
 * up no commit. Ids are decimal strings, because a label's id does not fit in a double. The object
 * has these members:
 *
 *     version          1
 *     dropped_records  how many records the graph refused
 *     labels           an array of {id, text}
 *     event_classes    an array of {id, name}
 *     entities         an array of {id}
 *     events           an array of {id, time_ns, thread}
 *     links            an array of {id, type, head, tail, attribute}
 *
 * A link's type is "retention", "execution", "data" or "label". Its attribute may be null.
 */
STATREG_API int statreg_graph_write(const statreg_graph *graph, FILE *stream);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/timeline.h>
#endif

#endif
