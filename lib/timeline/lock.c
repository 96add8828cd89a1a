#include "timeline/lock.h"

#include <pthread.h>

#include "os/fork.h"

static pthread_mutex_t timeline_lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void)
{
    pthread_mutex_lock(&timeline_lock);
}

void srg_unlock_timelines(void)
{
    pthread_mutex_unlock(&timeline_lock);
}

/* A constructor, so that no fork finds it half done; but the program's own may run first. */
__attribute__((constructor(101))) static void hold_across_forks(void)
{
    static const struct srg_fork_hooks hooks = {take_lock, srg_unlock_timelines,
                                                srg_unlock_timelines};
    srg_on_fork(SRG_FORK_TIMELINES, &hooks);
}

void srg_lock_timelines(void)
{
    hold_across_forks();
    take_lock();
}
