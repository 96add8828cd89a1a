#include "source.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>

#include "sum.h"

enum {
    SOURCE_PID_DIGITS = 9
};

static bool is_live_file(const char *path)
{
    statreg_live *live = statreg_live_open(path);
    int error = live ? 0 : statreg_last_error_code();

    statreg_live_close(live);
    return !error || error == -ENODATA || error == -EBADMSG || error == -ENOTSUP;
}

enum statreg_source_type statreg_source_type_of(const char *name)
{
    struct stat status;

    if (!name)
        return STATREG_SOURCE_TEXT;
    if (stat(name, &status) == 0) {
        if (S_ISDIR(status.st_mode))
            return STATREG_SOURCE_DIRECTORY;
        return S_ISREG(status.st_mode) && is_live_file(name) ? STATREG_SOURCE_LIVE_FILE
                                                             : STATREG_SOURCE_TEXT;
    }
    if (strncasecmp(name, "http://", strlen("http://")) == 0 ||
        strncasecmp(name, "https://", strlen("https://")) == 0)
        return STATREG_SOURCE_URL;
    size_t digits = strspn(name, "0123456789");
    return digits && digits <= SOURCE_PID_DIGITS && !name[digits] && *name != '0'
               ? STATREG_SOURCE_PROCESS
               : STATREG_SOURCE_TEXT;
}

int srg_load_fail_live(int error)
{
    return srg_load_fail_with(error, "%s", statreg_last_error());
}

statreg_live *statreg_source_open_live(const char *name)
{
    if (!name) {
        statreg_fail(-EFAULT, "the name is NULL");
        return NULL;
    }
    bool is_pid = statreg_source_type_of(name) == STATREG_SOURCE_PROCESS;
    statreg_live *live =
        is_pid ? statreg_live_open_process((int)strtol(name, NULL, 10)) : statreg_live_open(name);
    int error = live ? 0 : statreg_last_error_code();

    if (is_pid && error == -ESRCH)
        srg_load_fail_file(name, -ENOENT, "No such file or directory, and no such process");
    else if (error)
        srg_load_fail_live(error);
    return live;
}

int srg_source_open(struct srg_source *source, const char *name)
{
    if (source->type == STATREG_SOURCE_DIRECTORY || source->type == STATREG_SOURCE_URL ||
        (source->live = statreg_source_open_live(name)))
        return 0;
    return statreg_last_error_code() == -ENODATA ? 0 : statreg_last_error_code();
}

void srg_source_close(struct srg_source *source)
{
    statreg_live_close(source->live);
}

static int read_nothing(statreg_snapshot *out)
{
    statreg_snapshot *empty = statreg_snapshot_new();
    if (!empty)
        return srg_load_no_memory();
    statreg_snapshot_swap(empty, out);
    statreg_snapshot_free(empty);
    return 0;
}

/* Whether it lives is asked first, so that the figures of one that has ended are final. */
static int read_live(struct srg_source *source, const char *name, statreg_snapshot *out,
                     struct srg_warning *warning)
{
    struct statreg_live_info info;
    struct statreg_stat mark;
    int error = source->live ? 0 : srg_source_open(source, name);

    if (error || !source->live)
        return error ? error : read_nothing(out);
    if ((error = statreg_live_get_info(source->live, &info)) ||
        (error = statreg_live_read(source->live, out)))
        return srg_load_fail_live(error);
    source->has_ended = !info.alive;
    if (statreg_snapshot_find(out, SRG_INCOMPLETE_KEY, &mark) == 0)
        srg_warn(warning, (struct srg_position){0}, SRG_INCOMPLETE_CAUSE);
    return 0;
}

static void keep_warning(void *warning, const char *message)
{
    static const char prefix[] = "warning: ";
    if (strncmp(message, prefix, strlen(prefix)) == 0)
        message += strlen(prefix);
    srg_warn(warning, (struct srg_position){0}, "%s", message);
}

static int read_directory(const char *path, statreg_snapshot *out, struct srg_warning *warning)
{
    statreg_sum *sum =
        statreg_sum_new(&(struct statreg_sum_options){.warn = keep_warning, .context = warning});
    struct statreg_worker_counts counts = {0};
    int error = sum ? statreg_sum_add_directory(sum, path, STATREG_FOLD_NEVER, &counts) : -ENOMEM;

    if (!error && counts.added)
        error = statreg_sum_finish(sum, out);
    else if (!error && counts.damaged)
        error = srg_load_fail_with(-EBADMSG, "%s", warning->first.cause);
    else if (!error)
        error = srg_load_fail_file(path, -EISDIR, "the directory holds no worker's file");
    statreg_sum_free(sum);
    return error;
}

/*
 * A dead process's file has only the last time that the system saw it change. A log that has
 * seen it alive since then knows better, and must not seem to go back in time.
 */
static void keep_time_order(struct srg_source *source, statreg_snapshot *snapshot)
{
    struct statreg_snapshot_info info = *statreg_snapshot_get_info(snapshot);
    struct timespec clock;

    clock_gettime(CLOCK_REALTIME, &clock);
    int64_t now_ns = clock.tv_sec * 1000000000 + clock.tv_nsec;
    if (info.time_ns > 0 && info.time_ns < source->time_ns && source->time_ns < now_ns) {
        info.interval_ns += (uint64_t)(now_ns - info.time_ns);
        info.time_ns = now_ns;
        statreg_snapshot_set_info(snapshot, &info);
    }
    source->time_ns = info.time_ns;
}

int srg_source_next(struct srg_source *source, const char *name, statreg_snapshot *out,
                    struct srg_warning *warning)
{
    if (source->is_at_end || source->has_ended) {
        source->is_at_end = false;
        return srg_load_fail_file(name, -ENODATA, "there are no more snapshots");
    }
    warning->count = 0;
    int error = source->type == STATREG_SOURCE_DIRECTORY ? read_directory(name, out, warning)
                : source->type == STATREG_SOURCE_URL     ? srg_load_url(name, out, warning)
                                                         : read_live(source, name, out, warning);
    if (!error && source->type == STATREG_SOURCE_DIRECTORY)
        keep_time_order(source, out);
    source->is_at_end = !error;
    return error;
}
