#include "lane/epoch.h"

static ck_epoch_t global_epoch;
static ck_epoch_record_t reclaimer;

CK_STACK_CONTAINER(ck_epoch_entry_t, stack_entry, link_of)

void srg_epoch_start(void)
{
    ck_epoch_init(&global_epoch);
    srg_epoch_register(&reclaimer);
}

void srg_epoch_register(ck_epoch_record_t *record)
{
    ck_epoch_register(&global_epoch, record, NULL);
}

void srg_epoch_forget_threads(void)
{
    global_epoch.records.head = &reclaimer.record_next; /* it was the first, and so is the last */
}

void srg_retire(ck_epoch_entry_t *link, ck_epoch_cb_t *destroy)
{
    /* The unlinking precedes the load of the epoch. Pairs with the fence in ck_epoch_begin. */
    ck_pr_fence_memory();
    ck_epoch_call(&reclaimer, link, destroy);
}

void srg_reclaim(void)
{
    if (reclaimer.n_pending == 0)
        return;
    ck_stack_t unreachable = CK_STACK_INITIALIZER;
    ck_epoch_poll_deferred(&reclaimer, &unreachable);
    SRG_TAKE_OVER(&global_epoch);
    for (ck_stack_entry_t *entry; (entry = ck_stack_pop_npsc(&unreachable));)
        link_of(entry)->function(link_of(entry));
}
