#include "common/operand.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/output.h"

bool is_standard_input(const char *operand)
{
    return strcmp(operand, "-") == 0;
}

const char *operand_name(const char *operand)
{
    return is_standard_input(operand) ? "(standard input)" : operand;
}

int open_operand(const char *operand, bool patient, struct opened *opened)
{
    struct stat status = {0};
    int fd = is_standard_input(operand) ? STDIN_FILENO : -1;
    if (fd < 0 && stat(operand, &status) != 0)
        return -errno;
    *opened = (struct opened){S_ISDIR(status.st_mode) ? WORKERS_DIRECTORY : SNAPSHOT_STREAM, NULL};
    if (opened->type != SNAPSHOT_STREAM)
        return 0;

    /* /dev/stdin cannot be opened anew if it is a socket, or a pipe of another user. */
    if (fd < 0 && !S_ISREG(status.st_mode))
        fd = descriptor_named(operand);
    fd = fd >= 0 ? dup(fd) : open(operand, O_RDONLY | O_NOCTTY | (patient ? 0 : O_NONBLOCK));
    if (fd < 0)
        return -errno;
    if ((opened->stream = fdopen(fd, "r")))
        return 0;
    int error = errno == EINVAL ? -EBADF : -errno;
    close(fd);
    return error;
}
