/*
 * The inode alone does not tell our descriptor from the host's: the host may open the same file,
 * and all epoll instances share one inode. So each is also marked, in the open file itself, with a
 * signal number that has no effect without O_ASYNC. Only Linux has such a mark.
 */
#include "os/descriptor.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "os/fork.h"

#ifdef __linux__
#define SET_MARK(fd) fcntl(fd, F_SETSIG, SIGRTMAX - 1)
#define MARK_OF(fd) fcntl(fd, F_GETSIG)
#else
#define SET_MARK(fd) (void)(fd)
#define MARK_OF(fd) 0
#endif

/* Held across a fork, and never across I/O. */
static pthread_mutex_t descriptors_lock = PTHREAD_MUTEX_INITIALIZER;
static statreg_descriptor *descriptors;
static uint64_t descriptor_forks;

#define LOAD_RELAXED(member) __atomic_load_n(&(member), __ATOMIC_RELAXED)
#define STORE_RELAXED(member, value) __atomic_store_n(&(member), (value), __ATOMIC_RELAXED)

int srg_descriptor_stat(const statreg_descriptor *file, struct stat *status)
{
    /* Acquire: pairs with the store in statreg_descriptor_set. */
    if (!__atomic_load_n(&file->open, __ATOMIC_ACQUIRE))
        return -EBADF;
    int fd = LOAD_RELAXED(file->fd);
    bool ours = MARK_OF(fd) == LOAD_RELAXED(file->mark) && fstat(fd, status) == 0 &&
                status->st_dev == LOAD_RELAXED(file->device) &&
                status->st_ino == LOAD_RELAXED(file->inode);
    return ours ? fd : -EBADF;
}

int statreg_descriptor_get(const statreg_descriptor *descriptor)
{
    struct stat status;
    return descriptor ? srg_descriptor_stat(descriptor, &status) : -EBADF;
}

static void forget_descriptor(statreg_descriptor *file)
{
    STORE_RELAXED(file->open, false);
    if (file->link && (*file->link = file->next))
        file->next->link = file->link;
    file->link = NULL;
}

static void unlock_list(void)
{
    pthread_mutex_unlock(&descriptors_lock);
}

static void descriptors_before_fork(void)
{
    pthread_mutex_lock(&descriptors_lock);
    descriptor_forks++;
}

static void descriptors_in_child(void)
{
    int cancel_state, saved_errno = errno;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    for (statreg_descriptor *file = descriptors; file; file = file->next) {
        int fd = statreg_descriptor_get(file);
        if (fd >= 0)
            close(fd);
        forget_descriptor(file);
    }
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    unlock_list();
}

/* A constructor, so that no fork finds it half done; but the program's own may run first. */
__attribute__((constructor(101))) static void watch_forks_for_descriptors(void)
{
    static const struct srg_fork_hooks hooks = {descriptors_before_fork, unlock_list,
                                                descriptors_in_child};
    srg_on_fork(SRG_FORK_DESCRIPTORS, &hooks);
}

static void lock_list(void)
{
    watch_forks_for_descriptors();
    pthread_mutex_lock(&descriptors_lock);
}

uint64_t srg_forks_so_far(void)
{
    lock_list();
    uint64_t count = descriptor_forks;
    unlock_list();
    return count;
}

int srg_descriptor_close(statreg_descriptor *file)
{
    int fd = statreg_descriptor_get(file);
    lock_list();
    forget_descriptor(file);
    unlock_list();
    return fd >= 0 && close(fd) != 0 ? -errno : 0;
}

void statreg_descriptor_set(statreg_descriptor *descriptor, int fd)
{
    if (!descriptor)
        return;
    srg_descriptor_close(descriptor);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return;

    /* Whoever had this number has lost it, and must not take the new mark for its own. */
    lock_list();
    for (statreg_descriptor *other = descriptors; other; other = other->next)
        if (other->fd == fd)
            forget_descriptor(other);
    SET_MARK(fd);
    STORE_RELAXED(descriptor->fd, fd);
    STORE_RELAXED(descriptor->mark, MARK_OF(fd));
    STORE_RELAXED(descriptor->device, status.st_dev);
    STORE_RELAXED(descriptor->inode, status.st_ino);
    /* Release: pairs with srg_descriptor_stat. */
    __atomic_store_n(&descriptor->open, true, __ATOMIC_RELEASE);
    descriptor->link = &descriptors;
    if ((descriptor->next = descriptors))
        descriptors->link = &descriptor->next;
    descriptors = descriptor;
    unlock_list();
}

int srg_descriptor_keep(statreg_descriptor *file, int fd)
{
    if (fd < 0)
        return -errno;
    /* A host that has closed its standard streams may still print to them. */
    if (fd <= STDERR_FILENO) {
        int low = fd;
        if ((fd = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) < 0)
            fd = -errno;
        close(low);
    }
    if (fd >= 0)
        statreg_descriptor_set(file, fd);
    return fd;
}

statreg_descriptor *statreg_descriptor_new(void)
{
    statreg_descriptor *descriptor = calloc(1, sizeof *descriptor);
    if (!descriptor)
        srg_no_memory();
    return descriptor;
}

void statreg_descriptor_free(statreg_descriptor *descriptor)
{
    statreg_descriptor_set(descriptor, -1);
    free(descriptor);
}
