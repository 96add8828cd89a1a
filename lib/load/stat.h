/* The stats of a JSON snapshot, as docs/formats.md specifies them. */
#ifndef SRG_LOAD_STAT_H
#define SRG_LOAD_STAT_H

#include "cursor.h"
#include "store.h"

/* Reads the array that is next. */
int srg_read_stats(struct srg_cursor *cursor, struct srg_store *store);

#endif
