#include "trace/hold.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/error.h"
#include "lane/timer.h"
#include "live/heap.h"
#include "registry/registry.h"
#include "trace/recorder.h"
#include "trace/ring.h"

enum {
    MOST_HOLDS = 1 << 14,
    MOST_HOLDS_OF_A_LANE = 256,
};

static struct srg_hold *all_holds[MOST_HOLDS];
static size_t holds_made;

size_t srg_hold_count(void)
{
    size_t made = __atomic_load_n(&holds_made, __ATOMIC_RELAXED);
    return MIN(made, MOST_HOLDS);
}

/* Acquire: pairs with new_hold. */
static struct srg_hold *hold_at(size_t number)
{
    return __atomic_load_n(&all_holds[number], __ATOMIC_ACQUIRE);
}

const struct srg_hold *srg_hold_at(size_t number)
{
    return hold_at(number);
}

static uint64_t version_of_hold(const struct srg_hold *hold)
{
    return __atomic_load_n(&hold->version, __ATOMIC_ACQUIRE);
}

static void release_hold(struct srg_hold *hold, uint64_t version)
{
    if (version % 2)
        __atomic_compare_exchange_n(&hold->version, &version, version + 1, false, __ATOMIC_RELEASE,
                                    __ATOMIC_RELAXED);
}

bool srg_hold_copy(const struct srg_hold *hold, struct srg_entries *entries, bool *of_scope)
{
    uint64_t version = version_of_hold(hold);
    if (version % 2 == 0)
        return false;
    uint64_t count = __atomic_load_n(&hold->entries.count, __ATOMIC_ACQUIRE);
    entries->count = MIN(count, SRG_MOST_ENTRIES);
    *of_scope = __atomic_load_n(&hold->scope, __ATOMIC_ACQUIRE) != NULL;
    for (size_t i = 0; i < entries->count; i++)
        srg_load_event(&entries->items[i], &hold->entries.items[i]);
    return count && version_of_hold(hold) == version;
}

__attribute__((cold)) static struct srg_hold *new_hold(struct srg_lane *lane)
{
    SRG_KEEP_ERRORS;
    size_t number = __atomic_fetch_add(&holds_made, 1, __ATOMIC_RELAXED);
    if (number >= MOST_HOLDS)
        return NULL;
    struct srg_hold *hold = srg_live_alloc(sizeof *hold);
    if (!hold && !(hold = calloc(1, sizeof *hold)))
        return NULL;
    hold->number = number;
    hold->sibling = lane->holds;
    lane->holds = hold;
    if (srg_live)
        srg_live_list(&srg_live->holds, &hold->link);
    __atomic_store_n(&all_holds[number], hold, __ATOMIC_RELEASE);
    return hold;
}

static void release_scope_hold(struct srg_lane *lane, struct srg_hold *hold)
{
    release_hold(hold, version_of_hold(hold));
    __atomic_store_n(&hold->scope, NULL, __ATOMIC_RELEASE);
    lane->scope_holds--;
}

static uint64_t opened_of_node(const struct statreg_node_ *node)
{
    return srg_timer_opened((const struct srg_timer *)statreg_timer_of_(node));
}

/* A scope that ends while the recorder is off leaves its hold behind. */
static void release_if_scope_is_over(struct srg_lane *lane, struct srg_hold *hold)
{
    if (hold->scope && opened_of_node(hold->scope) != hold->entries.items[0].time_ns + 1)
        release_scope_hold(lane, hold);
}

static struct srg_hold *find_free_hold(struct srg_lane *lane)
{
    size_t count = 0;
    for (struct srg_hold *hold = lane->holds; hold; hold = hold->sibling, count++) {
        release_if_scope_is_over(lane, hold);
        if (version_of_hold(hold) % 2 == 0)
            return hold;
    }
    return count < MOST_HOLDS_OF_A_LANE ? new_hold(lane) : NULL;
}

static uint64_t fill_hold(const void *owner, const struct statreg_node_ *scope,
                          struct srg_entries *entries)
{
    struct srg_lane *lane = srg_sign_event(entries->items) ? srg_this_thread()->lane : NULL;
    struct srg_hold *hold = lane ? find_free_hold(lane) : NULL;
    if (!hold)
        return 0;
    for (size_t i = 0; i < entries->count; i++)
        srg_store_event(&hold->entries.items[i], &entries->items[i]);
    __atomic_store_n(&hold->entries.count, entries->count, __ATOMIC_RELEASE);
    __atomic_store_n(&hold->scope, scope, __ATOMIC_RELEASE);
    __atomic_store_n(&hold->owner, owner, __ATOMIC_RELEASE);
    lane->scope_holds += scope != NULL;
    uint64_t version = version_of_hold(hold) + 1;
    __atomic_store_n(&hold->version, version, __ATOMIC_RELEASE);
    return version * MOST_HOLDS + hold->number;
}

uint64_t srg_hold_span(const void *owner, struct statreg_event span,
                       const struct statreg_argument *arguments, size_t count)
{
    if (!span.name)
        return 0;
    struct srg_entries entries;
    srg_start_entries(&entries, span);
    srg_add_arguments(&entries, arguments, count);
    return fill_hold(owner, NULL, &entries);
}

void srg_release_span(uint64_t ticket)
{
    struct srg_hold *hold = ticket ? hold_at(ticket % MOST_HOLDS) : NULL;
    if (hold)
        release_hold(hold, ticket / MOST_HOLDS);
}

static void release_spans(const void *owner, bool of_any_owner)
{
    for (size_t i = 0; i < srg_hold_count(); i++) {
        struct srg_hold *hold = hold_at(i);
        uint64_t version = hold ? version_of_hold(hold) : 0;
        if (hold && !__atomic_load_n(&hold->scope, __ATOMIC_ACQUIRE) &&
            (of_any_owner || __atomic_load_n(&hold->owner, __ATOMIC_ACQUIRE) == owner))
            release_hold(hold, version);
    }
}

void srg_release_spans_of(const void *owner)
{
    release_spans(owner, false);
}

/* With a live file the child has new lanes, and so new holds. Numbers are not used again. */
void srg_holds_in_child(void)
{
    for (size_t i = 0; srg_live && i < srg_hold_count(); i++)
        if (all_holds[i] && srg_live_holds(all_holds[i]))
            all_holds[i] = NULL;
    release_spans(NULL, true);
}

bool srg_take_scope_entries(const struct statreg_node_ *scope, uint64_t start,
                            struct srg_entries *entries)
{
    struct srg_lane *lane = srg_this_thread()->lane;
    for (struct srg_hold *hold = lane ? lane->holds : NULL; hold; hold = hold->sibling) {
        bool of_scope;
        if (hold->scope == scope && hold->entries.items[0].time_ns == start) {
            bool is_whole = srg_hold_copy(hold, entries, &of_scope);
            release_scope_hold(lane, hold);
            return is_whole;
        }
        release_if_scope_is_over(lane, hold);
    }
    return false;
}

/* The innermost scope, if it is being traced, and the entries that it has so far. */
static const struct statreg_node_ *take_innermost_scope(struct srg_entries *entries)
{
    const struct statreg_node_ *scope = srg_this_thread()->view.scope;
    uint64_t opened = scope && srg_tracing(STATREG_EVENT_SPAN) ? opened_of_node(scope) : 0;
    if (opened && !srg_take_scope_entries(scope, opened - 1, entries))
        srg_start_entries(entries, (struct statreg_event){.type = STATREG_EVENT_SPAN,
                                                          .time_ns = opened - 1,
                                                          .name = statreg_node_name_(scope)});
    return opened ? scope : NULL;
}

static void hold_scope(const struct statreg_node_ *scope, struct srg_entries *entries)
{
    if (!fill_hold(NULL, scope, entries))
        srg_drop(statreg_global(), SRG_DROP_EVENT, 1);
}

void statreg_trace_arguments(const struct statreg_argument *arguments, size_t count)
{
    struct srg_entries entries;
    const struct statreg_node_ *scope = take_innermost_scope(&entries);
    if (scope) {
        srg_add_arguments(&entries, arguments, count);
        hold_scope(scope, &entries);
    }
}

void statreg_trace_source(const char *file, int line)
{
    struct srg_entries entries;
    const struct statreg_node_ *scope = take_innermost_scope(&entries);
    if (scope) {
        srg_add_source(&entries, file, line);
        hold_scope(scope, &entries);
    }
}
