/* The total of a directory that workers write into. */
#include <fcntl.h>
#include <statreg/live.h>
#include <statreg/load.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "archive.h"
#include "fault.h"
#include "source.h"

struct reading {
    struct srg_directory directory;
    bool lacks_folding;
    bool keeps_last_values;
    statreg_snapshot *snapshot; /* the file in hand */
    statreg_sum *sum;
    statreg_sum *archive; /* the next one, or NULL if none is to be written */
    struct statreg_worker_counts counts;
};

static int read_report(struct reading *reading, const char *name, const char *path)
{
    const struct srg_directory *directory = &reading->directory;
    int fd = openat(directory->fd, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC), error;
    FILE *stream = fd < 0 ? NULL : fdopen(fd, "r");
    struct stat status;

    if (!stream) {
        error = srg_directory_fail(directory, "open", name);
        if (fd >= 0)
            close(fd);
        return error;
    }
    if (fstat(fd, &status) == 0 && !S_ISREG(status.st_mode))
        error = srg_load_fail_with(-EBADMSG, "%s is not a regular file", path);
    else
        error = statreg_load(path, stream, reading->snapshot, NULL);
    fclose(stream);
    return error;
}

/* One that was not made yet at the listing counts as absent, as one that came after it does. */
static int read_live_file(struct reading *reading, const struct srg_worker_file *file,
                          const char *path)
{
    statreg_live *live = statreg_live_open(path);
    struct statreg_live_info info;
    int error = live ? statreg_live_get_info(live, &info) : statreg_last_error_code();

    if (error == -ENODATA || (live && !error && info.alive && file->state != SRG_LIVING))
        error = -ENOENT;
    else if (error || (error = statreg_live_read(live, reading->snapshot)))
        srg_load_fail_live(error);
    statreg_live_close(live);
    return error;
}

/* A file that is being folded has lost the suffix that told what it is. */
static int read_file(struct reading *reading, struct srg_worker_file *file, const char *path)
{
    if (file->state == SRG_FOLDING)
        file->is_live = statreg_source_type_of(path) == STATREG_SOURCE_LIVE_FILE;
    return file->is_live ? read_live_file(reading, file, path)
                         : read_report(reading, file->name, path);
}

static bool belongs_in_archive(const struct reading *reading, const struct srg_worker_file *file)
{
    return file->state == SRG_ENDED || (file->state == SRG_FOLDING && reading->lacks_folding);
}

/* The archive keeps only what the total shows, so that folding changes nothing. */
static int add_stats(struct reading *reading, const struct srg_worker_file *file, const char *path)
{
    enum srg_gauge_values values = file->state == SRG_LIVING ? SRG_CURRENT_VALUES
                                   : file->is_live && reading->keeps_last_values ? SRG_LAST_VALUES
                                                                                 : SRG_NO_VALUES;
    struct statreg_stat mark;
    if (statreg_snapshot_find(reading->snapshot, SRG_INCOMPLETE_KEY, &mark) == 0)
        srg_sum_warn(reading->sum, "warning: %s: " SRG_INCOMPLETE_CAUSE, path);

    statreg_sum *archive = belongs_in_archive(reading, file) ? reading->archive : NULL;
    int left_out = srg_sum_add(reading->sum, archive, path, reading->snapshot, values);
    if (left_out < 0)
        return left_out;
    reading->counts.mismatched += (size_t)left_out;
    reading->counts.added++;
    return 0;
}

static int add_file(struct reading *reading, struct srg_worker_file *file)
{
    char *path = srg_directory_path(&reading->directory, file->name);
    if (!path)
        return srg_load_no_memory();
    int error = read_file(reading, file, path);
    if (!error)
        error = add_stats(reading, file, path);
    free(path);
    file->counted = !error;
    return error == -ENOENT ? 0 : error;
}

static int add_worker(struct reading *reading, struct srg_worker_file *file)
{
    const struct statreg_sum_options *options = srg_sum_options(reading->sum);
    bool living = file->state == SRG_LIVING, archived = belongs_in_archive(reading, file);

    if (!living && !archived && file->state != SRG_UNSETTLED)
        return 0;
    int error = add_file(reading, file);
    reading->counts.living += living;
    reading->counts.unfolded += file->counted && archived;
    if (file->counted && file->state != SRG_FOLDING && options->visit_worker)
        options->visit_worker(options->context, file->name, living, reading->snapshot);
    if (living || !srg_is_damage(error))
        return error;
    srg_sum_warn(reading->sum, "%s", statreg_last_error());
    reading->counts.damaged++;
    return 0;
}

static int add_files(struct reading *reading)
{
    struct srg_directory *directory = &reading->directory;
    bool may_fold = directory->exclusive && srg_archive_sweep(directory, reading->lacks_folding);
    int error = 0;

    for (size_t i = 0; !error && i < directory->count; i++) {
        struct srg_worker_file *file = &directory->files[i];
        if (may_fold && !reading->archive && belongs_in_archive(reading, file) &&
            !(reading->archive = statreg_sum_new(NULL)))
            return -ENOMEM;
        reading->keeps_last_values &= file->state != SRG_LIVING;
        error = add_worker(reading, file);
    }
    if (!error)
        error = add_file(reading,
                         &(struct srg_worker_file){.name = SRG_ARCHIVE_NAME, .state = SRG_ENDED});
    if (error || !may_fold || !reading->counts.unfolded ||
        (error = statreg_sum_finish(reading->archive, reading->snapshot)))
        return error;
    if (srg_archive_replace(directory, reading->snapshot))
        reading->counts.unfolded = 0;
    return 0;
}

int statreg_sum_add_directory(statreg_sum *sum, const char *path, enum statreg_folding folding,
                              struct statreg_worker_counts *counts)
{
    if (!sum || !path)
        return statreg_fail(-EFAULT, "the sum or the path is NULL");
    if ((unsigned)folding > STATREG_FOLD_ALWAYS)
        return statreg_fail(-EINVAL, "there is no such way of folding");
    struct reading reading = {.directory = {.path = path, .sum = sum},
                              .keeps_last_values = folding == STATREG_FOLD_NEVER,
                              .snapshot = statreg_snapshot_new(),
                              .sum = sum};
    if (!reading.snapshot)
        return srg_load_no_memory();

    int error = srg_directory_open(&reading.directory, folding);
    if (!error && !(error = srg_archive_lacks_folding(&reading.directory, &reading.lacks_folding)))
        error = add_files(&reading);
    srg_directory_close(&reading.directory);
    statreg_sum_free(reading.archive);
    statreg_snapshot_free(reading.snapshot);
    if (counts)
        *counts = reading.counts;
    return error;
}
