/*
 * Workers' files must leave the total at the very moment that the archive gains them, whenever the
 * program is killed. So a file NAME.folding counts if and only if the draft exists, and the steps
 * are:
 *
 *   1. Remove any NAME.folding that does not count.
 *   2. Write the draft: the old archive and the workers' files. It never counts itself.
 *   3. Rename each NAME.json to NAME.folding.
 *   4. Rename the draft over the archive. This one call makes the whole change.
 *   5. Remove each NAME.folding.
 *
 * After a crash the next run starts from step 1, and overwrites a draft but never removes it. Each
 * step reaches the disk before the next begins. The directory's flock keeps readers from seeing
 * half of one state and half of another.
 */
#include "workers/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <statreg/format.h>

#include "common/message.h"
#include "common/output.h"

#define DRAFT_NAME "statreg-archive.draft"

bool archive_lacks_folding(const struct directory *directory, bool *lacks)
{
    *lacks = fstatat(directory->fd, DRAFT_NAME, &(struct stat){0}, AT_SYMLINK_NOFOLLOW) == 0;
    return *lacks || errno == ENOENT || directory_failure(directory, "look for", DRAFT_NAME);
}

bool archive_sweep(const struct directory *directory, bool lacks_folding)
{
    bool swept = true;
    for (size_t i = 0; i < directory->count; i++) {
        const struct worker_file *file = &directory->files[i];
        bool spent = file->state == ABANDONED || (file->state == FOLDING && !lacks_folding);
        if (spent && unlinkat(directory->fd, file->name, 0) != 0 && errno != ENOENT) {
            directory_failure(directory, "remove", file->name);
            swept &= file->state != FOLDING;
        }
    }
    return swept;
}

static bool sync_names(const struct directory *directory)
{
    return fsync(directory->fd) == 0 || errno == EINVAL || directory_failure(directory, "sync", "");
}

static bool write_draft(const struct directory *directory, const statreg_snapshot *sum)
{
    int fd = openat(directory->fd, DRAFT_NAME,
                    O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
    if (fd < 0)
        return directory_failure(directory, "create", DRAFT_NAME);
    struct stat old;
    if (fstatat(directory->fd, ARCHIVE_NAME, &old, 0) == 0) {
        old.st_mode |= S_IWUSR; /* a draft that is left has to be overwritten */
        inherit_owner_and_mode(fd, &old);
    }
    FILE *stream = allocated(fdopen(fd, "w"));
    int error = statreg_snapshot_write(sum, STATREG_JSON, stream);
    if (!error && fsync(fd) != 0)
        error = -errno;
    if (fclose(stream) != 0 && !error)
        error = -errno;
    errno = -error;
    return !error || directory_failure(directory, "write", DRAFT_NAME);
}

static bool move(const struct directory *directory, const char *from, const char *to)
{
    return renameat(directory->fd, from, directory->fd, to) == 0 ||
           directory_failure(directory, "rename", from);
}

static bool mark_files(struct directory *directory)
{
    for (size_t i = 0; i < directory->count; i++) {
        struct worker_file *file = &directory->files[i], marked = *file;
        if (file->state != ENDED || !file->counted)
            continue;
        marked.state = FOLDING;
        memcpy(strchr(marked.name, '.'), FOLDING_SUFFIX, sizeof FOLDING_SUFFIX);
        if (!move(directory, file->name, marked.name))
            return false;
        *file = marked;
    }
    return true;
}

bool archive_replace(struct directory *directory, const statreg_snapshot *sum)
{
    return sync_names(directory) && write_draft(directory, sum) && sync_names(directory) &&
           mark_files(directory) && sync_names(directory) &&
           move(directory, DRAFT_NAME, ARCHIVE_NAME) && sync_names(directory) &&
           archive_sweep(directory, false);
}
