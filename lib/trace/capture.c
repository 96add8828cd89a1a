#include "trace/capture.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/array.h"
#include "base/error.h"
#include "base/tsan.h"
#include "trace/recorder.h"
#include "trace/ring.h"

statreg_capture *statreg_capture_new(void)
{
    statreg_capture *capture = calloc(1, sizeof *capture);
    if (!capture)
        srg_no_memory();
    return capture;
}

void srg_capture_discard(statreg_capture *capture)
{
    free(capture->entries);
    free(capture->events);
    free(capture->foreign);
}

void statreg_capture_free(statreg_capture *capture)
{
    if (!capture)
        return;
    srg_capture_discard(capture);
    free(capture->cursors);
    free(capture);
}

bool srg_capture_reserve(statreg_capture *capture, size_t entries)
{
    return srg_grow(&capture->events, &capture->event_room, entries, sizeof *capture->events) &&
           srg_grow(&capture->entries, &capture->room, entries, sizeof *capture->entries);
}

void srg_capture_finish(statreg_capture *capture, const struct srg_open_spans *open)
{
    if (open->count)
        memcpy(&capture->entries[capture->ring_entries], open->entries,
               open->count * sizeof *open->entries);
    capture->entry_count = capture->ring_entries + open->count;
    capture->count = capture->unfinished = 0;
    for (size_t i = 0; i < capture->entry_count; i++) {
        if (capture->entries[i].type == SRG_ARGUMENT)
            continue;
        capture->events[capture->count + capture->unfinished] = i;
        ++*(i < capture->ring_entries ? &capture->count : &capture->unfinished);
    }
}

/* Settles where this take ends in each ring, and adds to `most` the entries that it may get. */
static bool settle_ring_ends(statreg_capture *capture, const struct srg_ring *newest, size_t *most)
{
    if (!srg_grow(&capture->cursors, &capture->cursor_room, newest ? newest->number + 1 : 0,
                  sizeof *capture->cursors))
        return false;
    for (const struct srg_ring *ring = newest; ring; ring = ring->older) {
        struct srg_cursor *cursor = &capture->cursors[ring->number];
        cursor->end = srg_ring_end(ring);
        *most += MIN(cursor->end - cursor->next, ring->size);
    }
    return true;
}

static void take_from_rings(statreg_capture *capture, const struct srg_ring *newest)
{
    for (const struct srg_ring *ring = newest; ring; ring = ring->older) {
        struct srg_cursor *cursor = &capture->cursors[ring->number];
        if (cursor->next == cursor->end)
            continue;
        size_t kept = srg_ring_copy(ring, ring->size, cursor->next, cursor->end,
                                    &capture->entries[capture->ring_entries]);
        capture->ring_entries += kept;
        capture->lost += cursor->end - cursor->next - kept;
        cursor->next = cursor->end;
    }
}

/* The open spans are sought after the rings' ends are settled, so that none is also finished. */
static int take_capture(statreg_capture *capture, bool keep)
{
    const struct srg_ring *newest = srg_newest_ring();
    struct srg_open_spans open = {0};
    size_t most = keep ? capture->ring_entries : 0;
    if (!settle_ring_ends(capture, newest, &most))
        return srg_no_memory();
    if (srg_captures_open_spans())
        srg_open_spans_find(&open);
    if (open.out_of_memory || !srg_capture_reserve(capture, most + open.count)) {
        srg_open_spans_free(&open);
        return srg_no_memory();
    }

    if (!keep) {
        capture->ring_entries = capture->lost = 0;
        free(capture->foreign);
        capture->foreign = NULL;
    }
    take_from_rings(capture, newest);
    srg_capture_finish(capture, &open);
    srg_open_spans_free(&open);
    /* Each name was handed over once, when it was copied, so that a writer pays nothing. */
    for (size_t i = 0; i < capture->entry_count; i++) {
        SRG_TAKE_OVER(capture->entries[i].name);
        SRG_TAKE_OVER(capture->entries[i].track);
    }
    return 0;
}

int statreg_capture_take(statreg_capture *capture)
{
    return capture ? take_capture(capture, false) : srg_fail(-EFAULT, "the capture is NULL");
}

int srg_capture_extend(statreg_capture *capture)
{
    return take_capture(capture, true);
}

size_t statreg_capture_count(const statreg_capture *capture)
{
    return capture ? capture->count : 0;
}

uint64_t statreg_capture_lost(const statreg_capture *capture)
{
    return capture ? capture->lost : 0;
}

const struct statreg_event *statreg_capture_at(const statreg_capture *capture, size_t index)
{
    return index < statreg_capture_count(capture) ? srg_capture_event(capture, index) : NULL;
}

const struct statreg_event *statreg_capture_unfinished(const statreg_capture *capture, size_t index)
{
    return capture && index < capture->unfinished
               ? srg_capture_event(capture, capture->count + index)
               : NULL;
}

static bool touches_range(const struct statreg_event *event, uint64_t from_ns, uint64_t to_ns)
{
    uint64_t ns = event->type == STATREG_EVENT_COUNTER ? 0 : event->duration_ns;
    return event->time_ns <= to_ns && (event->time_ns >= from_ns || from_ns - event->time_ns <= ns);
}

int statreg_capture_limit(statreg_capture *capture, uint64_t from_ns, uint64_t to_ns)
{
    if (!capture)
        return srg_fail(-EFAULT, "the capture is NULL");
    if (to_ns < from_ns)
        return srg_fail(-EINVAL, "the range ends before it starts");
    size_t kept = 0, finished = 0;
    for (size_t i = 0; i < capture->count + capture->unfinished; i++) {
        if (touches_range(srg_capture_event(capture, i), from_ns, to_ns)) {
            capture->events[kept++] = capture->events[i];
            finished += i < capture->count;
        }
    }
    capture->count = finished;
    capture->unfinished = kept - finished;
    return 0;
}
