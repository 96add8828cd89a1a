#include "trace/capture.h"

#include <stdlib.h>
#include <sys/param.h>

#include "core/array.h"
#include "core/error.h"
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
    free(capture);
}

/* Settles where this take ends in each ring, and makes room for that much. */
static bool prepare(statreg_capture *capture, const struct srg_ring *newest)
{
    if (!srg_grow(&capture->cursors, &capture->cursor_room, newest ? newest->number + 1 : 0,
                  sizeof *capture->cursors))
        return false;
    size_t most = 0;
    for (const struct srg_ring *ring = newest; ring; ring = ring->older) {
        struct srg_cursor *cursor = &capture->cursors[ring->number];
        cursor->end = srg_ring_end(ring);
        most += MIN(cursor->end - cursor->next, ring->size);
    }
    return srg_grow(&capture->events, &capture->room, most, sizeof *capture->events);
}

int statreg_capture_take(statreg_capture *capture)
{
    if (!capture)
        return srg_fail(-EFAULT, "the capture is NULL");
    const struct srg_ring *newest = srg_newest_ring();
    if (!prepare(capture, newest))
        return srg_no_memory();

    capture->count = capture->lost = 0;
    for (const struct srg_ring *ring = newest; ring; ring = ring->older) {
        struct srg_cursor *cursor = &capture->cursors[ring->number];
        if (cursor->next == cursor->end)
            continue;
        size_t kept =
            srg_ring_copy(ring, cursor->next, cursor->end, &capture->events[capture->count]);
        capture->count += kept;
        capture->lost += cursor->end - cursor->next - kept;
        cursor->next = cursor->end;
    }
    return 0;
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
