/* The flat view: every figure as an int64 under a key of its own. */
#include <string.h>

#include "base/error.h"
#include "registry/registry.h"
#include "snapshot/snapshot.h"

size_t srg_flat_index(enum statreg_kind kind, const struct statreg_options *options,
                      const char *name)
{
    const char *own;
    for (size_t index = 0; (own = srg_kinds[kind]->flat_name(options, index)); index++)
        if (strcmp(own, name) == 0)
            return index;
    return SIZE_MAX;
}

char *srg_flat_key(char *buffer, const char *key, const char *name)
{
    char *end = stpcpy(buffer, key);
    if (*name)
        stpcpy(stpcpy(end, "/"), name);
    return buffer;
}

/*
 * A flat key is some stat's key, alone or with a slash and a name. This steps `length` down through
 * the possible keys, starting from SIZE_MAX, and gives the name for each; NULL after the last.
 */
static const char *next_split(const char *flat_key, size_t *length)
{
    if (*length == SIZE_MAX)
        return flat_key + (*length = strlen(flat_key));
    while (*length > 1)
        if (flat_key[--*length] == '/' && flat_key[*length + 1])
            return flat_key + *length + 1;
    return NULL;
}

static bool is_taken(statreg_registry *registry, char *flat_key)
{
    const char *name;
    for (size_t length = SIZE_MAX; (name = next_split(flat_key, &length));) {
        char separator = flat_key[length];
        flat_key[length] = '\0';
        const struct statreg_entry *entry = srg_table_find(&registry->table, flat_key, length);
        flat_key[length] = separator;
        if (entry && srg_flat_index(entry->kind, srg_entry_options(entry), name) != SIZE_MAX)
            return true;
    }
    return false;
}

int srg_check_flat_keys(statreg_registry *registry, enum statreg_kind kind, const char *key,
                        const struct statreg_options *options, size_t first)
{
    static char flat_key[SRG_FLAT_KEY_SIZE];
    const char *name;
    for (size_t index = first; (name = srg_kinds[kind]->flat_name(options, index)); index++)
        if (is_taken(registry, srg_flat_key(flat_key, key, name)))
            return srg_fail(-EEXIST, "a flat key would collide with one of another stat, as "
                                     "counter x/sum does with avg x");
    return 0;
}

int statreg_snapshot_get(const statreg_snapshot *snapshot, const char *flat_key, int64_t *value)
{
    if (!snapshot || !flat_key || !value)
        return srg_fail(-EFAULT, "the snapshot, key or result is NULL");
    const char *name;
    for (size_t length = SIZE_MAX; (name = next_split(flat_key, &length));) {
        struct statreg_stat stat;
        size_t at = srg_catalog_search(snapshot->catalog, flat_key, length);
        if (at == SIZE_MAX || statreg_snapshot_at(snapshot, at, &stat) != 0)
            continue;
        size_t index = srg_flat_index(stat.kind, stat.options, name);
        int64_t figure;
        if (index == SIZE_MAX)
            continue;
        if (!srg_kinds[stat.kind]->flat_value(&stat, index, &figure))
            return srg_fail(-ERANGE, "the figure does not fit in an int64");
        *value = figure;
        return 0;
    }
    return srg_fail(-ENOENT, "the snapshot has no such flat key");
}

int statreg_snapshot_each_flat(const statreg_snapshot *snapshot, statreg_flat_visitor *visit,
                               void *context)
{
    char flat_key[SRG_FLAT_KEY_SIZE];
    struct statreg_stat stat;
    for (size_t at = 0; statreg_snapshot_at(snapshot, at, &stat) == 0; at++) {
        const struct srg_kind *kind = srg_kinds[stat.kind];
        const char *name;
        for (size_t index = 0; (name = kind->flat_name(stat.options, index)); index++) {
            int64_t value;
            bool fits = kind->flat_value(&stat, index, &value);
            int result =
                visit(context, srg_flat_key(flat_key, stat.key, name), fits ? &value : NULL);
            if (result)
                return result;
        }
    }
    return 0;
}
