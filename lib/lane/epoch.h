/* Deferred freeing of what lock-free lookups may still be reading. */
#ifndef SRG_EPOCH_H
#define SRG_EPOCH_H

#include <ck_epoch.h>

#include "base/tsan.h"

void srg_epoch_start(void);
void srg_epoch_register(ck_epoch_record_t *record);

static inline void srg_epoch_begin(ck_epoch_record_t *record)
{
    ck_epoch_begin(record, NULL);
}

static inline void srg_epoch_end(ck_epoch_record_t *record)
{
    SRG_HAND_OVER(record->global);
    ck_epoch_end(record, NULL);
}

/* Has `destroy` called once no lookup can see the object, which is unlinked already. Lock-free. */
void srg_retire(ck_epoch_entry_t *link, ck_epoch_cb_t *destroy);

/* The same for a block from malloc that starts with its link. */
void srg_retire_block(ck_epoch_entry_t *link);

/* Destroys what it can, without waiting. Needs both locks, so either one also protects a reader. */
void srg_reclaim(void);

#endif
