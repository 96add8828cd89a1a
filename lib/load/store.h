/* Gathers the stats of one text in a registry, which sorts them and checks their figures. */
#ifndef SRG_LOAD_STORE_H
#define SRG_LOAD_STORE_H

#include <jansson.h>
#include <statreg/snapshot.h>

#include "fault.h"

struct srg_store {
    statreg_registry *registry;
    /* The registry would add up a repeated key. There is no set of keys while they ascend. */
    json_t *keys;
    char last_key[STATREG_MAX_KEY + 1];
    struct statreg_snapshot_info info;
    struct srg_fault *fault;
};

int srg_store_open(struct srg_store *store, struct srg_fault *fault);
void srg_store_close(struct srg_store *store);

/* If `key` is NULL, it is taken from the name and the labels. Otherwise it must match them. */
int srg_store_add(struct srg_store *store, const struct statreg_stat *stat);

int srg_store_publish(struct srg_store *store, statreg_snapshot *out);

#endif
