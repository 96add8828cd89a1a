#include "workers/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/message.h"

#define LOCK_SUFFIX ".lock"

enum {
    PID_DIGITS = 10,
    RANDOM_DIGITS = 16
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
                      strcmp(suffix, FOLDING_SUFFIX) == 0 || is_temporary(suffix));
}

bool directory_failure(const struct directory *directory, const char *verb, const char *name)
{
    return complain("cannot %s %s%s%s: %s", verb, directory->path, *name ? "/" : "", name,
                    strerror(errno));
}

static bool extend_listing(const struct directory *directory, struct listing *listing)
{
    struct dirent **entries;
    int count = scandirat(directory->fd, ".", &entries, is_workers, NULL);
    if (count < 0) {
        directory_failure(directory, "list", "");
        return false;
    }
    listing->entries = allocated(
        reallocarray(listing->entries, listing->count + (size_t)count + 1, sizeof(void *)));
    for (int i = 0; i < count; i++)
        listing->entries[listing->count++] = entries[i];
    free(entries);
    return true;
}

static int by_name(const void *a, const void *b)
{
    return strcmp((*(struct dirent *const *)a)->d_name, (*(struct dirent *const *)b)->d_name);
}

int64_t ns_of(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

/*
 * A lock that is free may also be one that a new worker has yet to take. It is removed while held,
 * so that such a worker finds it gone and makes another.
 */
static bool test_lock(const struct directory *directory, const char *name, bool *held)
{
    *held = false;
    int fd = openat(directory->fd, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT || directory_failure(directory, "open", name);

    bool tested = true;
    if (flock(fd, LOCK_SH | LOCK_NB) != 0)
        tested = (*held = errno == EWOULDBLOCK) || directory_failure(directory, "lock", name);
    else if (directory->exclusive && unlinkat(directory->fd, name, 0) != 0 && errno != ENOENT)
        directory_failure(directory, "remove", name);
    close(fd);
    return tested;
}

static void add_file(struct directory *directory, const char *name, enum file_state state,
                     const char *timed_by)
{
    struct worker_file *file = &directory->files[directory->count++];
    struct stat status = {0};
    fstatat(directory->fd, timed_by, &status, 0);
    *file = (struct worker_file){.state = state, .time_ns = ns_of(status.st_mtim)};
    memcpy(file->name, name, strlen(name) + 1);
}

/* Takes the entries of one worker, whose name is their first `length` bytes. */
static bool add_worker(struct directory *directory, struct dirent **entries, size_t count,
                       int length)
{
    char lock[sizeof directory->files->name], snapshot[sizeof lock];
    snprintf(lock, sizeof lock, "%.*s" LOCK_SUFFIX, length, entries[0]->d_name);
    snprintf(snapshot, sizeof snapshot, "%.*s" SNAPSHOT_SUFFIX, length, entries[0]->d_name);
    bool alive, listed = false;
    if (!test_lock(directory, lock, &alive))
        return false;

    for (size_t i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (i > 0 && strcmp(name, entries[i - 1]->d_name) == 0)
            continue;
        if (strcmp(name, snapshot) == 0)
            listed = true;
        else if (strcmp(name + length, FOLDING_SUFFIX) == 0)
            add_file(directory, name, FOLDING, name);
        else if (!alive && is_temporary(name + length))
            add_file(directory, name, ABANDONED, name);
    }
    add_file(directory, snapshot,
             alive    ? LIVING
             : listed ? ENDED
                      : JUST_ENDED,
             alive ? lock : snapshot);
    return true;
}

static bool add_workers(struct directory *directory, const struct listing *listing)
{
    struct dirent **entries = listing->entries;
    qsort(entries, listing->count, sizeof(void *), by_name);
    directory->files = allocated(calloc(2 * listing->count + 1, sizeof *directory->files));
    for (size_t first = 0, end = 0; first < listing->count; first = end) {
        const char *name = entries[first]->d_name;
        size_t length = (size_t)(suffix_of(name) - name);
        while (end < listing->count && strncmp(entries[end]->d_name, name, length) == 0)
            end++;
        if (!add_worker(directory, entries + first, end - first, (int)length))
            return false;
    }
    return true;
}

static int by_state_and_age(const void *left, const void *right)
{
    const struct worker_file *a = left, *b = right;
    if (a->state != b->state)
        return a->state < b->state ? -1 : 1;
    if (a->time_ns != b->time_ns)
        return a->time_ns > b->time_ns ? -1 : 1;
    return strcmp(b->name, a->name);
}

/* NULL, or why files cannot be folded. It is said once, and not of every file that would fail. */
static const char *find_obstacle(const struct directory *directory, const struct listing *listing)
{
    struct stat status;
    if (faccessat(directory->fd, ".", W_OK, AT_EACCESS) != 0)
        return strerror(errno);
    if (fstatat(directory->fd, ARCHIVE_NAME, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        S_ISLNK(status.st_mode))
        return ARCHIVE_NAME " is a symbolic link, which a new archive would replace";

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
static bool list_files(struct directory *directory)
{
    struct listing listing = {0};
    bool listed = true;
    for (int pass = 0; pass < 2 && listed; pass++)
        listed = extend_listing(directory, &listing);
    const char *obstacle = directory->exclusive ? find_obstacle(directory, &listing) : NULL;
    if (obstacle)
        directory->exclusive =
            complain("warning: cannot fold the files in %s: %s", directory->path, obstacle);
    if ((listed = listed && add_workers(directory, &listing)))
        qsort(directory->files, directory->count, sizeof *directory->files, by_state_and_age);
    for (size_t i = 0; i < listing.count; i++)
        free(listing.entries[i]);
    free(listing.entries);
    return listed;
}

bool directory_open(struct directory *directory, const char *path, bool tidy)
{
    *directory = (struct directory){path, .fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (directory->fd < 0)
        return directory_failure(directory, "open", "");
    /* Tidying can wait, and a reader that is suspended must not hold up a scrape. */
    directory->exclusive = tidy && flock(directory->fd, LOCK_EX | LOCK_NB) == 0;
    if (!directory->exclusive && TEMP_FAILURE_RETRY(flock(directory->fd, LOCK_SH)) != 0)
        return directory_failure(directory, "lock", "");
    return list_files(directory);
}

int directory_load(const struct directory *directory, const char *name, statreg_snapshot *out)
{
    int fd = openat(directory->fd, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    int error = fd < 0 ? -errno : -EBADMSG;
    if (fd < 0) {
        if (error != -ENOENT)
            directory_failure(directory, "open", name);
        return error;
    }
    FILE *stream = allocated(fdopen(fd, "r"));
    char *path = text_of("%s/%s", directory->path, name);
    struct stat status;
    if (fstat(fd, &status) == 0 && !S_ISREG(status.st_mode))
        complain("%s is not a regular file", path);
    else if ((error = statreg_load(path, stream, out, NULL)))
        complain("%s", statreg_last_error());
    free(path);
    fclose(stream);
    return error;
}

void directory_close(struct directory *directory)
{
    if (directory->fd >= 0)
        close(directory->fd);
    free(directory->files);
}
