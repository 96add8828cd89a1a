#include "workers/workers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <statreg/load.h>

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

/* Complains of any error but -ENOENT. */
static int load(struct reading *reading, const char *name, const char *path)
{
    int fd = openat(reading->directory.fd, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) {
        int error = -errno;
        if (error != -ENOENT)
            directory_failure(&reading->directory, "open", name);
        return error;
    }
    FILE *stream = allocated(fdopen(fd, "r"));
    struct stat status;
    int error = -EBADMSG;
    if (fstat(fd, &status) == 0 && !S_ISREG(status.st_mode))
        complain("%s is not a regular file", path);
    else if ((error = statreg_load(path, stream, reading->snapshot, NULL)))
        complain("%s", statreg_last_error());
    fclose(stream);
    return error;
}

/* The archive keeps only what the total shows, so that folding changes nothing. */
static void add_stats(struct reading *reading, const char *path, bool ended, struct total *archive)
{
    const struct statreg_snapshot_info *info = statreg_snapshot_get_info(reading->snapshot);
    struct statreg_stat stat;

    total_begin(reading->total, path, info, ended);
    if (archive)
        total_begin(archive, path, info, true);
    for (size_t i = 0; statreg_snapshot_at(reading->snapshot, i, &stat) == 0; i++)
        if (!total_add(reading->total, &stat) || (archive && !total_add(archive, &stat)))
            reading->counts->mismatched++;
    reading->counts->added++;
}

static int add_file(struct reading *reading, const char *name, bool ended, struct total *archive)
{
    char *path = text_of("%s/%s", reading->directory.path, name);
    int error = load(reading, name, path);
    if (!error)
        add_stats(reading, path, ended, archive);
    free(path);
    return error;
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
        total_publish(reading->archive, reading->snapshot);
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
        total_publish(total, out);
    total_free(total);
    return added;
}
