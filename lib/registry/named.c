#include "registry/named.h"

#include "base/error.h"

static uint64_t hash_of_named(const void *entry)
{
    return srg_roster_hash(srg_entry_text(entry), srg_entry_key(entry)->length);
}

static bool has_text(const void *entry, const void *text)
{
    return strcmp(srg_entry_text(entry), text) == 0;
}

struct statreg_entry *srg_named_find(statreg_registry *registry, const char *key, size_t length)
{
    return srg_roster_find(&registry->named, srg_roster_hash(key, length), has_text, key);
}

bool srg_named_add(statreg_registry *registry, struct statreg_entry *entry)
{
    return srg_roster_add(&registry->named, entry, hash_of_named);
}

int srg_named_open(statreg_registry *registry, enum statreg_kind kind, const char *name,
                   struct statreg_entry **entry)
{
    size_t length = name ? strnlen(name, STATREG_MAX_KEY + 1) : 0;
    *entry = registry && name ? srg_named_find(registry, name, length) : NULL;
    if (*entry && srg_entry_key(*entry)->declared_kind == kind)
        return 0;

    SRG_KEEP_ERRNO;
    int error = srg_open(registry, kind, name, NULL, SRG_PIN, entry);
    if (error)
        return error;
    /* The table has the key meanwhile, so rather than wait or fail this is left to a later call. */
    if (!srg_named_find(registry, name, length) && srg_try_lock_keys()) {
        if (!srg_named_find(registry, name, length))
            srg_named_add(registry, *entry);
        srg_unlock_keys();
    }
    return 0;
}
