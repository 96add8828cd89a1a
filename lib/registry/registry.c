/* The life of a registry. */
#include "registry/registry.h"
#include "registry/expiry.h"

#include <statreg/scope.h>
#include <string.h>

#include "base/error.h"
#include "snapshot/kinds.h"

static statreg_registry global_registry;
static CK_LIST_HEAD(, statreg_registry) other_registries; /* under the keys lock */

statreg_registry *statreg_global(void)
{
    return &global_registry;
}

void srg_registry_init(statreg_registry *registry)
{
    registry->key_limit = STATREG_DEFAULT_KEY_LIMIT;
    registry->released_limit = STATREG_DEFAULT_RELEASED_LIMIT;
    registry->start = registry->profile_start = registry->default_reader.start = srg_instant_now();
    registry->default_reader.registry = registry;
}

statreg_registry *statreg_registry_new(void)
{
    srg_start();
    statreg_registry *registry = calloc(1, sizeof *registry);
    if (!registry) {
        srg_no_memory();
        return NULL;
    }
    srg_registry_init(registry);
    srg_lock_keys();
    CK_LIST_INSERT_HEAD(&other_registries, registry, link);
    srg_unlock_keys();
    return registry;
}

void srg_each_state(void (*visit)(struct srg_state *const *states, size_t count))
{
    for (const statreg_registry *registry = &global_registry; registry;
         registry = registry == &global_registry ? CK_LIST_FIRST(&other_registries)
                                                 : CK_LIST_NEXT(registry, link)) {
        if (registry->listing)
            visit(registry->listing->states, srg_listed_states(registry->listing));
        for (size_t i = 0; i < registry->fresh_count; i++)
            if (srg_entry_kind(registry->fresh[i]) != STATREG_COUNTER)
                visit(&registry->fresh[i]->state, 1);
    }
}

static void abandon(struct statreg_entry *entry)
{
    if (srg_entry_kind(entry) != STATREG_COUNTER)
        srg_state_free(entry->state, true);
    srg_key_drop(srg_entry_key(entry));
}

void statreg_registry_free(statreg_registry *registry)
{
    if (!registry || registry == &global_registry)
        return;
    while (registry->default_reader.next)
        statreg_reader_free(registry->default_reader.next);
    srg_reader_destroy(&registry->default_reader);
    srg_watches_free(registry);

    srg_lock_both();
    CK_LIST_REMOVE(registry, link);
    srg_expiry_abandon(registry);
    for (size_t i = 0; i < registry->fresh_count; i++)
        abandon(registry->fresh[i]);
    for (size_t i = 0; i < srg_listed_keys(registry->listing); i++)
        abandon(srg_listed_entry(registry->listing, i));
    srg_blocks_free(&registry->blocks);
    srg_reclaim();
    srg_unlock_both();

    srg_listing_replace(&registry->listing, NULL);
    srg_table_free(&registry->table);
    srg_roster_free(registry->named, NULL);
    srg_recent_options_free(&registry->recent_options);
    free(registry->fresh);
    free(registry);
}

static int set_limit(statreg_registry *registry, size_t member, size_t limit)
{
    if (!registry)
        return srg_no_registry();
    srg_lock_keys();
    *(size_t *)((char *)registry + member) = limit;
    srg_unlock_keys();
    return 0;
}

int statreg_set_key_limit(statreg_registry *registry, size_t limit)
{
    return set_limit(registry, offsetof(statreg_registry, key_limit), limit);
}

int statreg_set_released_limit(statreg_registry *registry, size_t limit)
{
    return set_limit(registry, offsetof(statreg_registry, released_limit), limit);
}

static int entries_by_key(const void *a, const void *b)
{
    return strcmp(srg_entry_text(*(struct statreg_entry *const *)a),
                  srg_entry_text(*(struct statreg_entry *const *)b));
}

static void merge_in_order(struct srg_listing *merged, const struct srg_listing *old,
                           struct statreg_entry **fresh, size_t fresh_count)
{
    size_t next = 0;
    qsort(fresh, fresh_count, sizeof(void *), entries_by_key);
    for (size_t i = 0; i < srg_listed_keys(old); i++) {
        struct statreg_entry *entry = srg_listed_entry(old, i);
        while (next < fresh_count && entries_by_key(&fresh[next], &entry) < 0)
            srg_listing_append(merged, fresh[next++]);
        srg_listing_append(merged, entry);
    }
    while (next < fresh_count)
        srg_listing_append(merged, fresh[next++]);
}

int srg_take_inventory(statreg_registry *registry, struct srg_inventory *inventory)
{
    struct srg_listing *merged = NULL;

    /* While no key has come or gone, a thread stalled under the keys lock is not waited for. */
    if (!srg_try_lock_keys()) {
        *inventory = registry->inventory;
        if (registry->listing &&
            inventory->version == __atomic_load_n(&registry->version, __ATOMIC_RELAXED))
            return 0;
        srg_lock_keys();
    }
    srg_reclaim();
    *inventory = (struct srg_inventory){registry->releases, registry->version, registry->blocks};
    struct statreg_entry **fresh = registry->fresh;
    size_t fresh_count = registry->fresh_count;
    bool outdated = fresh_count || !registry->listing;
    if (outdated &&
        (merged = srg_listing_new(registry->owned + registry->released, registry->state_count,
                                  registry->blocks.value_count))) {
        registry->fresh = NULL;
        registry->fresh_count = registry->fresh_room = 0;
    }
    srg_unlock_keys();

    if (outdated && !merged)
        return srg_no_memory();
    registry->inventory = *inventory;
    if (!merged)
        return 0;
    if (fresh)
        merge_in_order(merged, registry->listing, fresh, fresh_count);
    srg_listing_replace(&registry->listing, merged);
    free(fresh);
    return 0;
}

static void forget_counts(statreg_registry *registry, const struct srg_inventory *inventory,
                          struct srg_instant now)
{
    for (size_t i = 0; i < srg_listed_states(registry->listing); i++)
        srg_state_clear(registry->listing->states[i]);
    for (struct srg_block *block = inventory->blocks.first; block; block = block->next)
        srg_block_zero(block, block->position, SRG_BLOCK_SIZE);
    for (int cause = 0; cause < SRG_DROP_CAUSES; cause++)
        __atomic_store_n(&registry->drops[cause], 0, __ATOMIC_RELAXED);
    for (statreg_reader *reader = &registry->default_reader; reader; reader = reader->next) {
        srg_reader_forget_baselines(reader);
        reader->seen = reader->taken = inventory->releases;
        reader->start = now;
        if (reader->owner)
            reader->interval_began(reader->owner, now.ns);
    }
    registry->start = now;
    srg_sweep(registry);
}

static void forget_profile(statreg_registry *registry, const struct srg_inventory *inventory,
                           struct srg_instant now)
{
    (void)inventory;
    for (size_t i = 0; i < srg_listed_states(registry->listing); i++) {
        struct srg_state *state = registry->listing->states[i];
        const struct srg_key *key = srg_entry_key(state->handle.entry_);
        if (srg_kinds[key->kind].is_profile || srg_is_scope_cpu(key->kind, key->text))
            srg_state_clear(state);
    }
    registry->profile_start = now;
}

static int collect_and(statreg_registry *registry,
                       void (*forget)(statreg_registry *, const struct srg_inventory *,
                                      struct srg_instant))
{
    if (!registry)
        return srg_no_registry();
    struct srg_instant now = srg_instant_now();
    struct srg_inventory inventory;
    srg_lock_publish();
    int error = srg_take_inventory(registry, &inventory);
    if (!error)
        error = srg_states_collect(registry->listing->states, srg_listed_states(registry->listing),
                                   now.ns);
    if (!error) {
        forget(registry, &inventory, now);
        __atomic_store_n(&registry->timers_zeroed_ns, now.ns, __ATOMIC_RELAXED);
    }
    srg_unlock_publish();
    return error;
}

int statreg_restart(statreg_registry *registry)
{
    return collect_and(registry, forget_counts);
}

int srg_reset_profile(statreg_registry *registry)
{
    return collect_and(registry, forget_profile);
}
