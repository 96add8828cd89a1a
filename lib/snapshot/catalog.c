#include "snapshot/catalog.h"

#include <string.h>

struct srg_catalog *srg_catalog_new(size_t room, size_t state_room, size_t place_count)
{
    struct srg_catalog *catalog = malloc(sizeof *catalog + (room + state_room) * sizeof(void *) +
                                         place_count / 8 + room * sizeof(uint32_t));
    if (!catalog)
        return NULL;
    *catalog = (struct srg_catalog){.references = 1, .place_count = place_count};
    catalog->states = (struct srg_state **)&catalog->entries[room];
    catalog->shown = memset(&catalog->states[state_room], 0, place_count / 8);
    catalog->places = (uint32_t *)&catalog->shown[place_count / 64];
    return catalog;
}

void srg_catalog_append(struct srg_catalog *catalog, struct statreg_entry *entry)
{
    srg_entry_hold(entry);
    if (entry->kind == STATREG_COUNTER) {
        uint32_t place = srg_block_place(entry->block, entry->position);
        catalog->places[catalog->count] = place;
        catalog->shown[place / 64] |= UINT64_C(1) << place % 64;
    } else {
        catalog->places[catalog->count] = SRG_HAS_STATE | (uint32_t)catalog->state_count;
        catalog->states[catalog->state_count++] = entry->state;
    }
    catalog->entries[catalog->count++] = entry;
}

void srg_catalog_replace(struct srg_catalog **holder, struct srg_catalog *catalog)
{
    struct srg_catalog *old = *holder;
    *holder = catalog;
    /* Acquire and release: every holder's reads precede the last holder's free. */
    if (!old || __atomic_sub_fetch(&old->references, 1, __ATOMIC_ACQ_REL) != 0)
        return;
    if (old->attachment)
        old->attachment->destroy(old->attachment);
    for (size_t i = 0; i < old->count; i++)
        srg_entry_drop(old->entries[i]);
    free(old);
}

void srg_catalog_share(struct srg_catalog **holder, struct srg_catalog *catalog)
{
    if (catalog)
        __atomic_fetch_add(&catalog->references, 1, __ATOMIC_RELAXED);
    srg_catalog_replace(holder, catalog);
}

struct srg_attachment *srg_catalog_attachment(const struct srg_catalog *catalog)
{
    /* Acquire: pairs with srg_catalog_attach. */
    return __atomic_load_n(&catalog->attachment, __ATOMIC_ACQUIRE);
}

struct srg_attachment *srg_catalog_attach(struct srg_catalog *catalog, struct srg_attachment *offer)
{
    struct srg_attachment *first = NULL;
    /* Release: pairs with srg_catalog_attachment, and with the acquire of a thread that loses. */
    if (__atomic_compare_exchange_n(&catalog->attachment, &first, offer, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
        return offer;
    offer->destroy(offer);
    return first;
}

size_t srg_catalog_search(const struct srg_catalog *catalog, const char *key, size_t length)
{
    for (size_t low = 0, high = srg_catalog_count(catalog); low < high;) {
        size_t middle = low + (high - low) / 2;
        const char *other = catalog->entries[middle]->key;
        int order = strncmp(other, key, length);
        if (order == 0 && other[length] == '\0')
            return middle;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return SIZE_MAX;
}
