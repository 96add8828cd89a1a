/* What another process was doing: the events in its rings, and its open scopes. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/array.h"
#include "base/error.h"
#include "lane/timer.h"
#include "os/clock.h"
#include "os/growing_file.h"
#include "outside/source.h"
#include "trace/capture.h"
#include "trace/ring.h"

/* Texts one after another, each of which is known by its offset while the block may move. */
struct texts {
    char *bytes;
    size_t size, room;
};

static size_t add_text(statreg_live *live, struct texts *texts, const void *address)
{
    size_t at = texts->size;
    if (!srg_grow(&texts->bytes, &texts->room, at + STATREG_MAX_KEY + 1, 1)) {
        live->out_of_memory = true;
        return 0;
    }
    texts->size += srg_source_text(live, address, &texts->bytes[at]) + 1;
    /* Only texts that overlap can be longer than the file. */
    live->damaged |= texts->size > live->size;
    return at;
}

static bool is_sound(const statreg_live *live)
{
    return !live->damaged && !live->out_of_memory;
}

/* So that a hole in the file, which costs its maker nothing, takes no memory here. */
static bool has_events(const struct srg_ring *ring, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!SRG_LOAD(ring->events[i].name))
            return false;
    return true;
}

/* The events' names are still the writer's addresses. */
static void copy_rings(statreg_live *live, statreg_capture *capture)
{
    struct srg_list rings = {0};
    srg_source_chain(live, &rings, SRG_LOAD(live->header->rings.next), sizeof(struct srg_ring), 0);
    size_t left = SRG_LOAD(live->header->extent) / sizeof(struct statreg_event);
    for (size_t i = 0; is_sound(live) && i < rings.count; i++) {
        const struct srg_ring *ring = rings.items[i];
        uint64_t size = SRG_LOAD(ring->size), end = srg_ring_end(ring);
        uintptr_t address = live->base + ((uintptr_t)ring - (uintptr_t)live->header);
        if (!size || size & (size - 1) || size > MIN(left, SRG_LIVE_SPAN) ||
            !srg_source_at(live, (const void *)address,
                           sizeof *ring + size * sizeof *ring->events) ||
            !has_events(ring, MIN(size, end))) {
            live->damaged = true;
        } else if (!srg_capture_reserve(capture, capture->ring_entries + MIN(size, end))) {
            live->out_of_memory = true;
        } else if (end) {
            size_t kept =
                srg_ring_copy(ring, size, 0, end, &capture->entries[capture->ring_entries]);
            capture->ring_entries += kept;
            capture->lost += end - kept;
            left -= size;
        }
    }
    free(rings.items);
}

static int by_address(const void *a, const void *b)
{
    uintptr_t first = (uintptr_t) * *(const char **const *)a;
    uintptr_t second = (uintptr_t) * *(const char **const *)b;
    return (first > second) - (first < second);
}

/* Copies each name once, and points the events at the copies. */
static void copy_names(statreg_live *live, statreg_capture *capture)
{
    const size_t start = offsetof(struct srg_foreign_process, texts);
    const char ***uses = malloc((2 * capture->entry_count + 1) * sizeof *uses);
    struct texts texts = {.size = start + sizeof live->command};
    size_t count = 0;
    live->out_of_memory |= !uses || !srg_grow(&texts.bytes, &texts.room, texts.size, 1);
    for (size_t i = 0; is_sound(live) && i < capture->entry_count; i++) {
        live->damaged |= (unsigned)capture->entries[i].type > STATREG_EVENT_EXECUTION &&
                         capture->entries[i].type != SRG_ARGUMENT;
        uses[count++] = &capture->entries[i].name;
        if (capture->entries[i].track)
            uses[count++] = &capture->entries[i].track;
        else
            live->damaged |= capture->entries[i].type == STATREG_EVENT_DEVICE_SPAN;
    }
    if (count)
        qsort(uses, count, sizeof *uses, by_address);
    const char *address = NULL;
    for (size_t i = 0, at = 0; is_sound(live) && i < count; i++) {
        if (i == 0 || *uses[i] != address)
            at = add_text(live, &texts, address = *uses[i]);
        *uses[i] = (const char *)at;
    }
    for (size_t i = 0; is_sound(live) && i < count; i++)
        *uses[i] = texts.bytes + (uintptr_t)*uses[i];
    if ((capture->foreign = (struct srg_foreign_process *)texts.bytes)) {
        capture->foreign->pid = (uint32_t)SRG_LOAD(live->header->pid);
        memcpy(capture->foreign->texts, live->command, sizeof live->command);
    }
    free(uses);
}

typedef void open_scope_finder(statreg_live *live, void *context, size_t lane,
                               const struct statreg_node_ *node, struct statreg_event scope);

/* Each scope's name and track are the writer's addresses. */
static void find_open_scopes(statreg_live *live, open_scope_finder *found, void *context)
{
    struct srg_list timers = {0};
    size_t left =
        live->size / sizeof(struct srg_timer); /* only lanes that share timers have more */
    for (size_t i = 0; is_sound(live) && i < live->lanes.count; i++) {
        const struct srg_lane *lane = live->lanes.items[i];
        srg_source_chain(live, &timers, SRG_LOAD(lane->timers),
                         sizeof(struct srg_timer) + sizeof(struct statreg_node_),
                         offsetof(struct srg_timer, sibling));
        live->damaged |= __builtin_sub_overflow(left, timers.count, &left);
        for (size_t j = 0; is_sound(live) && j < timers.count; j++) {
            const struct srg_timer *timer = timers.items[j];
            const struct statreg_node_ *node = (const struct statreg_node_ *)(timer + 1);
            struct statreg_event scope;
            if (!srg_scope_on_timer(lane, timer, &scope))
                continue;
            scope.name =
                (const char *)(live->base + ((uintptr_t)scope.name - (uintptr_t)live->header));
            found(live, context, i, node, scope);
        }
    }
    free(timers.items);
}

/* By the writer's clock. False if the writer has gone. */
static bool read_writers_clock(statreg_live *live, uint64_t *now)
{
    const struct srg_clock_terms *clock = &live->header->clock;
    if (!srg_growing_file_is_held(live->fd))
        return false;
    uint64_t scale = SRG_LOAD(clock->scale);
    *now = srg_clock_by_terms(scale, SRG_LOAD(clock->offset), SRG_LOAD(clock->raw_lead));
    return true;
}

static uint64_t latest_of_entries(uint64_t latest, const struct statreg_event *entries,
                                  size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (entries[i].type != STATREG_EVENT_DEVICE_SPAN && entries[i].type != SRG_ARGUMENT)
            latest = MAX(latest,
                         entries[i].time_ns +
                             (entries[i].type == STATREG_EVENT_SPAN ? entries[i].duration_ns : 0));
    return latest;
}

static void add_open_span(statreg_live *live, void *spans, size_t lane,
                          const struct statreg_node_ *node, struct statreg_event scope)
{
    (void)live, (void)lane, (void)node;
    srg_open_spans_add_scope(spans, scope);
}

static void add_open_spans(statreg_live *live, statreg_capture *capture)
{
    struct srg_open_spans spans = {0};
    struct srg_list holds = {0};
    uint64_t now = 0;
    bool is_running = read_writers_clock(live, &now);
    srg_source_chain(live, &holds, SRG_LOAD(live->header->holds.next), sizeof(struct srg_hold), 0);
    /* Only holds that overlap can be more. */
    live->damaged |= holds.count > live->size / sizeof(struct srg_hold);
    for (size_t i = 0; is_sound(live) && i < holds.count; i++)
        srg_open_spans_add_hold(&spans, holds.items[i]);
    find_open_scopes(live, add_open_span, &spans);
    /* The 1 gives the newest scope a length, or viewers would put it after its parent. */
    if (!is_running)
        now = 1 + latest_of_entries(latest_of_entries(0, capture->entries, capture->ring_entries),
                                    spans.entries, spans.count);
    srg_open_spans_measure(&spans, now);
    live->out_of_memory |=
        spans.out_of_memory || !srg_capture_reserve(capture, capture->ring_entries + spans.count);
    if (is_sound(live))
        srg_capture_finish(capture, &spans);
    srg_open_spans_free(&spans);
    free(holds.items);
}

int statreg_live_capture(statreg_live *live, statreg_capture *capture)
{
    int error = capture ? srg_source_begin(live) : srg_fail(-EFAULT, "the capture is NULL");
    if (error)
        return error;
    statreg_capture taken = {.cursors = capture->cursors, .cursor_room = capture->cursor_room};
    copy_rings(live, &taken);
    add_open_spans(live, &taken);
    copy_names(live, &taken);
    if (!(error = srg_source_end(live, 0))) {
        const statreg_capture old = *capture;
        *capture = taken;
        taken = old;
    }
    srg_capture_discard(&taken);
    return error;
}

struct open_scope {
    size_t lane, depth, name, thread_name;
    uint64_t start;
    uint32_t thread;
};

struct open_scopes {
    struct open_scope *items;
    size_t count, room;
    struct texts texts;
};

static size_t depth_of(statreg_live *live, const struct statreg_node_ *node)
{
    size_t depth = 0;
    while ((node = SRG_FOLLOW(live, node->parent)) && depth <= STATREG_MAX_SCOPE_DEPTH)
        depth++;
    live->damaged |= depth > STATREG_MAX_SCOPE_DEPTH;
    return MAX(depth, 1) - 1;
}

static void add_open_scope(statreg_live *live, void *context, size_t lane,
                           const struct statreg_node_ *node, struct statreg_event scope)
{
    struct open_scopes *scopes = context;
    if (!srg_grow(&scopes->items, &scopes->room, scopes->count + 1, sizeof *scopes->items)) {
        live->out_of_memory = true;
        return;
    }
    const struct open_scope *last = scopes->count ? &scopes->items[scopes->count - 1] : NULL;
    size_t thread_name = last && last->lane == lane ? last->thread_name
                                                    : add_text(live, &scopes->texts, scope.track);
    scopes->items[scopes->count++] = (struct open_scope){
        lane,        depth_of(live, node), add_text(live, &scopes->texts, scope.name),
        thread_name, scope.time_ns,        scope.thread};
}

static uint64_t latest_time(statreg_live *live, const struct open_scopes *scopes)
{
    uint64_t latest = 0;
    if (read_writers_clock(live, &latest))
        return latest;
    for (size_t i = 0; i < scopes->count; i++)
        latest = MAX(latest, scopes->items[i].start);
    statreg_capture capture = {0};
    copy_rings(live, &capture);
    latest = latest_of_entries(latest, capture.entries, capture.ring_entries);
    srg_capture_discard(&capture);
    return latest;
}

static int by_thread_and_depth(const void *a, const void *b)
{
    const struct open_scope *first = a, *second = b;
    return first->lane != second->lane
               ? (first->lane < second->lane) - (first->lane > second->lane)
               : (first->depth > second->depth) - (first->depth < second->depth);
}

int statreg_live_each_scope(statreg_live *live, statreg_scope_visitor *visit, void *context)
{
    int result = visit ? srg_source_begin(live) : srg_fail(-EFAULT, "the visitor is NULL");
    if (result)
        return result;
    struct open_scopes scopes = {0};
    find_open_scopes(live, add_open_scope, &scopes);
    uint64_t now = latest_time(live, &scopes);
    if (!(result = srg_source_end(live, 0)) && scopes.count)
        qsort(scopes.items, scopes.count, sizeof *scopes.items, by_thread_and_depth);
    for (size_t i = 0; !result && i < scopes.count; i++) {
        const struct open_scope *scope = &scopes.items[i];
        const char *thread_name = &scopes.texts.bytes[scope->thread_name];
        result = visit(context, &(struct statreg_open_scope){
                                    .thread = scope->thread,
                                    .thread_name = *thread_name ? thread_name : NULL,
                                    .name = &scopes.texts.bytes[scope->name],
                                    .depth = scope->depth,
                                    .open_ns = MAX(now, scope->start) - scope->start,
                                });
    }
    free(scopes.items);
    free(scopes.texts.bytes);
    return result;
}
