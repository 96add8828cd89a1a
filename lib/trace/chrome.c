/*
 * Chrome Trace Event JSON. Viewers demand more than the rings promise: slices that nest, counters
 * in order of time, and flows with both ends inside slices. So the events are sorted by track and
 * time, and one sweep with a stack of open spans settles what each becomes.
 */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/error.h"
#include "export/text.h"
#include "os/system.h"
#include "trace/capture.h"
#include "trace/recorder.h"

enum {
    FIRST_DEVICE_TID = 1 << 30, /* Linux gives no thread an id this high */
    FLOW_ID_BITS = 31,          /* with a pid's 22, as many as a double keeps */
};

void (*srg_describe_entity)(struct srg_output *out, uint64_t id);

struct chrome_item {
    uint64_t track; /* 0 for counters, a thread's id, or the address of a device's name */
    const struct statreg_event *event;
};

struct flow_end {
    const struct statreg_event *event;
    uint64_t time_ns; /* moved off the edge of its slice */
};

struct chrome_writer {
    const statreg_capture *capture;
    srg_event_writer *put_events;
    void *context;
    struct srg_output out;
    uint32_t pid, tid, devices;
    uint64_t origin_ns; /* taken off every time, so that a double keeps the nanoseconds */
    uint64_t last_id;   /* a viewer wants a new id for each arrow, even from a shared begin */

    const struct statreg_event **open; /* the slices around the sweep, outermost first */
    size_t depth;
    const struct statreg_event *closed; /* the innermost of those that ended last */
    struct flow_end *flows;
    size_t flow_count;
};

static uint64_t end_of_span(const struct statreg_event *span)
{
    return span->time_ns + span->duration_ns;
}

static bool is_slice(const struct statreg_event *event)
{
    return event->type == STATREG_EVENT_SPAN || event->type == STATREG_EVENT_DEVICE_SPAN;
}

static bool is_flow(const struct statreg_event *event)
{
    return event->type == STATREG_EVENT_FLOW_BEGIN || event->type == STATREG_EVENT_FLOW_END;
}

static void put_microseconds(struct srg_output *out, uint64_t ns)
{
    char *to = srg_format_uint(srg_output_reserve(out, SRG_NUMBER_MAX), ns / 1000);
    *to++ = '.';
    out->next = srg_format_padded(to, ns % 1000, 3);
}

/*
 * Perfetto multiplies a duration by 1000 as a double and truncates it, so that 1.001 would lose a
 * nanosecond, and the slice its last children. A tenth of a nanosecond prevents that.
 */
static void put_duration(struct srg_output *out, uint64_t ns)
{
    srg_put(out, ",\"dur\":");
    put_microseconds(out, ns);
    if ((double)ns / 1000 * 1000 < (double)ns)
        srg_put_char(out, '1');
}

/* Leaves the object open. Inlined, so that the length of `members` is a constant. */
static inline __attribute__((always_inline)) void
begin_event(struct chrome_writer *writer, const char *members, const char *name, uint64_t time_ns)
{
    struct srg_output *out = &writer->out;
    srg_put(out, ",\n{");
    srg_put(out, members);
    srg_put(out, ",\"name\":");
    srg_put_json_string(out, name);
    srg_put(out, ",\"pid\":");
    srg_put_uint(out, writer->pid);
    srg_put(out, ",\"tid\":");
    srg_put_uint(out, writer->tid);
    srg_put(out, ",\"ts\":");
    put_microseconds(out, time_ns - writer->origin_ns);
}

/* A plain id would put the span on a track outside its process. */
static void put_async_id(struct chrome_writer *writer)
{
    srg_put(&writer->out, ",\"id2\":{\"local\":\"");
    srg_put_uint(&writer->out, writer->last_id);
    srg_put(&writer->out, "\"}");
}

static void put_chrome_name(struct chrome_writer *writer, const char *of_what, const char *name)
{
    begin_event(writer, "\"ph\":\"M\"", of_what, writer->origin_ns);
    srg_put(&writer->out, ",\"args\":{\"name\":");
    srg_put_json_string(&writer->out, name);
    srg_put(&writer->out, "}}");
}

static void put_event_arguments(struct chrome_writer *writer, const struct statreg_event *event)
{
    const statreg_capture *capture = writer->capture;
    const struct statreg_event *end = capture->entries + capture->entry_count;
    bool unfinished = event >= capture->entries + capture->ring_entries;
    if (!unfinished && (event + 1 == end || event[1].type != SRG_ARGUMENT))
        return;
    srg_put(&writer->out, ",\"args\":{");
    if (srg_put_arguments(&writer->out, event + 1, end) && unfinished)
        srg_put_char(&writer->out, ',');
    srg_put(&writer->out, unfinished ? "\"unfinished\":true}" : "}");
}

static void put_slice(struct chrome_writer *writer, const struct statreg_event *span)
{
    begin_event(writer, "\"ph\":\"X\",\"cat\":\"span\"", span->name, span->time_ns);
    put_duration(&writer->out, span->duration_ns);
    put_event_arguments(writer, span);
    srg_put_char(&writer->out, '}');
}

static void put_async_span(struct chrome_writer *writer, const struct statreg_event *span)
{
    /* Acquire: pairs with the timeline's store. */
    void (*describe)(struct srg_output *, uint64_t) =
        __atomic_load_n(&srg_describe_entity, __ATOMIC_ACQUIRE);
    bool execution = span->type == STATREG_EVENT_EXECUTION;
    const char *category = execution ? ",\"cat\":\"execution\"}" : ",\"cat\":\"async\"}";

    writer->last_id++;
    begin_event(writer, "\"ph\":\"b\"", span->name, span->time_ns);
    put_async_id(writer);
    if (execution && describe && !writer->capture->foreign) {
        srg_put(&writer->out, ",\"args\":{");
        describe(&writer->out, span->id);
        srg_put_char(&writer->out, '}');
    } else {
        put_event_arguments(writer, span);
    }
    srg_put(&writer->out, category);
    begin_event(writer, "\"ph\":\"e\"", span->name, end_of_span(span));
    put_async_id(writer);
    srg_put(&writer->out, category);
}

static void put_counter(struct chrome_writer *writer, const struct statreg_event *event)
{
    if (!isfinite(event->value))
        return;
    writer->tid = event->thread;
    begin_event(writer, "\"ph\":\"C\",\"cat\":\"counter\"", event->name, event->time_ns);
    srg_put(&writer->out, ",\"args\":{\"value\":");
    srg_put_double(&writer->out, event->value);
    srg_put(&writer->out, "}}");
}

/* Closes the slices that are over at `time_ns`, and gives the innermost of the rest. */
static const struct statreg_event *advance(struct chrome_writer *writer, uint64_t time_ns)
{
    for (; writer->depth; writer->depth--) {
        const struct statreg_event *top = writer->open[writer->depth - 1];
        if (end_of_span(top) > time_ns)
            return top;
        if (!writer->closed || end_of_span(writer->closed) != end_of_span(top))
            writer->closed = top;
    }
    return NULL;
}

static void put_span(struct chrome_writer *writer, const struct statreg_event *span)
{
    const struct statreg_event *parent = advance(writer, span->time_ns);
    if (parent && end_of_span(span) > end_of_span(parent)) {
        put_async_span(writer, span);
        return;
    }
    put_slice(writer, span);
    if (span->duration_ns)
        writer->open[writer->depth++] = span;
}

/*
 * Where two slices touch, an arrow leaves the first and enters the second. It is kept a nanosecond
 * inside, since viewers differ on whom an edge belongs to, and add ts and dur with rounding.
 */
static void place_flow_end(struct chrome_writer *writer, const struct statreg_event *event)
{
    uint64_t time_ns = event->time_ns;
    const struct statreg_event *slice = advance(writer, time_ns);
    if (writer->closed && end_of_span(writer->closed) == time_ns &&
        (!slice || event->type == STATREG_EVENT_FLOW_BEGIN))
        slice = writer->closed;
    if (slice)
        time_ns = MIN(MAX(time_ns, slice->time_ns + 1), end_of_span(slice) - 1);
    writer->flows[writer->flow_count++] = (struct flow_end){event, time_ns};
}

static void put_event(struct chrome_writer *writer, const struct statreg_event *event)
{
    switch (event->type) {
    case STATREG_EVENT_SPAN:
    case STATREG_EVENT_DEVICE_SPAN:
        put_span(writer, event);
        break;
    case STATREG_EVENT_ASYNC_SPAN:
    case STATREG_EVENT_EXECUTION:
        put_async_span(writer, event);
        break;
    case STATREG_EVENT_INSTANT:
        begin_event(writer, "\"ph\":\"i\",\"cat\":\"instant\",\"s\":\"t\"", event->name,
                    event->time_ns);
        put_event_arguments(writer, event);
        srg_put_char(&writer->out, '}');
        break;
    case STATREG_EVENT_COUNTER:
        put_counter(writer, event);
        break;
    case STATREG_EVENT_FLOW_BEGIN:
    case STATREG_EVENT_FLOW_END:
        place_flow_end(writer, event);
        break;
    }
}

/* Writes the track of the first item, and returns the item after its last. */
static const struct chrome_item *put_track(struct chrome_writer *writer,
                                           const struct chrome_item *first,
                                           const struct chrome_item *end)
{
    bool device = first->event->type == STATREG_EVENT_DEVICE_SPAN;
    writer->tid = device ? FIRST_DEVICE_TID + writer->devices++ : first->event->thread;
    writer->depth = 0;
    writer->closed = NULL;

    const struct statreg_event *last_named = NULL;
    const struct chrome_item *item = first;
    for (; item < end && item->track == first->track && !writer->out.error; item++) {
        put_event(writer, item->event);
        if (item->event->track && (!last_named || item->event > last_named))
            last_named = item->event;
    }
    if (last_named && first->track)
        put_chrome_name(writer, "thread_name", last_named->track);
    return item;
}

/*
 * Perfetto binds an end to the slice that began last on its thread, even if that is over, so each
 * end brings an empty slice. A flow's id cannot be local, so it holds the pid.
 */
static void put_flow_end(struct chrome_writer *writer, const struct flow_end *end,
                         const char *members, const char *name)
{
    writer->tid = end->event->thread;
    begin_event(writer, "\"ph\":\"X\",\"cat\":\"flow\",\"dur\":0", name, end->time_ns);
    srg_put_char(&writer->out, '}');
    begin_event(writer, members, name, end->time_ns);
    srg_put(&writer->out, ",\"id\":");
    srg_put_uint(&writer->out, ((uint64_t)writer->pid << FLOW_ID_BITS) + writer->last_id);
    srg_put_char(&writer->out, '}');
}

#define ORDER(a, b) ((a) < (b) ? -1 : (a) > (b))

static int compare_flow_ends(const void *left, const void *right)
{
    const struct statreg_event *a = ((const struct flow_end *)left)->event;
    const struct statreg_event *b = ((const struct flow_end *)right)->event;
    return a->id != b->id ? ORDER(a->id, b->id) : ORDER(a->type, b->type);
}

/* Leaves out a flow that lacks an end or runs backwards. */
static void put_flows(struct chrome_writer *writer)
{
    qsort(writer->flows, writer->flow_count, sizeof *writer->flows, compare_flow_ends);
    struct flow_end *begin = NULL;
    for (struct flow_end *end = writer->flows; end < writer->flows + writer->flow_count; end++) {
        if (end->event->type == STATREG_EVENT_FLOW_BEGIN) {
            begin = end;
        } else if (begin && begin->event->id == end->event->id && begin->time_ns <= end->time_ns) {
            const char *name = begin->event->name;
            writer->last_id++;
            put_flow_end(writer, begin, "\"ph\":\"s\",\"cat\":\"flow\"", name);
            put_flow_end(writer, end, "\"ph\":\"f\",\"cat\":\"flow\",\"bp\":\"e\"", name);
        }
    }
}

/* Of the events at one time, slices come first, from the outermost, which was recorded last. */
static int compare_items(const void *left, const void *right)
{
    const struct chrome_item *first = left, *second = right;
    if (first->track != second->track)
        return ORDER(first->track, second->track);
    const struct statreg_event *a = first->event, *b = second->event;
    if (a->time_ns != b->time_ns)
        return ORDER(a->time_ns, b->time_ns);
    if (is_slice(a) != is_slice(b))
        return is_slice(a) ? -1 : 1;
    if (!is_slice(a))
        return ORDER(a, b);
    return a->duration_ns != b->duration_ns ? ORDER(b->duration_ns, a->duration_ns) : ORDER(b, a);
}

static uint64_t track_of(const struct statreg_event *event)
{
    if (event->type == STATREG_EVENT_DEVICE_SPAN)
        return (uint64_t)(uintptr_t)event->track | UINT64_C(1) << 63;
    return event->type == STATREG_EVENT_COUNTER ? 0 : event->thread;
}

/* Perfetto shows neither a process's labels nor otherData, so this is a mark at the start. */
static void put_lost_count(struct chrome_writer *writer, uint64_t lost)
{
    char name[SRG_NUMBER_MAX + sizeof " events lost"];
    stpcpy(srg_format_uint(name, lost), lost == 1 ? " event lost" : " events lost");
    begin_event(writer, "\"ph\":\"i\",\"cat\":\"instant\",\"s\":\"p\"", name, writer->origin_ns);
    srg_put(&writer->out, ",\"args\":{\"lost_events\":");
    srg_put_uint(&writer->out, lost);
    srg_put(&writer->out, "}}");
}

static void put_trace(struct chrome_writer *writer, const struct chrome_item *items, size_t count,
                      uint64_t lost)
{
    struct srg_output *out = &writer->out;
    srg_put(out, "{\"traceEvents\":[\n{\"ph\":\"M\",\"name\":\"process_labels\",\"pid\":");
    srg_put_uint(out, writer->pid);
    srg_put(out, ",\"args\":{\"labels\":\"");
    srg_put_uint(out, lost);
    srg_put(out, " events lost\"}}");
    put_chrome_name(writer, "process_name",
                    writer->capture->foreign ? writer->capture->foreign->texts
                                             : srg_program_name());
    if (lost)
        put_lost_count(writer, lost);

    for (const struct chrome_item *item = items; item < items + count && !out->error;)
        item = put_track(writer, item, items + count);
    put_flows(writer);
    if (writer->put_events)
        writer->put_events(out, writer->pid, writer->context);

    srg_put(out, "\n],\"displayTimeUnit\":\"ns\",\"otherData\":{\"lost_events\":");
    srg_put_uint(out, lost);
    srg_put(out, ",\"origin_ns\":\"");
    srg_put_uint(out, writer->origin_ns);
    srg_put(out, "\"}}\n");
}

int statreg_capture_write(const statreg_capture *capture, FILE *stream)
{
    return srg_capture_write_with(capture, stream, NULL, NULL);
}

int srg_capture_write_with(const statreg_capture *capture, FILE *stream,
                           srg_event_writer *put_events, void *context)
{
    if (!capture || !stream)
        return srg_fail(-EFAULT, "the capture or the stream is NULL");
    size_t count = capture->count + capture->unfinished, slices = 0, flows = 0;
    struct chrome_item *items = malloc((count + 1) * sizeof *items);
    if (!items)
        return srg_no_memory();

    struct chrome_writer writer = {.capture = capture,
                                   .put_events = put_events,
                                   .context = context,
                                   .origin_ns = count ? UINT64_MAX : 0};
    writer.pid = writer.tid = capture->foreign ? capture->foreign->pid : (uint32_t)getpid();
    for (size_t i = 0; i < count; i++) {
        const struct statreg_event *event = srg_capture_event(capture, i);
        items[i] = (struct chrome_item){track_of(event), event};
        writer.origin_ns = MIN(writer.origin_ns, event->time_ns);
        slices += is_slice(event);
        flows += is_flow(event);
    }
    writer.open = malloc((slices + 1) * sizeof(struct statreg_event *));
    writer.flows = malloc((flows + 1) * sizeof *writer.flows);
    int error = writer.open && writer.flows ? 0 : srg_no_memory();
    if (!error) {
        qsort(items, count, sizeof *items, compare_items);
        srg_output_start(&writer.out, stream);
        put_trace(&writer, items, count, capture->lost);
        error = srg_output_finish(&writer.out);
    }
    free(writer.flows);
    free(writer.open);
    free(items);
    return error;
}
