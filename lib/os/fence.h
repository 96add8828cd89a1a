/* A fence that one thread runs on behalf of all: membarrier(2). A sandbox may refuse it, and the
 * portable mode always does. */
#ifndef SRG_FENCE_H
#define SRG_FENCE_H

#include <stdbool.h>

/* Takes microseconds while the process has one thread, and milliseconds later. False if refused. */
bool srg_fence_register(void);
/* False if refused. */
bool srg_fence_all_threads(void);
/* Sleeps far longer than any processor keeps a store to itself. It is no cancellation point. */
void srg_await_stores(void);

#endif
