/* One file that takes the place of the files of all workers that have ended. */
#ifndef SRG_LOAD_ARCHIVE_H
#define SRG_LOAD_ARCHIVE_H

#include "directory.h"

/* Finds out whether the archive lacks the SRG_FOLDING files, which must then be counted. */
int srg_archive_lacks_folding(const struct srg_directory *directory, bool *lacks);

/* These two need the directory's exclusive lock. A failure warns, and leaves the total as it was.
 */

/* Removes the files that add nothing. It must succeed before srg_archive_replace is called. */
bool srg_archive_sweep(const struct srg_directory *directory, bool lacks_folding);

/* `sum` is the old archive and the counted files that are SRG_ENDED or SRG_FOLDING, which then go.
 */
bool srg_archive_replace(struct srg_directory *directory, const statreg_snapshot *sum);

#endif
