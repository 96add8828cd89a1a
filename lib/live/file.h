/* The mapped file that lanes and cards are in, when the process has one. */
#ifndef SRG_LIVE_FILE_H
#define SRG_LIVE_FILE_H

#include "live/format.h"

/* NULL without a file. Set once, before any stat is opened. */
extern struct srg_live_header *srg_live;

void srg_live_start(void);
/* 1, 0 or -errno, as statreg_live_status. */
int srg_live_state(void);
/* Where this process makes its file, or NULL. */
const char *srg_live_directory(void);
/* Sets `bits` to the random part of the file's name, if there is a file. It wakes a child. */
void srg_live_get_random(uint64_t *bits);

/* Notes that the file lacks something. */
void srg_live_fail(int error);

/* A forked child has a copy in memory, until this makes its file. It may wait for another thread.
 */
void srg_live_wake(void);

bool srg_live_holds(const void *memory);
/* Zeroed pages with their space reserved. NULL if there is no file or no room. Lock-free. */
void *srg_live_take(size_t size);
/* As srg_map and srg_unmap, but in the file while that has room. */
void *srg_live_map(size_t size);
void srg_live_unmap(void *memory, size_t size);

/* Puts an item at the head of a list, if the item is in the file. Lock-free. */
void srg_live_list(struct srg_live_link *list, struct srg_live_link *item);

/* Guards the pages that a forked child gets a copy of. It is the innermost lock. */
void srg_live_lock(void);
void srg_live_unlock(void);
/* Under that lock: as srg_live_take, for such pages. It may give more than `*size`, and says so. */
void *srg_live_take_inherited(size_t *size);

/* Afterwards the child has only the inherited pages, at the same addresses, and no lane or ring. */
void srg_live_before_fork(void);
void srg_live_in_parent(void);
void srg_live_in_child(void);

#endif
