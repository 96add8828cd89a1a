#include "common/operand.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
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
    *opened = (struct opened){fd < 0 ? statreg_source_type_of(operand) : STATREG_SOURCE_TEXT, NULL};
    if (opened->type != STATREG_SOURCE_TEXT)
        return 0;
    if (fd < 0 && stat(operand, &status) != 0)
        return -errno;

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
