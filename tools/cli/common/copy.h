/* Copies, as the commands show them. */
#ifndef CLI_COPY_H
#define CLI_COPY_H

#include <statreg/snapshot.h>

#include "common/filter.h"

/* Replaces `out`, which may be `snapshot`, with its info and those of its stats that pass. */
void copy_stats(statreg_snapshot *out, const statreg_snapshot *snapshot,
                const struct filter *filter);

/* The text with control characters escaped, for the caller to free. */
char *shown_text(const char *text);

#endif
