/* Updates grow the file, so that must pass no cancellation point. */
#include "os/growing_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/error.h"
#include "os/memory.h"
#include "os/system.h"

enum {
    /* The file is this much longer than what is reserved. That part is a hole, and takes no space.
     */
    HEADROOM = 8 << 20,
};

#ifdef __linux__

#include <sys/syscall.h>

static int lock_whole(int fd)
{
    return fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK});
}

bool srg_growing_file_is_held(int fd)
{
    struct flock whole = {.l_type = F_RDLCK};
    return fcntl(fd, F_OFD_GETLK, &whole) != 0 || whole.l_type != F_UNLCK;
}

static int open_bare(const char *path, int flags)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags);
}

static void close_bare(int fd)
{
    syscall(SYS_close, fd);
}

static int allocate(int fd, size_t offset, size_t size)
{
    long result;
    while ((result = syscall(SYS_fallocate, fd, 0, offset, size)) != 0 && errno == EINTR)
        continue;
    return result == 0 ? 0 : -errno;
}

static bool populate(void *mapped, size_t size)
{
    const int populate_write = 23; /* from Linux 5.14 */
    return madvise(mapped, size, populate_write) == 0;
}

bool srg_growing_file_move(const struct srg_growing_file *file, void *mapped, size_t span, void *to)
{
    (void)file;
    return mremap(mapped, span, span, MREMAP_MAYMOVE | MREMAP_FIXED, to) != MAP_FAILED;
}

#else

#include <pthread.h>
#include <sys/file.h>

#define UNCANCELLED(statement)                                         \
    do {                                                               \
        int cancel_state;                                              \
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state); \
        statement;                                                     \
        pthread_setcancelstate(cancel_state, NULL);                    \
    } while (0)

/* It waits, since a reader takes the lock for a moment to test it. */
static int lock_whole(int fd)
{
    return flock(fd, LOCK_EX);
}

bool srg_growing_file_is_held(int fd)
{
    return flock(fd, LOCK_SH | LOCK_NB) != 0 || flock(fd, LOCK_UN) != 0;
}

static int open_bare(const char *path, int flags)
{
    int fd;
    UNCANCELLED(fd = open(path, flags));
    return fd;
}

static void close_bare(int fd)
{
    UNCANCELLED(close(fd));
}

static int allocate(int fd, size_t offset, size_t size)
{
    int error;
    do
        UNCANCELLED(error = posix_fallocate(fd, (off_t)offset, (off_t)size));
    while (error == EINTR);
    return -error;
}

static bool populate(void *mapped, size_t size)
{
    (void)mapped, (void)size;
    return false;
}

bool srg_growing_file_move(const struct srg_growing_file *file, void *mapped, size_t span, void *to)
{
    return mmap(to, span, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                statreg_descriptor_get(&file->descriptor), 0) != MAP_FAILED &&
           munmap(mapped, span) == 0;
}

#endif

/* Going past this would raise SIGXFSZ. */
static size_t byte_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? (size_t)limit.rlim_cur : SIZE_MAX;
}

/* In whole pages, since a mapping takes stores to the rest of a page that the file ends in. */
static size_t size_limit(void)
{
    return byte_limit() & -(size_t)getpagesize();
}

int srg_growing_file_create(struct srg_growing_file *file, const char *directory,
                            const char *suffix, size_t size)
{
    uint64_t name = file->random = srg_unique_bits();
    if (snprintf(file->path, sizeof file->path, "%s/%d-%016" PRIx64 "%s", directory, getpid(), name,
                 suffix) >= (int)sizeof file->path)
        return -ENAMETOOLONG;
    int fd = open(file->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    file->exists = fd >= 0;
    if ((fd = srg_descriptor_keep(&file->descriptor, fd)) < 0)
        return fd;
    file->size = MIN(size + HEADROOM, size_limit());
    return lock_whole(fd) || fchmod(fd, 0600) || fstat(fd, &file->identity) ||
                   ftruncate(fd, (off_t)file->size)
               ? -errno
               : 0;
}

void *srg_growing_file_map(const struct srg_growing_file *file, size_t span)
{
    return mmap(NULL, span, PROT_READ | PROT_WRITE, MAP_SHARED,
                statreg_descriptor_get(&file->descriptor), 0);
}

static int allocate_with_headroom(struct srg_growing_file *file, int fd, size_t offset, size_t size)
{
    size_t end = offset + size, limit = size_limit();
    int error = end > limit ? -EFBIG : allocate(fd, offset, size);
    size_t longer = MIN(end + 2 * (size_t)HEADROOM, limit);
    /* Unlike ftruncate, this cannot undo what another thread has just done. */
    if (!error && end + HEADROOM / 2 > __atomic_load_n(&file->size, __ATOMIC_RELAXED) &&
        allocate(fd, longer - 1, 1) == 0)
        __atomic_store_n(&file->size, longer, __ATOMIC_RELAXED);
    return error;
}

static int allocate_by_path(struct srg_growing_file *file, size_t offset, size_t size)
{
    int fd = open_bare(file->path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return -errno;
    struct stat found;
    int error = fstat(fd, &found) == 0 && srg_same_file(&found, &file->identity)
                    ? allocate_with_headroom(file, fd, offset, size)
                    : -ESTALE;
    close_bare(fd);
    return error;
}

int srg_growing_file_reserve(struct srg_growing_file *file, void *mapped, size_t offset,
                             size_t size)
{
    SRG_KEEP_ERRNO;
    int fd = statreg_descriptor_get(&file->descriptor);
    int error = fd >= 0 ? allocate_with_headroom(file, fd, offset, size)
                        : allocate_by_path(file, offset, size);
    bool is_within = mapped && offset + size <= __atomic_load_n(&file->size, __ATOMIC_RELAXED);
    /* This needs no descriptor, and fails where a store would raise SIGBUS. */
    return error && error != -ENOSPC && is_within && populate(mapped, size) ? 0 : error;
}

void srg_growing_file_leave_stub(struct srg_growing_file *file)
{
    int fd = statreg_descriptor_get(&file->descriptor);
    void *mapped = byte_limit() && ftruncate(fd, 0) == 0 && ftruncate(fd, 1) == 0
                       ? srg_growing_file_map(file, 1)
                       : MAP_FAILED;
    if (mapped != MAP_FAILED) {
        srg_keep_from_children(mapped, 1);
        file->exists = false;
    }
    srg_growing_file_remove(file);
}

void srg_growing_file_remove(struct srg_growing_file *file)
{
    if (file->exists)
        unlink(file->path);
    srg_descriptor_close(&file->descriptor);
    srg_growing_file_forget(file);
}

void srg_growing_file_forget(struct srg_growing_file *file)
{
    file->exists = false;
}
