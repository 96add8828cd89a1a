/* A thread that records on timelines. When it exits, the next takes over its number and its queues.
 */
#ifndef SRG_TIMELINE_WRITER_H
#define SRG_TIMELINE_WRITER_H

#include <stdbool.h>
#include <stdint.h>

struct srg_writer {
    struct srg_writer *older;
    unsigned number;
    bool taken;
    uint32_t thread; /* as gettid(2) gave it at this depth of forks */
    uint64_t fork_depth;
};

/* Lock-free, but a thread's first call may allocate. NULL if that fails. */
struct srg_writer *srg_this_writer(void);

/* The calling thread's id. `writer` is its own, or NULL. */
uint32_t srg_thread_id(struct srg_writer *writer);

#endif
