#include "common/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "common/message.h"

enum {
    MOST_LINKS = 40
};

static char *beside(const char *path, const char *name)
{
    return text_of("%.*s%s", *name == '/' ? 0 : (int)(basename(path) - path), path, name);
}

/* -1 unless the path names a descriptor of this process. */
static int descriptor_in(const char *path)
{
    const char *name = basename(path);
    bool is_number = *name && strlen(name) < 10 && !name[strspn(name, "0123456789")];
    char *folder = beside(path, "");
    bool is_ours = strcmp(folder, "/dev/fd/") == 0 || strcmp(folder, "/proc/self/fd/") == 0;
    free(folder);
    return is_number && is_ours ? (int)strtol(name, NULL, 10) : -1;
}

/* Unlike realpath(3), it stops at a descriptor and also reaches a file that is yet to be made. */
static char *follow_links(const char *start)
{
    char *path = allocated(strdup(start)), link[PATH_MAX];
    ssize_t size;
    for (int i = 0; i < MOST_LINKS && descriptor_in(path) < 0 &&
                    (size = readlink(path, link, sizeof link - 1)) > 0;
         i++) {
        link[size] = '\0';
        char *next = beside(path, link);
        free(path);
        path = next;
    }
    return path;
}

int descriptor_named(const char *path)
{
    char *target = follow_links(path);
    int fd = descriptor_in(target);
    free(target);
    return fd;
}

int check_output(const char *path)
{
    char *target = follow_links(path), *folder = beside(target, ".");
    int fd = descriptor_in(target), error;
    struct stat status;
    if (fd >= 0)
        error = fstat(fd, &status) != 0 || (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY ? EBADF : 0;
    else if (stat(path, &status) == 0)
        error = S_ISDIR(status.st_mode) ? EISDIR : eaccess(path, W_OK) == 0 ? 0 : errno;
    else
        error = errno == ENOENT && eaccess(folder, W_OK | X_OK) == 0 ? 0 : errno;
    free(folder);
    free(target);
    return -error;
}

/* False if the new file cannot have the owner of the one that it will replace. */
static bool inherit_owner_and_mode(int fd, const struct stat *old)
{
    bool owned = fchown(fd, (uid_t)-1, old->st_gid) == 0 && fchown(fd, old->st_uid, (gid_t)-1) == 0;
    fchmod(fd, old->st_mode & 0777); /* not every file system has modes */
    return owned;
}

/* Takes the result of the call that was to open the descriptor. */
static int write_and_close(int fd, const char *text, size_t size)
{
    if (fd < 0)
        return -errno;
    FILE *stream = allocated(fdopen(fd, "w"));
    bool written = fwrite(text, 1, size, stream) == size && fflush(stream) == 0 &&
                   (fsync(fd) == 0 || errno == EINVAL || errno == EROFS);
    int error = written ? 0 : -errno;
    return fclose(stream) != 0 && !error ? -errno : error;
}

/* `old` is NULL for a new file. */
static int replace(const char *path, const struct stat *old, const char *text, size_t size)
{
    uint64_t bits;
    if (getrandom(&bits, sizeof bits, 0) < 0)
        return -errno;
    char name[32];
    snprintf(name, sizeof name, ".statreg-%016" PRIx64, bits);
    char *draft = beside(path, name);
    int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL, old ? 0600 : 0666), error;
    if (fd >= 0 && old && !inherit_owner_and_mode(fd, old)) {
        close(fd);
        error = -EPERM;
    } else if (!(error = write_and_close(fd, text, size)) && rename(draft, path) != 0) {
        error = -errno;
    }
    if (error && fd >= 0)
        unlink(draft);
    free(draft);
    return error;
}

/* The space is taken first, so that a full disk leaves the old text whole. */
static int rewrite(const char *path, const char *text, size_t size)
{
    int fd = open(path, O_WRONLY);
    if (fd >= 0 &&
        ((fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, (off_t)size) != 0 && errno != EOPNOTSUPP) ||
         ftruncate(fd, (off_t)size) != 0)) {
        int error = -errno;
        close(fd);
        return error;
    }
    return write_and_close(fd, text, size);
}

/* A new file would lack the other names and the access list. */
static bool can_be_replaced(const char *path, const struct stat *status)
{
    return status->st_nlink == 1 && getxattr(path, "system.posix_acl_access", NULL, 0) < 0;
}

/* Signals wait meanwhile, so that Ctrl-C leaves no draft and no half of a text. */
static int write_regular(const char *path, const struct stat *old, const char *text, size_t size)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    int error = !old || can_be_replaced(path, old) ? replace(path, old, text, size) : -EPERM;
    if (old && (error == -EPERM || error == -EACCES || error == -EROFS || error == -EBUSY))
        error = rewrite(path, text, size);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return error;
}

static int write_output(const char *path, const char *text, size_t size)
{
    char *target = follow_links(path);
    int fd = descriptor_in(target), error;
    struct stat status;
    if (fd >= 0)
        error = write_and_close(dup(fd), text, size);
    else if (stat(path, &status) != 0)
        error = errno == ENOENT ? write_regular(target, NULL, text, size) : -errno;
    else if (S_ISREG(status.st_mode))
        error = write_regular(target, &status, text, size);
    else
        error = write_and_close(open(path, O_WRONLY | O_NOCTTY), text, size);
    free(target);
    return error;
}

int write_through(const char *path, int (*writer)(const void *context, FILE *stream),
                  const void *context)
{
    if (!path)
        return writer(context, stdout);
    char *text;
    size_t size;
    FILE *stream = allocated(open_memstream(&text, &size));
    int error = writer(context, stream);
    fclose(stream);
    if (!error)
        error = write_output(path, allocated(text), size);
    free(text);
    return error;
}
