/* A metadata string is the label of a gauge, so every format and merge carries it unaided. */
#include <ck_queue.h>
#include <statreg/scope.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "registry/registry.h"

#define PREFIX "metadata/"

struct metadata_item {
    CK_LIST_ENTRY(metadata_item) link;
    statreg_gauge gauge; /* of its current string */
    char name[];
};

/* Under the keys lock. The list is for leak checkers, which cannot follow the table's pointers. */
static struct srg_table metadata_items;
static CK_LIST_HEAD(, metadata_item) listed;

static struct metadata_item *item_named(const char *name, bool create)
{
    size_t length = strlen(name);
    char *found = srg_table_get(&metadata_items, name, length);
    if (found)
        return (struct metadata_item *)(found - offsetof(struct metadata_item, name));
    struct metadata_item *item = create ? calloc(1, sizeof *item + length + 1) : NULL;
    if (item && srg_table_put(&metadata_items, memcpy(item->name, name, length + 1))) {
        CK_LIST_INSERT_HEAD(&listed, item, link);
        return item;
    }
    free(item);
    return NULL;
}

int statreg_set_metadata(const char *name, const char *value)
{
    char key[sizeof PREFIX + STATREG_MAX_KEY];
    int error = srg_check_text(name);
    if (error)
        return error;
    stpcpy(stpcpy(key, PREFIX), name);

    statreg_gauge gauge = {0};
    struct statreg_options options = {.labels = &(struct statreg_label){"value", value},
                                      .label_count = 1};
    if (value && (error = statreg_gauge_open(&gauge, statreg_global(), key, &options)))
        return error;

    srg_lock_keys();
    struct metadata_item *item = item_named(name, value != NULL);
    bool failed = value && !item;
    if (item) {
        statreg_gauge old = item->gauge;
        if (old.handle.entry_ != gauge.handle.entry_)
            statreg_gauge_set(&old, 0);
        statreg_gauge_set(&gauge, 1);
        item->gauge = gauge;
        gauge = old;
        if (!value) {
            srg_table_remove(&metadata_items, item->name);
            CK_LIST_REMOVE(item, link);
            free(item);
        }
    }
    srg_unlock_keys(); /* NOLINT(clang-analyzer-unix.Malloc): the list keeps it, in assembly */
    statreg_release(&gauge.handle);
    return failed ? srg_no_memory() : 0;
}
