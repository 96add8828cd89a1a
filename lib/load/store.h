/* Gathers the stats of one text, within the limit on their number. */
#ifndef SRG_LOAD_STORE_H
#define SRG_LOAD_STORE_H

#include <statreg/combine.h>

#include "fault.h"

/* Zeroed, it is empty. */
struct srg_store {
    statreg_builder *builder;
    size_t count;
    struct statreg_snapshot_info info;
    struct srg_fault fault;
    struct srg_warning warning;
};

/* Each gives the fault's error, and does nothing once there is one. */
int srg_store_add(struct srg_store *store, const struct statreg_stat *stat);
int srg_store_finish(struct srg_store *store, statreg_snapshot *out);

void srg_store_clear(struct srg_store *store);

#endif
