#include "trace/recorder.h"

#include <statreg/scope.h>
#include <unistd.h>

#include "base/error.h"
#include "lane/lane.h"
#include "os/system.h"
#include "registry/registry.h"
#include "trace/arguments.h"
#include "trace/ring.h"

enum {
    LARGEST_RING = 1 << 26,
    IDS_AT_ONCE = 1024,
};

/* Under the keys lock. */
static bool trace_started;
static size_t ring_size;

static bool trace_ever_started;

static void switch_types(unsigned types)
{
    const uint64_t all = (uint64_t)STATREG_ALL_EVENTS * STATREG_TRACING_SPANS_;
    uint64_t on = (uint64_t)types * STATREG_TRACING_SPANS_ & all;
    __atomic_fetch_and(&statreg_clock_.switches, on | ~all, __ATOMIC_RELAXED);
    __atomic_fetch_or(&statreg_clock_.switches, on, __ATOMIC_RELAXED);
}

int srg_size_rings(size_t ring_events)
{
    if (ring_events & (ring_events - 1) || ring_events > LARGEST_RING)
        return srg_fail(-EINVAL, "a ring's size must be a power of two up to 2^26");
    srg_lock_keys();
    if (!ring_size)
        ring_size = ring_events ? ring_events : STATREG_DEFAULT_RING_EVENTS;
    bool agrees = !ring_events || ring_events == ring_size;
    srg_unlock_keys();
    return agrees ? 0 : srg_fail(-EBUSY, "the rings already have another size");
}

int statreg_trace_start(size_t ring_events)
{
    int error = srg_size_rings(ring_events);
    if (error)
        return error;
    srg_lock_keys();
    trace_started = true;
    __atomic_store_n(&trace_ever_started, true, __ATOMIC_RELAXED);
    switch_types(STATREG_ALL_EVENTS);
    srg_unlock_keys();
    return 0;
}

void statreg_trace_stop(void)
{
    srg_lock_keys();
    trace_started = false;
    switch_types(0);
    srg_unlock_keys();
}

void statreg_trace_set_types(unsigned types)
{
    srg_lock_keys();
    switch_types(trace_started ? types : 0);
    srg_unlock_keys();
}

bool srg_captures_open_spans(void)
{
    return srg_tracing(STATREG_EVENT_SPAN) ||
           (__atomic_load_n(&trace_ever_started, __ATOMIC_RELAXED) &&
            !(statreg_switches_() & (uint64_t)STATREG_ALL_EVENTS * STATREG_TRACING_SPANS_));
}

__attribute__((cold)) static struct srg_ring *find_ring(void)
{
    SRG_KEEP_ERRORS;
    struct srg_lane *lane = srg_this_lane();
    if (lane && !lane->ring) {
        srg_lock_keys();
        size_t size = ring_size;
        srg_unlock_keys();
        lane->ring = size ? srg_ring_new(size) : NULL;
    }
    struct srg_thread *thread = srg_this_thread();
    thread->id = srg_system_thread_id();
    return thread->ring = lane ? lane->ring : NULL;
}

static inline __attribute__((always_inline)) struct srg_ring *
sign_event(struct statreg_event *event)
{
    const struct srg_thread *thread = srg_this_thread();
    struct srg_ring *ring = thread->ring;
    if (!ring && !(ring = find_ring()))
        return NULL;
    event->thread = thread->id;
    if (!event->track)
        event->track = thread->name;
    return ring;
}

struct srg_ring *srg_sign_event(struct statreg_event *event)
{
    return sign_event(event);
}

static inline __attribute__((always_inline)) void record(struct statreg_event *entries,
                                                         size_t count)
{
    struct srg_ring *ring = sign_event(entries);
    if (ring)
        srg_ring_put(ring, entries, count);
    else
        srg_drop(statreg_global(), SRG_DROP_NO_MEMORY, 1);
}

void srg_record_event(struct statreg_event event)
{
    if (event.name)
        record(&event, 1);
}

void srg_record_entries(struct statreg_event *entries, size_t count)
{
    record(entries, count);
}

void srg_record_with(struct statreg_event event, const struct statreg_argument *arguments,
                     size_t count)
{
    if (!event.name)
        return;
    struct srg_entries entries;
    srg_start_entries(&entries, event);
    srg_add_arguments(&entries, arguments, count);
    srg_record_entries(entries.items, entries.count);
}

void statreg_trace_scope_(const struct statreg_node_ *node, uint64_t start, uint64_t ns)
{
    struct statreg_event span = {.type = STATREG_EVENT_SPAN,
                                 .time_ns = start,
                                 .duration_ns = ns,
                                 .name = statreg_node_name_(node)};
    record(&span, 1);
}

void srg_trace_span(const char *name, uint64_t start, uint64_t ns)
{
    if (srg_tracing(STATREG_EVENT_SPAN))
        srg_record_event((struct statreg_event){.type = STATREG_EVENT_SPAN,
                                                .time_ns = start,
                                                .duration_ns = ns,
                                                .name = srg_event_name(name)});
}

uint64_t srg_new_event_id(void)
{
    static uint64_t given;
    struct srg_ring *ring = srg_this_thread()->ring;
    if (!ring && !(ring = find_ring()))
        return 0;
    if (ring->last_id % IDS_AT_ONCE == 0)
        ring->last_id = __atomic_fetch_add(&given, IDS_AT_ONCE, __ATOMIC_RELAXED);
    return ++ring->last_id;
}

void statreg_trace_instant(const char *name)
{
    if (srg_tracing(STATREG_EVENT_INSTANT))
        srg_record_event((struct statreg_event){
            .type = STATREG_EVENT_INSTANT, .time_ns = statreg_now(), .name = srg_event_name(name)});
}

void statreg_trace_counter(const char *name, double value)
{
    if (srg_tracing(STATREG_EVENT_COUNTER))
        srg_record_event((struct statreg_event){.type = STATREG_EVENT_COUNTER,
                                                .time_ns = statreg_now(),
                                                .value = value,
                                                .name = srg_event_name(name)});
}

int statreg_trace_name_thread(const char *name)
{
    struct srg_thread *thread = srg_this_thread();
    int error = srg_intern(name, &thread->name);
    /* Release: pairs with a reader in another process. */
    if (thread->lane)
        __atomic_store_n(&thread->lane->thread_name, thread->name, __ATOMIC_RELEASE);
    return error;
}

static statreg_token new_token(enum statreg_event_type type, const char *name)
{
    statreg_token token = {0};
    if (!srg_tracing(type) || !(name = srg_event_name(name)))
        return token;
    if ((token.id_ = srg_new_event_id()))
        token.name_ = name;
    else
        srg_drop(statreg_global(), SRG_DROP_NO_MEMORY, 1);
    token.start_ = statreg_now();
    return token;
}

static struct statreg_event event_of(enum statreg_event_type type, statreg_token token)
{
    return (struct statreg_event){
        .type = type, .time_ns = token.start_, .id = token.id_, .name = token.name_};
}

statreg_token statreg_span_begin(const char *name)
{
    return new_token(STATREG_EVENT_ASYNC_SPAN, name);
}

void statreg_span_end(statreg_token token)
{
    statreg_span_end_with(token, NULL, 0);
}

void statreg_span_end_with(statreg_token token, const struct statreg_argument *arguments,
                           size_t count)
{
    if (!token.name_ || !srg_tracing(STATREG_EVENT_ASYNC_SPAN))
        return;
    struct statreg_event event = event_of(STATREG_EVENT_ASYNC_SPAN, token);
    event.duration_ns = srg_between(statreg_global(), token.start_, statreg_now());
    if (count)
        srg_record_with(event, arguments, count);
    else
        srg_record_event(event);
}

statreg_token statreg_flow_begin(const char *name)
{
    statreg_token token = new_token(STATREG_EVENT_FLOW_BEGIN, name);
    srg_record_event(event_of(STATREG_EVENT_FLOW_BEGIN, token));
    return token;
}

void statreg_flow_end(statreg_token token)
{
    if (!token.name_ || !srg_tracing(STATREG_EVENT_FLOW_END))
        return;
    token.start_ = statreg_now();
    srg_record_event(event_of(STATREG_EVENT_FLOW_END, token));
}
