#include "common/output.h"

#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/message.h"

static int write_and_close(FILE *stream, const struct page *page, bool sync)
{
    if (!stream)
        return -errno;
    int error = write_page(page, stream);
    if (!error && sync && fsync(fileno(stream)) != 0)
        error = -errno;
    return fclose(stream) != 0 && !error ? -errno : error;
}

static int write_and_rename(char *draft, const char *path, mode_t mode, const struct page *page)
{
    int fd = mkstemp(draft);
    if (fd < 0)
        return -errno;
    fchmod(fd, mode); /* not every file system has modes */
    int error = write_and_close(allocated(fdopen(fd, "w")), page, true);
    if (!error && rename(draft, path) != 0)
        error = -errno;
    if (error)
        unlink(draft);
    return error;
}

/* Signals wait meanwhile, so that Ctrl-C leaves no draft behind. */
static int replace(const char *path, mode_t mode, const struct page *page)
{
    char *copy = allocated(strdup(path)), *draft = text_of("%s/.statreg-XXXXXX", dirname(copy));
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    int error = write_and_rename(draft, path, mode, page);
    sigprocmask(SIG_SETMASK, &before, NULL);
    free(draft);
    free(copy);
    return error;
}

int replace_with_page(const char *path, const struct page *page)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        mode_t mask = umask(0);
        umask(mask);
        return replace(path, 0666 & ~mask, page);
    }
    if (!S_ISREG(status.st_mode))
        return write_and_close(fopen(path, "w"), page, false);

    char *real = realpath(path, NULL);
    int error =
        !real || access(real, W_OK) != 0 ? -errno : replace(real, status.st_mode & 0777, page);
    free(real);
    return error;
}
