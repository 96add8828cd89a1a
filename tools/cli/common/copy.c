#include "common/copy.h"

#include <statreg/format.h>
#include <statreg/reader.h>
#include <statreg/registry.h>

#include "common/message.h"

void copy_stats(statreg_snapshot *out, const statreg_snapshot *snapshot,
                const struct filter *filter)
{
    struct statreg_snapshot_info info = *statreg_snapshot_get_info(snapshot);
    statreg_registry *registry = allocated(statreg_registry_new());
    struct statreg_stat stat;
    int error = 0;

    for (size_t i = 0; !error && statreg_snapshot_at(snapshot, i, &stat) == 0; i++)
        if (filter_passes(filter, stat.key))
            error = statreg_update_stat(registry, &stat);
    /* The stats of one snapshot agree with each other, so only memory can fail. */
    allocated(error || statreg_publish(registry, out, 0) ? NULL : out);
    statreg_snapshot_set_info(out, &info);
    statreg_registry_free(registry);
}

char *shown_text(const char *text)
{
    char *shown;
    size_t size;
    FILE *stream = allocated(open_memstream(&shown, &size));
    statreg_write_text(text, stream);
    fclose(stream);
    return allocated(shown);
}
