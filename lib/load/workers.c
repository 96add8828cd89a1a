#include "workers/workers.h"

#include <errno.h>
#include <stdlib.h>

#include "common/message.h"
#include "workers/archive.h"

static const struct gauge_rules sums;

struct reading {
    struct directory directory;
    bool lacks_folding;
    statreg_snapshot *snapshot; /* the file in hand */
    struct total *total;
    struct total *archive; /* the next one, or NULL if none is to be written */
    struct file_counts *counts;
};

/* The archive keeps only what the total shows, so that folding changes nothing. */
static int add_file(struct reading *reading, const char *name, bool ended, struct total *archive)
{
    int error = directory_load(&reading->directory, name, reading->snapshot);
    if (error)
        return error;
    const struct statreg_snapshot_info *info = statreg_snapshot_get_info(reading->snapshot);
    char *path = text_of("%s/%s", reading->directory.path, name);
    total_begin(reading->total, path, info, ended);
    if (archive)
        total_begin(archive, path, info, true);
    free(path);

    struct statreg_stat stat;
    for (size_t i = 0; statreg_snapshot_at(reading->snapshot, i, &stat) == 0; i++)
        if (!total_add(reading->total, &stat) || (archive && !total_add(archive, &stat)))
            reading->counts->mismatched++;
    reading->counts->added++;
    return 0;
}

static bool belongs_in_archive(const struct reading *reading, const struct worker_file *file)
{
    return file->state == ENDED || (file->state == FOLDING && reading->lacks_folding);
}

static bool is_damage(int error)
{
    return error == -EBADMSG || error == -ENODATA || error == -ENOTSUP || error == -EFBIG;
}

static bool add_worker(struct reading *reading, struct worker_file *file)
{
    bool living = file->state == LIVING, archived = belongs_in_archive(reading, file);
    if (!living && !archived && file->state != JUST_ENDED)
        return true;
    int error = add_file(reading, file->name, !living, archived ? reading->archive : NULL);
    bool lost = !living && is_damage(error);
    file->counted = !error;
    reading->counts->living += living;
    reading->counts->damaged += lost;
    return !error || error == -ENOENT || lost;
}

static bool add_files(struct reading *reading)
{
    struct directory *directory = &reading->directory;
    bool may_fold = directory->exclusive && archive_sweep(directory, reading->lacks_folding);
    bool any_to_fold = false;

    for (size_t i = 0; i < directory->count; i++) {
        struct worker_file *file = &directory->files[i];
        if (may_fold && !reading->archive && belongs_in_archive(reading, file))
            reading->archive = total_new(&sums);
        if (!add_worker(reading, file))
            return false;
        any_to_fold |= file->counted && belongs_in_archive(reading, file);
    }
    int error = add_file(reading, ARCHIVE_NAME, true, reading->archive);
    if (error && error != -ENOENT)
        return false;
    if (may_fold && any_to_fold) {
        total_finish(reading->archive, reading->snapshot);
        archive_replace(directory, reading->snapshot);
    }
    return true;
}

bool add_directory(struct total *total, const char *path, bool fold, struct file_counts *counts)
{
    struct reading reading = {
        .snapshot = allocated(statreg_snapshot_new()), .total = total, .counts = counts};
    *counts = (struct file_counts){0};
    bool added = directory_open(&reading.directory, path, fold) &&
                 archive_lacks_folding(&reading.directory, &reading.lacks_folding) &&
                 add_files(&reading);
    directory_close(&reading.directory);
    total_free(reading.archive);
    statreg_snapshot_free(reading.snapshot);
    return added;
}

bool read_workers(const char *path, statreg_snapshot *out, struct file_counts *counts)
{
    struct total *total = total_new(&sums);
    bool added = add_directory(total, path, false, counts);
    if (added && counts->added)
        total_finish(total, out);
    total_free(total);
    return added;
}
