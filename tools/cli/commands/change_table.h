/* The table that diff prints. */
#ifndef CLI_CHANGE_TABLE_H
#define CLI_CHANGE_TABLE_H

#include "commands/change.h"

/* Returns whether any change fails. With `brief` it lists only those. An empty table is left out.
 */
bool print_changes(const statreg_snapshot *before, const statreg_snapshot *after,
                   const struct criteria *criteria, bool brief);

#endif
