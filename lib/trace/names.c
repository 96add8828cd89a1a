/* Events point at their names, so a name outlives the plugin or buffer that it came from. */
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "live/heap.h"
#include "registry/registry.h"
#include "trace/recorder.h"

static struct srg_roster *trace_names;

static uint64_t hash_of_trace_name(const void *name)
{
    return srg_hash(name, strnlen(name, STATREG_MAX_KEY + 1));
}

static bool same_name(const void *name, const void *sought)
{
    return strcmp(name, sought) == 0;
}

static const char *find_trace_name(const char *name)
{
    return name ? srg_roster_find(&trace_names, hash_of_trace_name(name), same_name, name) : NULL;
}

static int add_name(const char *name, const char **lasting)
{
    if ((*lasting = find_trace_name(name)))
        return 0;
    if (trace_names && trace_names->count == STATREG_MAX_EVENT_NAMES)
        return srg_fail(-ENOSPC, "the recorder holds 65536 names already");
    char *in_file = srg_live_alloc(strlen(name) + 1);
    char *copy = in_file ? memcpy(in_file, name, strlen(name) + 1) : strdup(name);
    if (!copy || !srg_roster_add(&trace_names, copy, hash_of_trace_name)) {
        if (in_file)
            srg_live_free(in_file, strlen(name) + 1);
        else
            free(copy);
        return srg_no_memory();
    }
    *lasting = copy;
    return 0;
}

int srg_intern(const char *name, const char **lasting)
{
    const char *found = find_trace_name(name);
    int error = found ? 0 : srg_check_text(name);
    if (!found && !error) {
        SRG_KEEP_ERRNO;
        srg_lock_keys();
        error = add_name(name, &found);
        srg_unlock_keys();
    }
    if (!error)
        *lasting = found;
    return error;
}

const char *srg_event_name(const char *name)
{
    const char *lasting = find_trace_name(name);
    if (!lasting) {
        SRG_KEEP_ERRORS;
        if (srg_intern(name, &lasting) != 0)
            srg_drop(statreg_global(), SRG_DROP_EVENT, 1);
    }
    return lasting;
}
