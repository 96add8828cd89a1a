#include "directory.h"

#include <dirent.h>
#include <fcntl.h>
#include <statreg/live.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "source.h"

#define SNAPSHOT_SUFFIX ".json"
#define LOCK_SUFFIX ".lock"

enum {
    MAKING_SECONDS = 600,
    PID_DIGITS = 10,
    RANDOM_DIGITS = 16,
    /* A report of the global registry has so many of them in common with its process's live file.
     */
    PROCESS_DIGITS = 8,
};

struct listing {
    struct dirent **entries;
    size_t count;
};

static const char *after_random(const char *text)
{
    return strspn(text, "0123456789abcdef") == RANDOM_DIGITS ? text + RANDOM_DIGITS : NULL;
}

/* What follows PID-RANDOM in a name, or NULL if it does not start so. */
static const char *suffix_of(const char *name)
{
    size_t digits = strspn(name, "0123456789");
    return digits && digits <= PID_DIGITS && name[digits] == '-' ? after_random(name + digits + 1)
                                                                 : NULL;
}

static bool is_temporary(const char *suffix)
{
    static const char start[] = SNAPSHOT_SUFFIX ".";
    const char *end =
        strncmp(suffix, start, strlen(start)) == 0 ? after_random(suffix + strlen(start)) : NULL;
    return end && strcmp(end, ".tmp") == 0;
}

static int is_workers(const struct dirent *entry)
{
    const char *suffix = suffix_of(entry->d_name);
    return suffix && (strcmp(suffix, SNAPSHOT_SUFFIX) == 0 || strcmp(suffix, LOCK_SUFFIX) == 0 ||
                      strcmp(suffix, SRG_FOLDING_SUFFIX) == 0 ||
                      strcmp(suffix, STATREG_LIVE_SUFFIX) == 0 || is_temporary(suffix));
}

bool srg_is_damage(int error)
{
    return error == -EBADMSG || error == -ENODATA || error == -ENOTSUP || error == -EFBIG ||
           error == -EMEDIUMTYPE;
}

char *srg_directory_path(const struct srg_directory *directory, const char *name)
{
    char *path;
    return asprintf(&path, "%s/%s", directory->path, name) < 0 ? NULL : path;
}

int srg_directory_fail(const struct srg_directory *directory, const char *verb, const char *name)
{
    int error = errno;
    return srg_load_fail_with(-error, "cannot %s %s%s%s: %s", verb, directory->path,
                              *name ? "/" : "", name, strerror(error));
}

bool srg_directory_warn(const struct srg_directory *directory, const char *verb, const char *name)
{
    srg_directory_fail(directory, verb, name);
    srg_sum_warn(directory->sum, "%s", statreg_last_error());
    return false;
}

static int extend_listing(const struct srg_directory *directory, struct listing *listing)
{
    struct dirent **entries;
    int count = scandirat(directory->fd, ".", &entries, is_workers, NULL);
    if (count < 0)
        return srg_directory_fail(directory, "list", "");
    struct dirent **all =
        reallocarray(listing->entries, listing->count + (size_t)count + 1, sizeof(void *));
    if (all)
        listing->entries = all;
    for (int i = 0; i < count; i++) {
        if (all)
            all[listing->count++] = entries[i];
        else
            free(entries[i]);
    }
    free(entries);
    return all ? 0 : srg_load_no_memory();
}

static int by_name(const void *a, const void *b)
{
    return strcmp((*(struct dirent *const *)a)->d_name, (*(struct dirent *const *)b)->d_name);
}

/*
 * A lock that is free may also be one that a new worker has yet to take. It is removed while held,
 * so that such a worker finds it gone and makes another.
 */
static int test_lock(const struct srg_directory *directory, const char *name, bool *held)
{
    *held = false;
    int fd = openat(directory->fd, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC), error = 0;
    if (fd < 0)
        return errno == ENOENT ? 0 : srg_directory_fail(directory, "open", name);

    if (flock(fd, LOCK_SH | LOCK_NB) != 0)
        error = (*held = errno == EWOULDBLOCK) ? 0 : srg_directory_fail(directory, "lock", name);
    else if (directory->exclusive && unlinkat(directory->fd, name, 0) != 0 && errno != ENOENT)
        srg_directory_warn(directory, "remove", name);
    close(fd);
    return error;
}

static struct srg_worker_file *list_file(struct srg_directory *directory, const char *name,
                                         enum srg_file_state state, const char *timed_by)
{
    struct srg_worker_file *file = &directory->files[directory->count++];
    struct stat status = {0};
    fstatat(directory->fd, timed_by, &status, 0);
    uint64_t time_ns =
        (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
    *file = (struct srg_worker_file){.state = state, .time_ns = (int64_t)time_ns};
    memcpy(file->name, name, strlen(name) + 1);
    return file;
}

/*
 * For a live file that does not open. Its lock is taken a moment after it is created, so one that
 * is half made is given up only later.
 */
static enum srg_file_state state_by_lock(const struct srg_directory *directory,
                                         const struct srg_worker_file *file, bool is_half_made)
{
    struct flock whole = {.l_type = F_RDLCK};
    int fd = openat(directory->fd, file->name, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    bool tested = fd >= 0 && fcntl(fd, F_OFD_GETLK, &whole) == 0;

    if (fd >= 0)
        close(fd);
    if (tested && whole.l_type != F_UNLCK)
        return is_half_made ? SRG_UNSETTLED : SRG_LIVING;
    return tested && is_half_made && time(NULL) - file->time_ns / 1000000000 > MAKING_SECONDS
               ? SRG_SPENT
               : SRG_UNSETTLED;
}

/* Whether it lives is asked before any figure is read, so those of an ended worker are final. */
static int add_live_file(struct srg_directory *directory, const char *name)
{
    struct srg_worker_file *file = list_file(directory, name, SRG_UNSETTLED, name);
    char *path = srg_directory_path(directory, name);
    if (!path)
        return srg_load_no_memory();
    statreg_live *live = statreg_live_open(path);
    struct statreg_live_info info;
    int error = live ? statreg_live_get_info(live, &info) : statreg_last_error_code();

    file->is_live = true;
    if (error == -ENOENT || srg_is_damage(error)) {
        file->state = state_by_lock(directory, file, error == -ENODATA);
        error = 0;
    } else if (!live || error) {
        srg_load_fail_live(error);
    } else {
        file->state = info.alive ? SRG_LIVING : SRG_ENDED;
        file->time_ns = info.start_ns;
    }
    statreg_live_close(live);
    free(path);
    return error;
}

/*
 * Takes the entries whose first `length` bytes are one worker's name. If no report is among them
 * and no lock is held, it may be a worker that is just starting.
 */
static int list_worker(struct srg_directory *directory, struct dirent **entries, size_t count,
                       int length)
{
    char lock[sizeof directory->files->name], snapshot[sizeof lock];
    snprintf(lock, sizeof lock, "%.*s" LOCK_SUFFIX, length, entries[0]->d_name);
    snprintf(snapshot, sizeof snapshot, "%.*s" SNAPSHOT_SUFFIX, length, entries[0]->d_name);
    bool alive, listed = false, reports = false;
    int error = test_lock(directory, lock, &alive);

    for (size_t i = 0; !error && i < count; i++) {
        const char *name = entries[i]->d_name;
        if (i > 0 && strcmp(name, entries[i - 1]->d_name) == 0)
            continue;
        if (strcmp(name + length, STATREG_LIVE_SUFFIX) == 0) {
            error = add_live_file(directory, name);
        } else if (strcmp(name + length, SRG_FOLDING_SUFFIX) == 0) {
            list_file(directory, name, SRG_FOLDING, name);
        } else {
            reports = true;
            listed |= strcmp(name, snapshot) == 0;
            if (!alive && is_temporary(name + length))
                list_file(directory, name, SRG_SPENT, name);
        }
    }
    if (alive)
        list_file(directory, snapshot, SRG_LIVING, lock);
    else if (reports)
        list_file(directory, snapshot, listed ? SRG_ENDED : SRG_UNSETTLED, snapshot);
    return error;
}

/*
 * Takes the files of one process. Its live file has all that its reports have, and must outlast
 * them, or they would count again.
 */
static void supersede_reports(struct srg_worker_file *files, size_t count)
{
    struct srg_worker_file *live = NULL;

    for (size_t i = 0; i < count; i++)
        if (files[i].is_live && (files[i].state == SRG_LIVING || files[i].state == SRG_ENDED))
            live = &files[i];
    for (size_t i = 0; live && i < count; i++) {
        if (files[i].is_live || files[i].state > SRG_ENDED)
            continue;
        if (files[i].state == SRG_LIVING && live->state == SRG_ENDED)
            live->state = SRG_UNSETTLED;
        files[i].state = files[i].state == SRG_LIVING ? SRG_SUPERSEDED : SRG_SPENT;
    }
}

static void prefer_live_files(struct srg_directory *directory)
{
    struct srg_worker_file *files = directory->files;

    for (size_t first = 0, end = 0; first < directory->count; first = end) {
        size_t length = strcspn(files[first].name, "-") + 1 + PROCESS_DIGITS;
        while (end < directory->count && strncmp(files[end].name, files[first].name, length) == 0)
            end++;
        supersede_reports(files + first, end - first);
    }
}

static int by_state_and_age(const void *left, const void *right)
{
    const struct srg_worker_file *a = left, *b = right;
    if (a->state != b->state)
        return a->state < b->state ? -1 : 1;
    if (a->time_ns != b->time_ns)
        return a->time_ns > b->time_ns ? -1 : 1;
    return strcmp(b->name, a->name);
}

static int add_workers(struct srg_directory *directory, const struct listing *listing)
{
    struct dirent **entries = listing->entries;

    if (!(directory->files = calloc(2 * listing->count + 1, sizeof *directory->files)))
        return srg_load_no_memory();
    if (listing->count > 0)
        qsort(entries, listing->count, sizeof(void *), by_name);
    for (size_t first = 0, end = 0; first < listing->count; first = end) {
        const char *name = entries[first]->d_name;
        size_t length = (size_t)(suffix_of(name) - name);
        while (end < listing->count && strncmp(entries[end]->d_name, name, length) == 0)
            end++;
        int error = list_worker(directory, entries + first, end - first, (int)length);
        if (error)
            return error;
    }
    prefer_live_files(directory);
    qsort(directory->files, directory->count, sizeof *directory->files, by_state_and_age);
    return 0;
}

/* NULL, or why files cannot be folded. It is said once, and not of every file that would fail. */
static const char *find_obstacle(const struct srg_directory *directory,
                                 const struct listing *listing)
{
    struct stat status;
    if (faccessat(directory->fd, ".", W_OK, AT_EACCESS) != 0)
        return strerror(errno);
    if (fstatat(directory->fd, SRG_ARCHIVE_NAME, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        S_ISLNK(status.st_mode))
        return SRG_ARCHIVE_NAME " is a symbolic link, which a new archive would replace";

    uid_t user = geteuid();
    bool sticky = user != 0 && fstat(directory->fd, &status) == 0 && status.st_mode & S_ISVTX &&
                  status.st_uid != user;
    for (size_t i = 0; sticky && i < listing->count; i++)
        if (fstatat(directory->fd, listing->entries[i]->d_name, &status, 0) == 0 &&
            status.st_uid != user)
            return "it has the sticky bit, and holds files of another user";
    return NULL;
}

/*
 * A listing can miss a snapshot that is being replaced. It then has the worker's lock instead,
 * unless the worker stopped meanwhile; and in that case a second listing has the snapshot.
 */
static int list_files(struct srg_directory *directory)
{
    struct listing listing = {0};
    int error = 0;
    for (int pass = 0; pass < 2 && !error; pass++)
        error = extend_listing(directory, &listing);
    const char *obstacle = directory->exclusive ? find_obstacle(directory, &listing) : NULL;
    if (!error && obstacle) {
        srg_sum_warn(directory->sum, "warning: cannot fold the files in %s: %s", directory->path,
                     obstacle);
        directory->exclusive = false;
    }
    if (!error)
        error = add_workers(directory, &listing);
    for (size_t i = 0; i < listing.count; i++)
        free(listing.entries[i]);
    free(listing.entries);
    return error;
}

int srg_directory_open(struct srg_directory *directory, enum statreg_folding folding)
{
    int fd = directory->fd = open(directory->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return srg_directory_fail(directory, "open", "");
    int exclusive = folding == STATREG_FOLD_ALWAYS ? LOCK_EX : LOCK_EX | LOCK_NB;
    directory->exclusive =
        folding != STATREG_FOLD_NEVER && TEMP_FAILURE_RETRY(flock(fd, exclusive)) == 0;
    if (!directory->exclusive && TEMP_FAILURE_RETRY(flock(fd, LOCK_SH)) != 0)
        return srg_directory_fail(directory, "lock", "");
    return list_files(directory);
}

void srg_directory_close(struct srg_directory *directory)
{
    if (directory->fd >= 0) {
        flock(directory->fd, LOCK_UN); /* a child that was forked meanwhile would keep it */
        close(directory->fd);
    }
    free(directory->files);
}
