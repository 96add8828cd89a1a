/* The calling thread's stack of scopes, which is a fiber's while that runs. */
#ifndef SRG_PROFILE_SCOPE_H
#define SRG_PROFILE_SCOPE_H

#include "lane/lane.h"

/* Gives the thread its root, unless it has one or is skipping scopes. It may fail. */
void srg_scopes_start(struct srg_thread *thread);

/* Shows the innermost recorded scope again, and forgets those that were being skipped. */
void srg_stop_skipping(struct srg_thread *thread);

/* Ends every scope as a mismatch, and frees the frames. */
void srg_scopes_unwind(struct srg_thread *thread, const char *cause);

#endif
