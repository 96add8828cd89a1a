/* One file that takes the place of the files of all workers that have ended. */
#ifndef CLI_ARCHIVE_H
#define CLI_ARCHIVE_H

#include <statreg/snapshot.h>

#include "workers/directory.h"

/* Finds out whether the archive lacks the FOLDING files, which must then be counted. */
bool archive_lacks_folding(const struct directory *directory, bool *lacks);

/* These two need the directory's exclusive lock. A failure leaves the total as it was. */

/* Removes the files that add nothing. It must succeed before archive_replace is called. */
bool archive_sweep(const struct directory *directory, bool lacks_folding);

/* `sum` is the old archive and the counted files that are ENDED or FOLDING, which then go. */
bool archive_replace(struct directory *directory, const statreg_snapshot *sum);

#endif
