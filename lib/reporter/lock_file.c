#include "reporter/lock_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "os/memory.h"
#include "reporter/wait.h"

void srg_lock_file_release(struct srg_lock_file *lock)
{
    /* A child that has just been forked may not have closed its copy yet. */
    int fd = statreg_descriptor_get(&lock->file);
    if (fd >= 0)
        flock(fd, LOCK_UN);
    srg_descriptor_close(&lock->file);
    if (lock->mapping)
        munmap(lock->mapping, 1);
    lock->mapping = NULL;
}

/* A file that root left can still be locked through reading, except over NFS. */
static int open_lock_file(const struct srg_lock_file *lock, statreg_descriptor *file)
{
    int flags = lock->flags | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
    int fd = srg_descriptor_keep(file, open(lock->path, flags | O_RDWR | O_CREAT, 0666));
    int second = fd == -EACCES ? srg_descriptor_keep(file, open(lock->path, flags | O_RDONLY)) : -1;
    return second >= 0 ? second : fd;
}

/* Gives a descriptor of which no child has a copy, or a mapping. */
static int open_unshared(struct srg_lock_file *lock)
{
    for (;;) {
        uint64_t forks = srg_forks_so_far();
        srg_lock_file_release(lock);
        int fd = open_lock_file(lock, &lock->file);
        if (fd < 0)
            return fd;
        void *mapping = mmap(NULL, 1, PROT_NONE, MAP_SHARED, fd, 0);
        if (mapping != MAP_FAILED)
            srg_keep_from_children(lock->mapping = mapping, 1);
        if (forks == srg_forks_so_far())
            return srg_descriptor_stat(&lock->file, &lock->status);
    }
}

/* Some stacked file systems map the file beneath, which does not hold the lock. */
static bool mapping_holds_lock(const struct srg_lock_file *lock)
{
    statreg_descriptor probe = {0};
    struct stat status;
    int fd = lock->mapping ? open_lock_file(lock, &probe) : -EBADF;
    bool held = fd == -EACCES ||
                (srg_descriptor_stat(&probe, &status) >= 0 &&
                 srg_same_file(&status, &lock->status) && flock(fd, LOCK_SH | LOCK_NB) != 0);
    srg_descriptor_close(&probe);
    return held;
}

static bool is_held(const struct srg_lock_file *lock)
{
    struct stat status;
    return srg_descriptor_stat(&lock->file, &status) >= 0 ? status.st_nlink > 0
                                                          : mapping_holds_lock(lock);
}

/* Whoever tidies the directory may remove the file before it is locked. */
int srg_lock_file_keep(struct srg_lock_file *lock, unsigned patience_ms)
{
    uint64_t deadline_ms = srg_monotonic_ms() + patience_ms;
    while (!is_held(lock)) {
        int fd = open_unshared(lock);
        int error = fd < 0 ? fd : flock(fd, LOCK_EX | LOCK_NB) == 0 ? 0 : -errno;
        if (!error)
            continue;
        srg_lock_file_release(lock);
        if (error != -EWOULDBLOCK)
            return error;
        if (!srg_nap_before(deadline_ms))
            return -EBUSY;
    }
    return 0;
}
