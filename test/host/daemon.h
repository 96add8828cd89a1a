/* What daemons do to their descriptors, and a thread with the least stack there is. */
#ifndef TEST_HOST_DAEMON_H
#define TEST_HOST_DAEMON_H

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "require.h"

enum {
    FIRST_RECYCLED = 3,
    END_OF_RECYCLED = 32
};

/* Each number passes straight to a copy of `fd`, which must be above them all. */
static inline void recycle_descriptors(int fd)
{
    for (int number = FIRST_RECYCLED; number < END_OF_RECYCLED; number++)
        require(dup2(fd, number) == number);
}

static inline int above_recycled(int fd)
{
    int moved = fcntl(fd, F_DUPFD, 4 * END_OF_RECYCLED);
    require(moved >= 0 && close(fd) == 0);
    return moved;
}

static inline void require_recycled_untouched(int fd)
{
    struct stat expected, found;
    require(fstat(fd, &expected) == 0 && lseek(fd, 0, SEEK_CUR) <= 0);
    for (int number = FIRST_RECYCLED; number < END_OF_RECYCLED; number++)
        require(fstat(number, &found) == 0 && found.st_ino == expected.st_ino);
}

#endif
