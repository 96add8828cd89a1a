#include "reporter/replace.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/error.h"
#include "os/system.h"

static int write_range(const statreg_descriptor *file, const char *text, size_t from, size_t to)
{
    while (from < to) {
        int fd = statreg_descriptor_get(file);
        if (fd < 0)
            return fd;
        ssize_t written = pwrite(fd, text + from, to - from, (off_t)from);
        if (written > 0)
            from += (size_t)written;
        else if (written == 0 || errno != EINTR)
            return written ? -errno : -EIO;
    }
    return 0;
}

/*
 * A mode is kept only with its group, or the file's readers could lose it. Nothing is changed that
 * is right already, since a sandbox may kill for a chown.
 */
static bool copy_access(int fd, const char *path)
{
    struct stat old, made;
    if (lstat(path, &old) != 0 || !S_ISREG(old.st_mode) || fstat(fd, &made) != 0 ||
        (made.st_gid != old.st_gid && fchown(fd, (uid_t)-1, old.st_gid) != 0))
        return false;
    if (made.st_mode != old.st_mode)
        fchmod(fd, old.st_mode & 0777);
    srg_copy_acl(fd, path);
    return made.st_uid == old.st_uid || (geteuid() == 0 && fchown(fd, old.st_uid, (gid_t)-1) == 0);
}

static int create_replacement(statreg_descriptor *file, const char *path)
{
    return srg_descriptor_keep(file, open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
}

static int write_and_rename(const char *path, const char *temporary, const char *text, size_t size)
{
    statreg_descriptor file = {0};
    int fd = create_replacement(&file, temporary);
    if (fd < 0)
        return fd;
    copy_access(fd, path);
    int error = write_range(&file, text, 0, size), closing = srg_descriptor_close(&file);
    if (!error && !(error = closing) && rename(temporary, path) != 0)
        error = -errno;
    if (error)
        unlink(temporary);
    return error;
}

/* The file that is open stays if it is still the one named, or if the name cannot be looked up. */
static int keep_open(statreg_descriptor *kept, const char *path)
{
    struct stat named, held;
    int error = lstat(path, &named) == 0 ? 0 : -errno, fd = srg_descriptor_stat(kept, &held);
    if (fd >= 0 && (error ? error == -EACCES && held.st_nlink > 0 : srg_same_file(&named, &held)))
        return fd;
    srg_descriptor_close(kept);
    if (error || !S_ISREG(named.st_mode))
        return error ? error : -EINVAL;
    return srg_descriptor_keep(kept, open(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
}

/* What makes the file longer goes first, so that a full disk leaves the old text whole. */
static int overwrite(const statreg_descriptor *file, const char *text, size_t size)
{
    struct stat status;
    if (srg_descriptor_stat(file, &status) < 0)
        return -EBADF;
    size_t common = MIN((size_t)status.st_size, size);
    int error = write_range(file, text, common, size);
    off_t length = error ? status.st_size : (off_t)size;
    if (!error)
        error = write_range(file, text, 0, common);
    int fd = statreg_descriptor_get(file);
    if (fd >= 0 && ftruncate(fd, length) != 0 && !error)
        error = -errno;
    return error;
}

/* A directory that is not ours to change, or a file that is mounted on its own. */
static bool forbids_renaming(int error)
{
    return error == -EACCES || error == -EPERM || error == -EROFS || error == -EBUSY ||
           error == -EXDEV;
}

int srg_replace_file(statreg_descriptor *kept, const char *path, const char *temporary,
                     const char *text, size_t size)
{
    int error = write_and_rename(path, temporary, text, size);
    if (keep_open(kept, path) >= 0 && forbids_renaming(error))
        error = overwrite(kept, text, size);
    return error ? srg_fail(error, "the reporter cannot write or replace its file") : 0;
}

/*
 * Asks the kernel, with two calls that do a regular file no harm: rmdir checks the right to remove
 * a name before it checks its type, and link checks for a mount before it checks any right.
 */
static bool can_be_renamed_over(const char *path, const char *temporary)
{
    if (rmdir(path) != 0 && errno == EPERM)
        return false;
    if (link(path, temporary) != 0)
        return errno != EXDEV;
    unlink(temporary);
    return true;
}

int srg_check_replaceable(statreg_descriptor *kept, const char *path, const char *temporary)
{
    int existing = keep_open(kept, path);
    if (existing == -EINVAL)
        return srg_fail(-EINVAL, "the file to replace is not a regular file");

    statreg_descriptor probe = {0};
    int fd = create_replacement(&probe, temporary);
    srg_descriptor_close(&probe);
    if (fd >= 0)
        unlink(temporary);
    else if (fd == -ENAMETOOLONG)
        return srg_fail(fd, "the sink's path is too long");
    else if (fd != -ENOSPC && fd != -EDQUOT && !(existing >= 0 && forbids_renaming(fd)))
        return srg_fail(fd, "the directory of the file to replace is missing or not writable");

    if ((existing == -EACCES || existing == -EPERM || existing == -EROFS) &&
        !can_be_renamed_over(path, temporary))
        return srg_fail(existing, "the file can be neither replaced nor written");
    return 0;
}
