/* In a forked child the other threads' writers stay taken: they may have been in mid-call. */
#include "timeline/writer.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "os/fork.h"
#include "os/system.h"

static struct srg_writer *newest_writer;
static pthread_key_t writer_key;
static bool has_key;

static void give_up(void *writer)
{
    /* Release: pairs with the exchange in take_writer, and hands over the queues. */
    __atomic_store_n(&((struct srg_writer *)writer)->taken, false, __ATOMIC_RELEASE);
}

static void make_key(void)
{
    has_key = pthread_key_create(&writer_key, give_up) == 0;
}

static struct srg_writer *take_writer(void)
{
    static unsigned count;
    /* Acquire: pairs with the push below, and with give_up. */
    struct srg_writer *writer = __atomic_load_n(&newest_writer, __ATOMIC_ACQUIRE);
    for (; writer; writer = writer->older)
        if (!__atomic_load_n(&writer->taken, __ATOMIC_RELAXED) &&
            !__atomic_exchange_n(&writer->taken, true, __ATOMIC_ACQUIRE))
            return writer;
    if (!(writer = malloc(sizeof *writer)))
        return NULL;
    *writer = (struct srg_writer){.number = __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED),
                                  .taken = true};
    /* Release: pairs with the load above. */
    while (!__atomic_compare_exchange_n(&newest_writer, &writer->older, writer, true,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
    return writer;
}

struct srg_writer *srg_this_writer(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    struct srg_writer *writer = has_key ? pthread_getspecific(writer_key) : NULL;
    if (writer || !has_key || !(writer = take_writer()))
        return writer;
    writer->thread = 0;
    if (pthread_setspecific(writer_key, writer) == 0)
        return writer;
    give_up(writer);
    return NULL;
}

uint32_t srg_thread_id(struct srg_writer *writer)
{
    if (!writer)
        return srg_system_thread_id();
    uint64_t depth = srg_fork_depth();
    if (!writer->thread || writer->fork_depth != depth) {
        writer->thread = srg_system_thread_id();
        writer->fork_depth = depth;
    }
    return writer->thread;
}
