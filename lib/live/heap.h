/* Small things in the live file, which a forked child has too. Each call takes srg_live_lock. */
#ifndef SRG_LIVE_HEAP_H
#define SRG_LIVE_HEAP_H

#include "live/file.h"

/*
 * Zeroed, and aligned to 32 bytes, or to 64 if the size is a multiple of that. NULL if there is no
 * file or no room.
 */
void *srg_live_alloc(size_t size);
/* Takes NULL. */
void srg_live_free(void *memory, size_t size);

#endif
