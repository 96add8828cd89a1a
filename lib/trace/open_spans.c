#include "trace/open_spans.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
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
    struct srg_entries copy;
    if (srg_hold_copy(hold, &copy))
        add_open_entries(spans, copy.items, copy.count);
}

void srg_open_spans_add_scope(struct srg_open_spans *spans, struct statreg_event scope)
{
    add_open_entries(spans, &scope, 1);
}

static int by_id_and_place(const void *left, const void *right)
{
    const struct statreg_event *a = *(struct statreg_event *const *)left;
    const struct statreg_event *b = *(struct statreg_event *const *)right;
    return a->id != b->id ? (a->id > b->id) - (a->id < b->id) : (a > b) - (a < b);
}

/* Takes the name from each span whose id was found before. */
static void unname_repeats(struct srg_open_spans *spans)
{
    struct statreg_event **framed = malloc((spans->count + 1) * sizeof(struct statreg_event *));
    size_t count = 0;
    if (!framed) {
        spans->out_of_memory = true;
        return;
    }
    for (size_t i = 0; i < spans->count; i++)
        if (spans->entries[i].type != SRG_ARGUMENT && spans->entries[i].id)
            framed[count++] = &spans->entries[i];
    qsort(framed, count, sizeof(struct statreg_event *), by_id_and_place);
    for (size_t i = 1; i < count; i++)
        if (framed[i]->id == framed[i - 1]->id)
            framed[i]->name = NULL;
    free(framed);
}

void srg_open_spans_measure(struct srg_open_spans *spans, uint64_t now)
{
    size_t kept = 0;
    bool is_kept = false;
    unname_repeats(spans);
    for (size_t i = 0; i < spans->count; i++) {
        struct statreg_event entry = spans->entries[i];
        if (entry.type != SRG_ARGUMENT) {
            is_kept = entry.name && entry.time_ns <= now;
            entry.duration_ns = now - entry.time_ns;
        }
        if (is_kept)
            spans->entries[kept++] = entry;
    }
    spans->count = kept;
}

void srg_open_spans_free(struct srg_open_spans *spans)
{
    free(spans->entries);
}

/* Every load acquires: it pairs with the lane's writer, and comes before the second look. */
bool srg_scope_on_timer(const struct srg_lane *lane, const struct srg_timer *timer,
                        struct statreg_event *scope)
{
    const struct statreg_node_ *node = (const struct statreg_node_ *)(timer + 1);
    uint64_t opened = __atomic_load_n(&timer->opened, __ATOMIC_ACQUIRE), began = opened, id = 0;
    if (opened & SRG_FRAMED) {
        began = __atomic_load_n(&node->reserved[SRG_FRAME_BEGAN], __ATOMIC_ACQUIRE);
        id = __atomic_load_n(&node->reserved[SRG_FRAME_ID], __ATOMIC_ACQUIRE);
    }
    if (!began)
        return false;
    *scope = (struct statreg_event){
        .type = STATREG_EVENT_SPAN,
        .thread = (uint32_t)__atomic_load_n(&lane->thread_id, __ATOMIC_ACQUIRE),
        .time_ns = began - 1,
        .id = id,
        .name = statreg_node_name_(node),
        .track = __atomic_load_n(&lane->thread_name, __ATOMIC_ACQUIRE)};
    /* Otherwise the timer may have passed to another frame, or the lane to another thread. */
    return !((__atomic_load_n(&timer->opened, __ATOMIC_ACQUIRE) ^ opened) & ~SRG_FRAMED);
}

static void find_scopes_of_lane(struct srg_open_spans *spans, const struct srg_lane *lane)
{
    struct statreg_event scope;
    /* Acquire: pairs with srg_timer_install. */
    for (const struct srg_timer *timer = __atomic_load_n(&lane->timers, __ATOMIC_ACQUIRE); timer;
         timer = timer->sibling)
        if (srg_scope_on_timer(lane, timer, &scope))
            srg_open_spans_add_scope(spans, scope);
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
