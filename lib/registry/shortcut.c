#include "registry/shortcut.h"

#include "registry/process.h"

enum {
    FIRST_CAPACITY = 64
};

_Static_assert(STATREG_MAX_KEY <= UINT16_MAX, "a shortcut holds its key's length");

static void insert(struct srg_shortcuts *shortcuts, struct statreg_entry *entry, size_t length)
{
    uint64_t hash = srg_hash(srg_entry_text(entry), length);
    size_t i = hash & shortcuts->mask;
    while (shortcuts->items[i].entry)
        i = (i + 1) & shortcuts->mask;

    struct srg_shortcut *item = &shortcuts->items[i];
    item->position = entry->position;
    item->length = (uint16_t)length;
    item->tag = srg_shortcut_tag(hash);
    /* Release: pairs with srg_shortcut_find. */
    __atomic_store_n(&item->entry, entry, __ATOMIC_RELEASE);
    shortcuts->count++;
}

static bool grow(struct srg_shortcuts **holder)
{
    struct srg_shortcuts *old = *holder;
    size_t old_capacity = old ? old->mask + 1 : 0;
    size_t capacity = old ? 2 * old_capacity : FIRST_CAPACITY;
    struct srg_shortcuts *grown = calloc(1, sizeof *grown + capacity * sizeof grown->items[0]);
    if (!grown)
        return false;
    grown->outgrown = old;
    grown->mask = capacity - 1;
    for (size_t i = 0; i < old_capacity; i++)
        if (old->items[i].entry)
            insert(grown, old->items[i].entry, old->items[i].length);
    /* Release: pairs with srg_shortcut_find. */
    __atomic_store_n(holder, grown, __ATOMIC_RELEASE);
    return true;
}

void srg_shortcut_make(struct srg_shortcuts **holder, struct statreg_entry *entry)
{
    if (!srg_try_lock_keys())
        return;
    size_t length = strlen(srg_entry_text(entry));
    bool has_room = *holder && (*holder)->count <= (*holder)->mask / 2;
    if (!srg_shortcut_find(holder, srg_entry_text(entry), length) && (has_room || grow(holder)))
        insert(*holder, entry, length);
    srg_unlock_keys();
}

void srg_shortcuts_free(struct srg_shortcuts *shortcuts)
{
    for (struct srg_shortcuts *outgrown; shortcuts; shortcuts = outgrown) {
        outgrown = shortcuts->outgrown;
        free(shortcuts);
    }
}
