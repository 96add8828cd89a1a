#include "os/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

/* Held across a fork, so that a child has no descriptor that the list lacks. */
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static struct srg_private_fd *list;
static uint64_t depth;

static void lock_list(void)
{
    pthread_mutex_lock(&list_lock);
}

static void unlock_list(void)
{
    pthread_mutex_unlock(&list_lock);
}

static void close_and_unlink(struct srg_private_fd *file)
{
    close(file->fd);
    if ((*file->link = file->next))
        file->next->link = file->link;
    file->link = NULL;
}

static void after_fork_in_child(void)
{
    depth++;
    for (struct srg_private_fd *file = list; file; file = file->next)
        close_and_unlink(file);
    unlock_list();
}

static void add_handlers(void)
{
    pthread_atfork(lock_list, unlock_list, after_fork_in_child);
}

/* A constructor, so that no fork finds it half done; but the program's own may run first. */
__attribute__((constructor(101))) static void watch_forks(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, add_handlers);
}

uint64_t srg_fork_depth(void)
{
    watch_forks();
    return depth;
}

static int link_and_unlock(struct srg_private_fd *file, int fd)
{
    int error = fd < 0 ? -errno : 0;
    if (!error) {
        *file = (struct srg_private_fd){list, &list, fd};
        if (list)
            list->link = &file->next;
        list = file;
    }
    unlock_list();
    return error;
}

int srg_private_open(struct srg_private_fd *file, const char *path, int flags)
{
    lock_list();
    return link_and_unlock(file, open(path, flags | O_CLOEXEC, 0666));
}

int srg_private_socket(struct srg_private_fd *file, int family, int type)
{
    lock_list();
    return link_and_unlock(file, socket(family, type | SOCK_CLOEXEC, 0));
}

void srg_private_close(struct srg_private_fd *file)
{
    lock_list();
    if (file->link)
        close_and_unlink(file);
    unlock_list();
}
