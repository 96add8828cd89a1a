#include "os/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

#include "os/fork.h"

/* Held across a fork, so that a child has no descriptor that the list lacks. */
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static struct srg_descriptor *list;

static void lock_list(void)
{
    pthread_mutex_lock(&list_lock);
}

static void unlock_list(void)
{
    pthread_mutex_unlock(&list_lock);
}

static void close_and_unlink(struct srg_descriptor *file)
{
    close(file->fd);
    if ((*file->link = file->next))
        file->next->link = file->link;
    file->link = NULL;
}

static void after_fork_in_child(void)
{
    for (struct srg_descriptor *file = list; file; file = file->next)
        close_and_unlink(file);
    unlock_list();
}

/* A constructor, so that no fork finds it half done; but the program's own may run first. */
__attribute__((constructor(101))) static void watch_forks(void)
{
    static const struct srg_fork_hooks hooks = {lock_list, unlock_list, after_fork_in_child};
    srg_on_fork(SRG_FORK_DESCRIPTORS, &hooks);
}

static int link_and_unlock(struct srg_descriptor *file, int fd)
{
    int error = fd < 0 ? -errno : 0;
    if (!error) {
        *file = (struct srg_descriptor){list, &list, fd};
        if (list)
            list->link = &file->next;
        list = file;
    }
    unlock_list();
    return error;
}

int srg_descriptor_open(struct srg_descriptor *file, const char *path, int flags)
{
    watch_forks();
    lock_list();
    return link_and_unlock(file, open(path, flags | O_CLOEXEC, 0666));
}

int srg_descriptor_socket(struct srg_descriptor *file, int family, int type)
{
    watch_forks();
    lock_list();
    return link_and_unlock(file, socket(family, type | SOCK_CLOEXEC, 0));
}

void srg_descriptor_close(struct srg_descriptor *file)
{
    lock_list();
    if (file->link)
        close_and_unlink(file);
    unlock_list();
}
