/* Events point at their names, so a name outlives the plugin or buffer that it came from. */
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "registry/registry.h"
#include "trace/recorder.h"

static struct srg_table names;

/* A list as well, since leak checkers cannot follow the table's tagged pointers. */
static struct name {
    struct name *older;
    char text[];
} * newest;
static size_t name_count;

static int add_name(const char *name, size_t length, const char **lasting)
{
    if ((*lasting = srg_table_get(&names, name, length)))
        return 0;
    if (name_count == STATREG_MAX_EVENT_NAMES)
        return srg_fail(-ENOSPC, "the recorder holds 65536 names already");
    struct name *copy = malloc(sizeof *copy + length + 1);
    if (!copy || !srg_table_put(&names, memcpy(copy->text, name, length + 1))) {
        free(copy);
        return srg_no_memory();
    }
    copy->older = newest;
    newest = copy;
    name_count++;
    *lasting = copy->text;
    return 0;
}

int srg_intern(const char *name, const char **lasting)
{
    if (!name)
        return srg_check_text(name);
    size_t length = strnlen(name, STATREG_MAX_KEY + 1);
    const char *found = srg_table_get_unlocked(&names, name, length);
    int error = found ? 0 : srg_check_text(name);
    if (!found && !error) {
        srg_lock_keys();
        error = add_name(name, length, &found);
        srg_unlock_keys();
    }
    if (!error)
        *lasting = found;
    return error;
}

const char *srg_event_name(const char *name)
{
    const char *lasting = NULL;
    if (srg_intern(name, &lasting) != 0)
        srg_drop(statreg_global(), SRG_DROP_EVENT, 1);
    return lasting;
}
