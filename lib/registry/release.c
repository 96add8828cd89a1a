/*
 * Releasing and removing keys.
 *
 * A key whose last owner has left is stamped with the registry's count of releases. A reader notes
 * that count as each publish starts, so one comparison tells whether it has a key's last counts.
 */
#include <sys/param.h>

#include "registry/live.h"

/* Without a publisher, this many released keys keep their runs until they are closed together. */
enum {
    MOST_CLOSING = 1024
};

static void drop_retired(ck_epoch_entry_t *link)
{
    srg_key_drop(srg_entry_key((struct statreg_entry *)link));
}

void srg_counter_clear(const struct statreg_entry *entry)
{
    uint32_t index = srg_block_value_index(entry->block, entry->position);
    for (statreg_reader *reader = &entry->block->registry->default_reader; reader;
         reader = reader->next)
        if (index < reader->baseline_count)
            reader->baselines[index] = 0;
    srg_block_zero(entry->block, entry->position, 1);
}

static void remove_entry(statreg_registry *registry, struct statreg_entry *entry)
{
    srg_table_remove(&registry->table, srg_entry_text(entry));
    if (srg_entry_kind(entry) == STATREG_COUNTER) {
        srg_retire_card(registry, srg_block_detach_card(entry->block, entry->position));
        srg_counter_clear(entry);
        srg_blocks_give_back(&registry->blocks, entry->block, entry->position);
    } else {
        srg_state_free(entry->state, true);
        registry->state_count--;
    }
    registry->released--;
    srg_retire(&entry->retired, drop_retired);
}

/*
 * Removes the keys of the first `releases` releases, or the first `expiries` for those that
 * expired. All are in the listing. Those after the first `delivered` count as unread. Without
 * memory it leaves them for next time.
 */
static void remove_released(statreg_registry *registry, uint64_t releases, uint64_t expiries,
                            uint64_t delivered)
{
    if (releases <= registry->swept && expiries <= registry->swept_expired)
        return;
    const struct srg_listing *old = registry->listing;
    struct srg_listing *kept = srg_listing_like(old);
    if (!kept)
        return;

    srg_lock_keys();
    srg_states_close_released(registry);
    for (size_t i = 0; i < srg_listed_keys(old); i++) {
        struct statreg_entry *entry = srg_listed_entry(old, i);
        if (!srg_entry_released_by(entry,
                                   entry->released_at & SRG_BY_EXPIRY ? expiries : releases)) {
            srg_listing_append(kept, entry);
            continue;
        }
        if (!srg_entry_released_by(entry, delivered))
            srg_drop(registry, SRG_DROP_UNREAD_KEY, 1);
        remove_entry(registry, entry);
    }
    registry->version++;
    srg_reclaim();
    srg_unlock_keys();

    registry->swept = MAX(registry->swept, releases);
    registry->swept_expired = MAX(registry->swept_expired, expiries);
    srg_listing_replace(&registry->listing, kept);
}

void srg_sweep(statreg_registry *registry)
{
    uint64_t taken = registry->default_reader.taken;
    for (const statreg_reader *reader = registry->default_reader.next; reader;
         reader = reader->next)
        if (!reader->owner)
            taken = MIN(taken, reader->taken);
    remove_released(registry, taken, 0, taken);
}

/* How many releases have reached every reader but an unused default one; 0 if there is none. */
static uint64_t delivered_releases(const statreg_registry *registry)
{
    uint64_t delivered = UINT64_MAX;
    for (const statreg_reader *reader = &registry->default_reader; reader; reader = reader->next)
        if (!reader->owner && (reader->has_published || reader != &registry->default_reader))
            delivered = MIN(delivered, reader->has_reset ? reader->taken : reader->seen);
    return delivered == UINT64_MAX ? 0 : delivered;
}

void srg_sweep_expired(statreg_registry *registry)
{
    uint64_t delivered = delivered_releases(registry);
    srg_lock_keys();
    uint64_t expiries = MIN(delivered, registry->last_expiry);
    srg_unlock_keys();
    remove_released(registry, 0, expiries, delivered);
}

static size_t limit_of(const statreg_registry *registry)
{
    return MAX(registry->released_limit, registry->most_owned);
}

/* Under the keys lock: the limit on released keys if they exceed it, else 0. */
static size_t exceeded_limit(const statreg_registry *registry)
{
    return registry->released > limit_of(registry) ? limit_of(registry) : 0;
}

/* An eviction frees at least a quarter of the limit, which pays for the walk over every key. */
static size_t spared_by_eviction(size_t limit)
{
    return limit - limit / 4;
}

size_t srg_room_for_releases(const statreg_registry *registry)
{
    size_t spared = spared_by_eviction(limit_of(registry));
    /* One key that is opened and released over and over makes many releases. */
    size_t unread = MIN(registry->releases - delivered_releases(registry), registry->released);
    return spared - MIN(spared, unread);
}

static void evict_released(statreg_registry *registry)
{
    srg_lock_both();
    srg_states_close_released(registry);
    size_t limit = exceeded_limit(registry);
    srg_unlock_keys();

    struct srg_inventory inventory;
    if (limit && srg_take_inventory(registry, &inventory) == 0 && inventory.releases > limit) {
        uint64_t delivered = delivered_releases(registry);
        uint64_t releases = MAX(delivered, inventory.releases - spared_by_eviction(limit));
        remove_released(registry, releases, releases, delivered);
    }
    srg_unlock_publish();
}

/* Fails for the last owner, who needs the keys lock. */
static bool leave_other_owners(struct statreg_entry *entry)
{
    uint32_t owners = __atomic_load_n(&entry->owners, __ATOMIC_RELAXED);
    SRG_HAND_OVER(&entry->owners);
    /* Release: this owner's updates precede the stamp, by way of the last owner's acquire. */
    while (owners > 1 && !(owners & SRG_PINNED))
        if (__atomic_compare_exchange_n(&entry->owners, &owners, owners - 1, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
            break;
    return owners > 1;
}

/* Under the keys lock. Gives the key's registry if this was its last owner, and else NULL. */
static statreg_registry *leave(struct statreg_entry *entry, uint64_t mark)
{
    /* With no owner left, a stale copy of a handle is being released. */
    for (uint32_t last = 1; last && !leave_other_owners(entry);) {
        last = 1;
        /* Acquire: pairs with leave_other_owners. It fails if a lookup has just joined. */
        if (!__atomic_compare_exchange_n(&entry->owners, &last, 0, false, __ATOMIC_ACQUIRE,
                                         __ATOMIC_RELAXED))
            continue;
        SRG_TAKE_OVER(&entry->owners);
        statreg_registry *registry = srg_entry_registry(entry);
        __atomic_store_n(&entry->released_at, ++registry->releases | mark, __ATOMIC_RELAXED);
        registry->owned--;
        registry->released++;
        if (srg_entry_kind(entry) != STATREG_COUNTER)
            srg_state_note_release(entry->state);
        return registry;
    }
    return NULL;
}

void srg_disown(struct statreg_entry *entry)
{
    if (leave_other_owners(entry))
        return;
    srg_lock_keys();
    statreg_registry *registry = leave(entry, 0);
    bool too_many =
        registry && (exceeded_limit(registry) || registry->closing_count > MOST_CLOSING);
    srg_unlock_keys();
    if (too_many)
        evict_released(registry);
}

void srg_disown_expired(struct statreg_entry *entry)
{
    statreg_registry *registry = leave(entry, SRG_BY_EXPIRY);
    if (registry)
        registry->last_expiry = registry->releases;
}

void statreg_release(struct statreg_handle *handle)
{
    if (!handle || !handle->entry_)
        return;
    struct statreg_entry *entry = handle->entry_;
    *handle = (struct statreg_handle){0};
    srg_disown(entry);
}
