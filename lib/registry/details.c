/* Naming a detailed stat's indexes. Names are only ever appended. */
#include <string.h>

#include "base/error.h"
#include "registry/registry.h"
#include "snapshot/kind.h"

/* 0 if the stat has these names at these indexes, 1 if it has only the first of them. */
static int compare_by_index(const struct statreg_options *kept, const char *const *names,
                            size_t count)
{
    for (size_t i = 0; i < count && i < kept->detail_count; i++)
        if (strcmp(names[i], kept->details[i]) != 0)
            return srg_fail(-EEXIST, "the stat's details already have other names");
    return count > kept->detail_count;
}

static int replace_about(struct statreg_entry *entry, const struct statreg_options *extended)
{
    size_t old_count = srg_entry_options(entry)->detail_count;
    if (extended->detail_count == old_count)
        return 0;
    if (extended->detail_count > STATREG_MAX_BUCKETS)
        return srg_fail(-EINVAL, "a stat has more than 2048 details");
    /* Flat key 0 is the total. */
    int error = srg_check_flat_keys(entry->state->registry, STATREG_DETAILED, entry->key, extended,
                                    old_count + 1);
    if (error)
        return error;
    struct srg_about *about = srg_about_new(entry->about ? entry->about->name : NULL, extended);
    if (!about)
        return srg_no_memory();
    about->older = entry->about;
    /* Release: pairs with srg_entry_about. */
    __atomic_store_n(&entry->about, about, __ATOMIC_RELEASE);
    return 0;
}

static int append_missing(struct statreg_entry *entry, const char *const *names, size_t count)
{
    const struct statreg_options *kept = srg_entry_options(entry);
    const char **all = malloc((kept->detail_count + count) * sizeof *all);
    if (!all)
        return srg_no_memory();
    struct statreg_options extended = *kept;
    extended.details = all;
    for (size_t i = 0; i < kept->detail_count; i++)
        all[i] = kept->details[i];
    for (size_t i = 0; i < count; i++)
        if (srg_flat_index(STATREG_DETAILED, kept, names[i]) == SIZE_MAX)
            all[extended.detail_count++] = names[i];
    int error = replace_about(entry, &extended);
    free(all);
    return error;
}

int srg_add_details(struct statreg_entry *entry, const char *const *names, size_t count,
                    bool by_index)
{
    if (compare_by_index(srg_entry_options(entry), names, count) == 0)
        return 0;
    srg_lock_keys();
    int result = by_index ? compare_by_index(srg_entry_options(entry), names, count) : 1;
    if (result > 0)
        result = append_missing(entry, names, count);
    srg_unlock_keys();
    return result;
}

int statreg_set_details(const statreg_detailed *detailed, const char *const names[], size_t count)
{
    struct statreg_entry *entry = detailed ? detailed->handle.entry_ : NULL;
    if (!entry)
        return srg_fail(-EBADF, "the handle is not open");
    struct statreg_options options = {.details = names, .detail_count = count};
    int error = srg_options_check(STATREG_DETAILED, entry->key, &options);
    return error ? error : srg_add_details(entry, names, count, true);
}
