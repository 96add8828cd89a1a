#include "registry/listing.h"

struct srg_listing *srg_listing_new(size_t key_room, size_t state_room, size_t value_count)
{
    struct srg_listing *listing = (struct srg_listing *)srg_catalog_new(
        key_room, sizeof *listing + state_room * sizeof(void *) + value_count / 8);
    if (!listing)
        return NULL;
    listing->catalog.value_count = value_count;
    listing->states = (struct srg_state **)(listing + 1);
    listing->shown = (uint64_t *)&listing->states[state_room];
    return listing;
}

struct srg_listing *srg_listing_like(const struct srg_listing *model)
{
    return srg_listing_new(model->catalog.count, model->catalog.record_count,
                           model->catalog.value_count);
}

void srg_listing_append(struct srg_listing *listing, struct statreg_entry *entry)
{
    uint32_t index;
    if (srg_entry_kind(entry) == STATREG_COUNTER) {
        index = srg_block_value_index(entry->block, entry->position);
        listing->shown[index / 64] |= UINT64_C(1) << index % 64;
    } else {
        index = (uint32_t)listing->catalog.record_count++;
        listing->states[index] = entry->state;
    }
    srg_catalog_append(&listing->catalog, srg_key_hold(srg_entry_key(entry)), index);
}

void srg_listing_replace(struct srg_listing **holder, struct srg_listing *listing)
{
    srg_catalog_drop((struct srg_catalog *)*holder);
    *holder = listing;
}
