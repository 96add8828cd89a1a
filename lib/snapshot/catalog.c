#include "snapshot/catalog.h"

#include <stdlib.h>
#include <string.h>

#include "base/references.h"

struct srg_catalog *srg_catalog_new(size_t room, size_t size)
{
    struct srg_catalog *catalog = calloc(1, size + room * (sizeof(void *) + sizeof(uint32_t)));
    if (!catalog)
        return NULL;
    catalog->references = 1;
    catalog->keys = (struct srg_key **)((char *)catalog + size);
    catalog->indexes = (uint32_t *)&catalog->keys[room];
    return catalog;
}

void srg_catalog_drop(struct srg_catalog *catalog)
{
    if (!catalog || !srg_drop_reference(&catalog->references))
        return;
    if (catalog->attachment)
        catalog->attachment->destroy(catalog->attachment);
    for (size_t i = 0; i < catalog->count; i++)
        srg_key_drop(catalog->keys[i]);
    free(catalog);
}

struct srg_attachment *srg_catalog_attachment(const struct srg_catalog *catalog)
{
    /* Acquire: pairs with srg_catalog_attach. */
    struct srg_attachment *attachment = __atomic_load_n(&catalog->attachment, __ATOMIC_ACQUIRE);
    SRG_TAKE_OVER(attachment);
    return attachment;
}

struct srg_attachment *srg_catalog_attach(struct srg_catalog *catalog, struct srg_attachment *offer)
{
    struct srg_attachment *first = NULL;
    SRG_HAND_OVER(offer);
    /* Release: pairs with srg_catalog_attachment, and with the acquire of a thread that loses. */
    if (__atomic_compare_exchange_n(&catalog->attachment, &first, offer, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
        return offer;
    offer->destroy(offer);
    SRG_TAKE_OVER(first);
    return first;
}

size_t srg_catalog_search(const struct srg_catalog *catalog, const char *key, size_t length)
{
    for (size_t low = 0, high = catalog ? catalog->count : 0; low < high;) {
        size_t middle = low + (high - low) / 2;
        const char *other = catalog->keys[middle]->text;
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
