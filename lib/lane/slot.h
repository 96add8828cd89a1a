/* A counter's shared atomic part. After an exchange, every reader counts from the new value. */
#ifndef SRG_SLOT_H
#define SRG_SLOT_H

#include <statreg/registry.h>

struct statreg_slot {
    uint64_t value;
    uint64_t begun, ended; /* exchanges */
};

/* A slot as it was at a reader's last reset. Zeroed before the first. */
struct srg_slot_baseline {
    uint64_t value, exchanges;
};

/* What a reader with that baseline sees of the slot. It never waits. */
uint64_t srg_slot_read(const statreg_slot *slot, struct srg_slot_baseline *baseline, bool reset);

#endif
