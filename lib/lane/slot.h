/* A counter's shared atomic part. After an exchange, every reader counts from the new value. */
#ifndef SRG_SLOT_H
#define SRG_SLOT_H

#include <statreg/registry.h>

/* A slot as it was at a reader's last reset. Zeroed before the first. */
struct srg_slot_baseline {
    uint64_t value, exchanges;
};

struct statreg_slot {
    uint64_t value;
    uint64_t begun, ended;              /* exchanges */
    struct srg_slot_baseline inherited; /* the live file's, which leaves out a parent's part */
};

/* What the live file shows of a slot. */
static inline uint64_t srg_slot_own_part(const statreg_slot *slot)
{
    return slot->value - (slot->ended == slot->inherited.exchanges ? slot->inherited.value : 0);
}

/* What a reader with that baseline sees of the slot. It never waits. */
uint64_t srg_slot_read(const statreg_slot *slot, struct srg_slot_baseline *baseline, bool reset);

#endif
