#ifndef CLI_HTML_INTERVAL_H
#define CLI_HTML_INTERVAL_H

#include <statreg/snapshot.h>

/* Replaces `out` with what `now` adds to the total of a log, after `before`, which may be empty. */
void find_interval(statreg_snapshot *out, const statreg_snapshot *now,
                   const statreg_snapshot *before);

#endif
