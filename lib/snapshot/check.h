/* Whether a stat that a user filled in could have come from real samples. */
#ifndef SRG_CHECK_H
#define SRG_CHECK_H

#include "snapshot/spelling.h"

/* How the figures of a stat contradict each other, or NULL. Its options are checked. */
const char *srg_contradiction_in(const struct statreg_stat *stat);

/* Spells its key, as srg_spell does, and gives a `checked` copy that borrows from the spelling. */
int srg_check_stat(const struct statreg_stat *stat, struct srg_spelling *spelling,
                   struct statreg_stat *checked);

#endif
