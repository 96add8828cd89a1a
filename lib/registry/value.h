#ifndef SRG_REGISTRY_VALUE_H
#define SRG_REGISTRY_VALUE_H

#include "registry/entry.h"

/* The word that a snapshot would hold for a key, with no reset: a counter's total, for one. */
int64_t srg_entry_word(const struct statreg_entry *entry);

#endif
