/* The life of a registry. */
#include "registry/registry.h"

#include <statreg/scope.h>
#include <string.h>

#include "base/error.h"
#include "lane/bank.h"
#include "registry/shortcut.h"
#include "snapshot/kind.h"

static statreg_registry global;

statreg_registry *statreg_global(void)
{
    return &global;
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
    if (registry)
        srg_registry_init(registry);
    else
        srg_no_memory();
    return registry;
}

static void abandon(struct statreg_entry **entries, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (entries[i]->kind != STATREG_COUNTER)
            srg_state_free(entries[i]->state);
        srg_entry_drop(entries[i]);
    }
}

void statreg_registry_free(statreg_registry *registry)
{
    if (!registry || registry == &global)
        return;
    while (registry->default_reader.next)
        statreg_reader_free(registry->default_reader.next);
    srg_reader_destroy(&registry->default_reader);
    srg_watches_free(registry);

    srg_lock_both();
    abandon(registry->fresh, registry->fresh_count);
    if (registry->catalog)
        abandon(registry->catalog->entries, registry->catalog->count);
    srg_blocks_free(&registry->blocks);
    srg_reclaim();
    srg_unlock_both();

    srg_catalog_replace(&registry->catalog, NULL);
    srg_table_free(&registry->table);
    srg_shortcuts_free(registry->shortcuts);
    srg_recent_abouts_free(&registry->abouts);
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

static int by_key(const void *a, const void *b)
{
    return strcmp((*(struct statreg_entry *const *)a)->key,
                  (*(struct statreg_entry *const *)b)->key);
}

static void merge_in_order(struct srg_catalog *merged, const struct srg_catalog *old,
                           struct statreg_entry **fresh, size_t fresh_count)
{
    size_t next = 0;
    qsort(fresh, fresh_count, sizeof(void *), by_key);
    for (size_t i = 0; i < srg_catalog_count(old); i++) {
        while (next < fresh_count && by_key(&fresh[next], &old->entries[i]) < 0)
            srg_catalog_append(merged, fresh[next++]);
        srg_catalog_append(merged, old->entries[i]);
    }
    while (next < fresh_count)
        srg_catalog_append(merged, fresh[next++]);
}

int srg_registry_census(statreg_registry *registry, struct srg_census *census)
{
    struct srg_catalog *merged = NULL;

    /* While no key has come or gone, a thread stalled under the keys lock is not waited for. */
    if (!srg_try_lock_keys()) {
        *census = registry->census;
        if (registry->catalog &&
            census->version == __atomic_load_n(&registry->version, __ATOMIC_RELAXED))
            return 0;
        srg_lock_keys();
    }
    srg_reclaim();
    *census = (struct srg_census){registry->releases, registry->version, registry->blocks};
    struct statreg_entry **fresh = registry->fresh;
    size_t fresh_count = registry->fresh_count;
    bool outdated = fresh_count || !registry->catalog;
    if (outdated && (merged = srg_catalog_new(registry->owned + registry->released,
                                              registry->state_count, registry->blocks.places))) {
        registry->fresh = NULL;
        registry->fresh_count = registry->fresh_room = 0;
    }
    srg_unlock_keys();

    if (outdated && !merged)
        return srg_no_memory();
    registry->census = *census;
    if (!merged)
        return 0;
    if (fresh)
        merge_in_order(merged, registry->catalog, fresh, fresh_count);
    srg_catalog_replace(&registry->catalog, merged);
    free(fresh);
    return 0;
}

static int forget_counts(statreg_registry *registry, const struct srg_census *census,
                         struct srg_instant now)
{
    for (struct srg_block *block = census->blocks.first; block; block = block->next)
        if (!srg_block_reserve_origins(block))
            return srg_no_memory();
    for (size_t i = 0; i < registry->catalog->state_count; i++)
        srg_state_clear(registry->catalog->states[i]);
    for (struct srg_block *block = census->blocks.first; block; block = block->next)
        srg_block_zero(block, block->position, SRG_BLOCK_SIZE);
    for (int cause = 0; cause < SRG_DROP_CAUSES; cause++)
        __atomic_store_n(&registry->drops[cause], 0, __ATOMIC_RELAXED);
    for (statreg_reader *reader = &registry->default_reader; reader; reader = reader->next) {
        free(reader->baselines);
        reader->baselines = NULL;
        reader->baseline_count = 0;
        reader->seen = reader->taken = census->releases;
        reader->start = now;
        if (reader->owner)
            reader->interval_began(reader->owner, now.ns);
    }
    registry->start = now;
    srg_sweep(registry);
    return 0;
}

static int forget_profile(statreg_registry *registry, const struct srg_census *census,
                          struct srg_instant now)
{
    (void)census;
    for (size_t i = 0; i < registry->catalog->count; i++)
        if (srg_kinds[registry->catalog->entries[i]->kind]->is_profile)
            srg_state_clear(registry->catalog->entries[i]->state);
    registry->profile_start = now;
    return 0;
}

static int collect_and(statreg_registry *registry,
                       int (*forget)(statreg_registry *, const struct srg_census *,
                                     struct srg_instant))
{
    if (!registry)
        return srg_no_registry();
    struct srg_instant now = srg_instant_now();
    struct srg_census census;
    srg_lock_publish();
    int error = srg_registry_census(registry, &census);
    if (!error)
        error =
            srg_banks_collect(registry->catalog->states, registry->catalog->state_count, now.ns);
    if (!error)
        error = forget(registry, &census, now);
    srg_unlock_publish();
    return error;
}

int statreg_restart(statreg_registry *registry)
{
    return collect_and(registry, forget_counts);
}

int statreg_profile_reset(statreg_registry *registry)
{
    return collect_and(registry, forget_profile);
}
