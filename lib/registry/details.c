/* Naming a detailed stat's indexes. Names are only ever appended. */
#include <string.h>

#include "base/error.h"
#include "registry/registry.h"
#include "snapshot/details.h"

/* 0 if the stat has these names at these indexes, 1 if it has only the first of them. */
static int compare_by_index(const struct statreg_options *kept, const char *const *names,
                            size_t count)
{
    for (size_t i = 0; i < count && i < kept->detail_count; i++)
        if (strcmp(names[i], kept->details[i]) != 0)
            return srg_fail(-EEXIST, "the stat's details already have other names");
    return count > kept->detail_count;
}

static int append_missing(struct statreg_entry *entry, const char *const *names, size_t count)
{
    struct srg_key *key = srg_entry_key(entry);
    struct srg_kept_options *extended;
    int error = srg_append_details(key->kept, names, count, &extended);
    if (!extended)
        return error;
    error =
        srg_check_flat_keys_in(entry->state->registry, key->text, key->kind, &extended->options);
    /* What was added to an index before it had a name counts in the total alone. */
    struct srg_track *track = &entry->state->track;
    if (!error && !(error = srg_states_collect(&entry->state, 1, 0)) &&
        !srg_track_reserve_details(track, extended->options.detail_count))
        error = srg_no_memory();
    if (error) {
        srg_options_drop(extended);
        return error;
    }
    extended->older = key->kept;
    SRG_HAND_OVER(extended);
    /* Release: pairs with srg_key_kept. */
    __atomic_store_n(&key->kept, extended, __ATOMIC_RELEASE);
    srg_track_name_details(track, key);
    return 0;
}

int srg_add_details(struct statreg_entry *entry, const char *const *names, size_t count,
                    bool by_index)
{
    if (srg_parts_named(entry->state->track.parts) >= count &&
        compare_by_index(srg_entry_options(entry), names, count) == 0)
        return 0;
    srg_lock_both();
    int result = by_index ? compare_by_index(srg_entry_options(entry), names, count) : 1;
    if (result > 0)
        result = append_missing(entry, names, count);
    srg_unlock_both();
    return result;
}

int statreg_set_details(const statreg_detailed *detailed, const char *const names[], size_t count)
{
    struct statreg_entry *entry = detailed ? detailed->handle.entry_ : NULL;
    if (!entry)
        return srg_fail(-EBADF, "the handle is not open");
    struct statreg_options options = {.details = names, .detail_count = count};
    int error = srg_options_check(STATREG_DETAILED, srg_entry_text(entry), &options);
    return error ? error : srg_add_details(entry, names, count, true);
}
