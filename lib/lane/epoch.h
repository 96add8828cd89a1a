/* Deferred freeing of what lock-free lookups may still be reading. */
#ifndef SRG_EPOCH_H
#define SRG_EPOCH_H

#include <ck_epoch.h>

#include "base/tsan.h"

void srg_epoch_start(void);
void srg_epoch_register(ck_epoch_record_t *record);
/* In a forked child that has lost their records. */
void srg_epoch_forget_threads(void);

static inline void srg_epoch_begin(ck_epoch_record_t *record)
{
    ck_epoch_begin(record, NULL);
    /*
     * Acquire: pairs with the poll that advanced the epoch. libck has no fence after it loads that,
     * so a lookup could claim a new epoch and yet load a pointer that was unlinked in an old one.
     */
    ck_pr_fence_acquire();
}

static inline void srg_epoch_end(ck_epoch_record_t *record)
{
    SRG_HAND_OVER(record->global);
    ck_epoch_end(record, NULL);
}

/* Under the keys lock: has `destroy` called once no lookup can see the object, which is unlinked.
 */
void srg_retire(ck_epoch_entry_t *link, ck_epoch_cb_t *destroy);

/* Under the keys lock: destroys what it can, without waiting. */
void srg_reclaim(void);

#endif
