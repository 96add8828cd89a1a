#include "trace/hold.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/error.h"
#include "lane/lane.h"
#include "live/heap.h"
#include "os/system.h"
#include "trace/recorder.h"
#include "trace/ring.h"

enum {
    MOST_HOLDS = 1 << 14,
    MOST_HOLDS_OF_A_LIST = 256,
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

bool srg_hold_copy(const struct srg_hold *hold, struct srg_entries *entries)
{
    uint64_t version = version_of_hold(hold);
    if (version % 2 == 0)
        return false;
    uint64_t count = __atomic_load_n(&hold->entries.count, __ATOMIC_ACQUIRE);
    entries->count = MIN(count, SRG_MOST_ENTRIES);
    for (size_t i = 0; i < entries->count; i++)
        srg_load_event(&entries->items[i], &hold->entries.items[i]);
    return count && version_of_hold(hold) == version;
}

__attribute__((cold)) static struct srg_hold *new_hold(void)
{
    SRG_KEEP_ERRORS;
    size_t number = __atomic_fetch_add(&holds_made, 1, __ATOMIC_RELAXED);
    if (number >= MOST_HOLDS)
        return NULL;
    struct srg_hold *hold = srg_live_alloc(sizeof *hold);
    if (!hold && !(hold = calloc(1, sizeof *hold)))
        return NULL;
    hold->number = number;
    if (srg_live)
        srg_live_list(&srg_live->holds, &hold->link);
    __atomic_store_n(&all_holds[number], hold, __ATOMIC_RELEASE);
    return hold;
}

/* Takes a hold that is not in use out of the list, or else makes one. */
static struct srg_hold *take_free_hold(struct srg_hold **link, bool may_evict)
{
    for (size_t count = 1; *link; link = &(*link)->sibling, count++) {
        struct srg_hold *hold = *link;
        if (count >= MOST_HOLDS_OF_A_LIST && may_evict)
            release_hold(hold, version_of_hold(hold));
        if (version_of_hold(hold) % 2 == 0) {
            *link = hold->sibling;
            return hold;
        }
        if (count >= MOST_HOLDS_OF_A_LIST)
            return NULL;
    }
    return new_hold();
}

static uint64_t fill_hold(const void *owner, struct srg_entries *entries)
{
    if (!srg_sign_event(entries->items))
        return 0;
    struct srg_lane *lane = srg_this_thread()->lane;
    struct srg_hold **list = owner ? &lane->call_holds : &lane->scope_holds;
    struct srg_hold *hold = take_free_hold(list, owner != NULL);
    if (!hold)
        return 0;
    hold->sibling = *list;
    *list = hold;
    for (size_t i = 0; i < entries->count; i++)
        srg_store_event(&hold->entries.items[i], &entries->items[i]);
    __atomic_store_n(&hold->entries.count, entries->count, __ATOMIC_RELEASE);
    __atomic_store_n(&hold->owner, owner, __ATOMIC_RELEASE);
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
    return fill_hold(owner, &entries);
}

uint64_t srg_hold_scope(struct srg_entries *entries)
{
    return fill_hold(NULL, entries);
}

void srg_release_span(uint64_t ticket)
{
    struct srg_hold *hold = ticket ? hold_at(ticket % MOST_HOLDS) : NULL;
    if (hold)
        release_hold(hold, ticket / MOST_HOLDS);
}

void srg_release_spans_of(const void *owner)
{
    for (size_t i = 0; i < srg_hold_count(); i++) {
        struct srg_hold *hold = hold_at(i);
        uint64_t version = hold ? version_of_hold(hold) : 0;
        if (hold && __atomic_load_n(&hold->owner, __ATOMIC_ACQUIRE) == owner)
            release_hold(hold, version);
    }
}

/* With a live file the child has new lanes, and so new holds. Numbers are not used again. */
void srg_holds_in_child(void)
{
    struct srg_thread *thread = srg_this_thread();
    uint32_t id_in_parent = thread->id;
    thread->id = srg_system_thread_id();
    for (size_t i = 0; i < srg_hold_count(); i++) {
        struct srg_hold *hold = all_holds[i];
        if (!hold || (srg_live && srg_live_holds(hold)))
            all_holds[i] = NULL;
        else if (!hold->owner && hold->entries.items[0].thread == id_in_parent)
            hold->entries.items[0].thread = thread->id;
        else
            release_hold(hold, hold->version);
    }
}
