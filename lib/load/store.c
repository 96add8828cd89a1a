#include "store.h"

#include <statreg/registry.h>

static bool is_ready(struct srg_store *store)
{
    if (!store->fault.error && !store->builder && !(store->builder = statreg_builder_new()))
        srg_out_of_memory(&store->fault);
    return !store->fault.error;
}

int srg_store_add(struct srg_store *store, const struct statreg_stat *stat)
{
    struct srg_fault *fault = &store->fault;

    if (!is_ready(store))
        return fault->error;
    if (store->count == STATREG_DEFAULT_KEY_LIMIT)
        return srg_refuse_as(fault, -EFBIG, "there are more stats than the limit of %zu",
                             STATREG_DEFAULT_KEY_LIMIT);
    int error = statreg_builder_add(store->builder, stat);
    if (error)
        return srg_refuse_as(fault, error == -ENOMEM ? error : -EBADMSG, "%s",
                             statreg_last_error());
    store->count++;
    return 0;
}

int srg_store_finish(struct srg_store *store, statreg_snapshot *out)
{
    if (!is_ready(store))
        return store->fault.error;
    if (statreg_builder_finish(store->builder, out) != 0)
        return srg_out_of_memory(&store->fault);
    statreg_snapshot_set_info(out, &store->info);
    return 0;
}

void srg_store_clear(struct srg_store *store)
{
    statreg_builder_free(store->builder);
    *store = (struct srg_store){0};
}
