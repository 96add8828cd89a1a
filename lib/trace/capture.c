#include "trace/capture.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/array.h"
#include "base/error.h"
#include "base/tsan.h"
#include "trace/ring.h"

statreg_capture *statreg_capture_new(void)
{
    statreg_capture *capture = calloc(1, sizeof *capture);
    if (!capture)
        srg_no_memory();
    return capture;
}

void statreg_capture_free(statreg_capture *capture)
{
    if (!capture)
        return;
    free(capture->events);
    free(capture->cursors);
    free(capture->foreign);
    free(capture);
}

/* Settles where this take ends in each ring, and makes room for that much beyond `most`. */
static bool prepare_capture(statreg_capture *capture, const struct srg_ring *newest, size_t most)
{
    if (!srg_grow(&capture->cursors, &capture->cursor_room, newest ? newest->number + 1 : 0,
                  sizeof *capture->cursors))
        return false;
    for (const struct srg_ring *ring = newest; ring; ring = ring->older) {
        struct srg_cursor *cursor = &capture->cursors[ring->number];
        cursor->end = srg_ring_end(ring);
        most += MIN(cursor->end - cursor->next, ring->size);
    }
    return srg_grow(&capture->events, &capture->room, most, sizeof *capture->events);
}

static int take_capture(statreg_capture *capture, bool keep)
{
    const struct srg_ring *newest = srg_newest_ring();
    if (!prepare_capture(capture, newest, keep ? capture->count : 0))
        return srg_no_memory();

    if (!keep) {
        capture->count = capture->lost = 0;
        free(capture->foreign);
        capture->foreign = NULL;
    }
    for (const struct srg_ring *ring = newest; ring; ring = ring->older) {
        struct srg_cursor *cursor = &capture->cursors[ring->number];
        if (cursor->next == cursor->end)
            continue;
        size_t kept = srg_ring_copy(ring, ring->size, cursor->next, cursor->end,
                                    &capture->events[capture->count]);
        capture->count += kept;
        capture->lost += cursor->end - cursor->next - kept;
        cursor->next = cursor->end;
    }
    /* Each name was handed over once, when it was copied, so that a writer pays nothing. */
    for (size_t i = 0; i < capture->count; i++) {
        SRG_TAKE_OVER(capture->events[i].name);
        SRG_TAKE_OVER(capture->events[i].track);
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
    return index < statreg_capture_count(capture) ? &capture->events[index] : NULL;
}
