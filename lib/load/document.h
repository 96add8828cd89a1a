/* One top-level object: finds out which format it has, and reads it. */
#ifndef SRG_LOAD_DOCUMENT_H
#define SRG_LOAD_DOCUMENT_H

#include <statreg/base.h>

#include "cursor.h"

/* The cursor is at the start of a text whose brackets close at its end. */
int srg_read_document(struct srg_cursor *cursor, statreg_snapshot *out);

#endif
