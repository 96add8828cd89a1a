#ifndef SRG_READER_H
#define SRG_READER_H

#include "registry/registry.h"

/* Brings the list of keys that a reader shows up to date, under the publish lock. */
int srg_reader_refresh_view(statreg_reader *reader, const struct srg_inventory *inventory);

#endif
