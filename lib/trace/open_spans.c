#include "trace/open_spans.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "lane/timer.h"
#include "trace/recorder.h"

static void add_open_entries(struct srg_open_spans *spans, const struct statreg_event *entries,
                             size_t count)
{
    if (!srg_grow(&spans->entries, &spans->room, spans->count + count, sizeof *entries)) {
        spans->out_of_memory = true;
        return;
    }
    memcpy(&spans->entries[spans->count], entries, count * sizeof *entries);
    spans->count += count;
}

void srg_open_spans_add_hold(struct srg_open_spans *spans, const struct srg_hold *hold)
{
    if (!srg_grow(&spans->held, &spans->held_room, spans->held_count + 1, sizeof *spans->held)) {
        spans->out_of_memory = true;
        return;
    }
    struct srg_entries *copy = &spans->held[spans->held_count];
    bool of_scope;
    if (!srg_hold_copy(hold, copy, &of_scope))
        return;
    if (of_scope)
        spans->held_count++;
    else
        add_open_entries(spans, copy->items, copy->count);
}

/* A scope's name is at an address of its own in each lane and path. */
static int compare_scope_visits(const struct statreg_event *a, const struct statreg_event *b)
{
    if (a->name != b->name)
        return (uintptr_t)a->name < (uintptr_t)b->name ? -1 : 1;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static int compare_held(const void *a, const void *b)
{
    return compare_scope_visits(((const struct srg_entries *)a)->items,
                                ((const struct srg_entries *)b)->items);
}

static int compare_scope_with_held(const void *scope, const void *held)
{
    return compare_scope_visits(scope, ((const struct srg_entries *)held)->items);
}

void srg_open_spans_add_scope(struct srg_open_spans *spans, struct statreg_event scope)
{
    add_open_entries(spans, &scope, 1);
    if (!spans->held_count)
        return;
    if (!spans->is_sorted)
        qsort(spans->held, spans->held_count, sizeof *spans->held, compare_held);
    spans->is_sorted = true;
    const struct srg_entries *held = bsearch(&scope, spans->held, spans->held_count,
                                             sizeof *spans->held, compare_scope_with_held);
    if (held)
        add_open_entries(spans, held->items + 1, held->count - 1);
}

void srg_open_spans_measure(struct srg_open_spans *spans, uint64_t now)
{
    size_t kept = 0;
    bool has_begun = false;
    for (size_t i = 0; i < spans->count; i++) {
        struct statreg_event entry = spans->entries[i];
        if (entry.type != SRG_ARGUMENT) {
            has_begun = entry.time_ns <= now;
            entry.duration_ns = now - entry.time_ns;
        }
        if (has_begun)
            spans->entries[kept++] = entry;
    }
    spans->count = kept;
}

void srg_open_spans_free(struct srg_open_spans *spans)
{
    free(spans->entries);
    free(spans->held);
}

/* Every load acquires: it pairs with the lane's writer, and comes before the second look. */
static void find_scopes_of_lane(struct srg_open_spans *spans, const struct srg_lane *lane)
{
    for (const struct srg_timer *timer = __atomic_load_n(&lane->timers, __ATOMIC_ACQUIRE); timer;
         timer = timer->sibling) {
        uint64_t opened = srg_timer_opened(timer);
        if (!opened)
            continue;
        const struct statreg_event scope = {
            .type = STATREG_EVENT_SPAN,
            .thread = (uint32_t)__atomic_load_n(&lane->thread_id, __ATOMIC_ACQUIRE),
            .time_ns = opened - 1,
            .name = statreg_node_name_((const struct statreg_node_ *)(timer + 1)),
            .track = __atomic_load_n(&lane->thread_name, __ATOMIC_ACQUIRE)};
        /* Otherwise the lane may have passed to another thread. */
        if (srg_timer_opened(timer) == opened)
            srg_open_spans_add_scope(spans, scope);
    }
}

/* The clock is read first, so all that began before and are found after were open at once. */
void srg_open_spans_find(struct srg_open_spans *spans)
{
    uint64_t now = statreg_now();
    for (size_t i = 0; i < srg_hold_count(); i++)
        if (srg_hold_at(i))
            srg_open_spans_add_hold(spans, srg_hold_at(i));
    for (const struct srg_lane *lane = srg_first_lane(); lane; lane = lane->next)
        find_scopes_of_lane(spans, lane);
    srg_open_spans_measure(spans, now);
}
