/*
 * Which threads have run a node, and how many of their calls have not ended. Each word carries its
 * interval in its high half, so a reset empties them all at once without writing to any.
 */
#ifndef SRG_PIPELINE_THREADS_H
#define SRG_PIPELINE_THREADS_H

#include <statreg/pipeline.h>

struct srg_thread_set {
    uint64_t members[STATREG_MAX_NODE_THREADS]; /* interval << 32 | thread */
};

enum {
    SRG_UNFINISHED_STRIPES = 16
};

struct srg_unfinished {
    struct {
        uint64_t word; /* interval << 32 | count */
        char padding[56];
    } stripes[SRG_UNFINISHED_STRIPES];
};

/* Numbers threads from 1, in the order that they first ask. */
uint32_t srg_thread_number(void);

/* These are lock-free. Intervals count from 1. */
void srg_thread_set_add(struct srg_thread_set *set, uint32_t interval, uint32_t thread);
size_t srg_thread_set_count(const struct srg_thread_set *set, uint32_t interval);

/*
 * A call adds 1 as it begins, and -1 with the same interval and thread as it ends. False if there
 * is no such call to end.
 */
bool srg_unfinished_add(struct srg_unfinished *calls, uint32_t interval, uint32_t thread, int n);
uint64_t srg_unfinished_count(const struct srg_unfinished *calls, uint32_t interval);

#endif
