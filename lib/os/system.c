#include "os/system.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "os/clock.h"

static uint64_t time_and_pid(void)
{
    return (uint64_t)srg_wall_ns() ^ (uint64_t)getpid() << 42;
}

#ifdef __linux__

#include <sys/random.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

uint32_t srg_system_thread_id(void)
{
    return (uint32_t)syscall(SYS_gettid);
}

void srg_name_this_thread(const char *name)
{
    pthread_setname_np(pthread_self(), name);
}

const char *srg_program_name(void)
{
    return program_invocation_short_name;
}

const char *srg_trusted_getenv(const char *name)
{
    return secure_getenv(name);
}

/* Early in a boot the kernel may have none to give, and waiting would hold up the program. */
uint64_t srg_unique_bits(void)
{
    uint64_t bits;
    return getrandom(&bits, sizeof bits, GRND_NONBLOCK) == sizeof bits ? bits : time_and_pid();
}

void srg_copy_acl(int fd, const char *path)
{
    static const char name[] = "system.posix_acl_access";
    ssize_t size = lgetxattr(path, name, NULL, 0);
    void *acl = size > 0 ? malloc((size_t)size) : NULL;
    if (acl && (size = lgetxattr(path, name, acl, (size_t)size)) > 0)
        fsetxattr(fd, name, acl, (size_t)size, 0);
    free(acl);
}

int srg_pipe_capacity(int fd)
{
    return fcntl(fd, F_GETPIPE_SZ);
}

#else

uint32_t srg_system_thread_id(void)
{
    static uint32_t latest;
    static __thread uint32_t own;
    return own ? own : (own = __atomic_add_fetch(&latest, 1, __ATOMIC_RELAXED));
}

void srg_name_this_thread(const char *name)
{
    (void)name;
}

const char *srg_program_name(void)
{
    return getprogname();
}

const char *srg_trusted_getenv(const char *name)
{
    return issetugid() ? NULL : getenv(name);
}

uint64_t srg_unique_bits(void)
{
    uint64_t bits;
    arc4random_buf(&bits, sizeof bits);
    return bits ^ time_and_pid();
}

void srg_copy_acl(int fd, const char *path)
{
    (void)fd, (void)path;
}

int srg_pipe_capacity(int fd)
{
    (void)fd;
    return -1;
}

#endif
