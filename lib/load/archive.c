/*
 * Workers' files must leave the total at the very moment that the archive gains them, whenever the
 * program is killed. So a file NAME.folding counts if and only if the draft exists, and the steps
 * are:
 *
 *   1. Remove any NAME.folding that does not count.
 *   2. Write the draft: the old archive and the workers' files. It never counts itself.
 *   3. Rename each NAME.json and NAME.live to NAME.folding.
 *   4. Rename the draft over the archive. This one call makes the whole change.
 *   5. Remove each NAME.folding.
 *
 * After a crash the next run starts from step 1, and overwrites a draft but never removes it. Each
 * step reaches the disk before the next begins. The directory's flock keeps readers from seeing
 * half of one state and half of another.
 */
#include "archive.h"

#include <errno.h>
#include <fcntl.h>
#include <statreg/format.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRAFT_NAME "statreg-archive.draft"

int srg_archive_lacks_folding(const struct srg_directory *directory, bool *lacks)
{
    *lacks = fstatat(directory->fd, DRAFT_NAME, &(struct stat){0}, AT_SYMLINK_NOFOLLOW) == 0;
    return *lacks || errno == ENOENT ? 0 : srg_directory_fail(directory, "look for", DRAFT_NAME);
}

bool srg_archive_sweep(const struct srg_directory *directory, bool lacks_folding)
{
    bool swept = true;
    for (size_t i = 0; i < directory->count; i++) {
        const struct srg_worker_file *file = &directory->files[i];
        bool spent = file->state == SRG_SPENT || (file->state == SRG_FOLDING && !lacks_folding);
        if (spent && unlinkat(directory->fd, file->name, 0) != 0 && errno != ENOENT) {
            srg_directory_warn(directory, "remove", file->name);
            swept &= strstr(file->name, ".tmp") != NULL; /* any other could come to count */
        }
    }
    return swept;
}

static bool sync_names(const struct srg_directory *directory)
{
    return fsync(directory->fd) == 0 || errno == EINVAL ||
           srg_directory_warn(directory, "sync", "");
}

/* Those of the old archive. The first one is no more open to others than a live file that it takes.
 */
static void inherit_owner_and_mode(const struct srg_directory *directory, int fd)
{
    struct stat old;
    bool found = fstatat(directory->fd, SRG_ARCHIVE_NAME, &old, 0) == 0;

    for (size_t i = 0; !found && i < directory->count; i++)
        found = directory->files[i].is_live &&
                fstatat(directory->fd, directory->files[i].name, &old, 0) == 0;
    if (!found)
        return;
    if (fchown(fd, old.st_uid, old.st_gid) != 0 && fchown(fd, (uid_t)-1, old.st_gid) != 0)
        errno = 0;                              /* it stays ours */
    fchmod(fd, (old.st_mode & 0777) | S_IWUSR); /* a draft that is left has to be overwritten */
}

static bool write_draft(const struct srg_directory *directory, const statreg_snapshot *sum)
{
    int fd = openat(directory->fd, DRAFT_NAME,
                    O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
    if (fd < 0)
        return srg_directory_warn(directory, "create", DRAFT_NAME);
    inherit_owner_and_mode(directory, fd);
    FILE *stream = fdopen(fd, "w");
    if (!stream) {
        srg_directory_warn(directory, "write", DRAFT_NAME);
        close(fd);
        return false;
    }
    int error = statreg_snapshot_write(sum, STATREG_JSON, stream);
    if (!error && fsync(fd) != 0)
        error = -errno;
    if (fclose(stream) != 0 && !error)
        error = -errno;
    errno = -error;
    return !error || srg_directory_warn(directory, "write", DRAFT_NAME);
}

static bool move(const struct srg_directory *directory, const char *from, const char *to)
{
    return renameat(directory->fd, from, directory->fd, to) == 0 ||
           srg_directory_warn(directory, "rename", from);
}

static bool mark_files(struct srg_directory *directory)
{
    for (size_t i = 0; i < directory->count; i++) {
        struct srg_worker_file *file = &directory->files[i], marked = *file;
        if (file->state != SRG_ENDED || !file->counted)
            continue;
        marked.state = SRG_FOLDING;
        memcpy(strchr(marked.name, '.'), SRG_FOLDING_SUFFIX, sizeof SRG_FOLDING_SUFFIX);
        if (!move(directory, file->name, marked.name))
            return false;
        *file = marked;
    }
    return true;
}

bool srg_archive_replace(struct srg_directory *directory, const statreg_snapshot *sum)
{
    return sync_names(directory) && write_draft(directory, sum) && sync_names(directory) &&
           mark_files(directory) && sync_names(directory) &&
           move(directory, DRAFT_NAME, SRG_ARCHIVE_NAME) && sync_names(directory) &&
           srg_archive_sweep(directory, false);
}
