/*
 * An exchange counts itself before and after it swaps the value. A reader that finds the two counts
 * equal on either side of its load knows how many exchanges that value has had. All of these
 * accesses are sequentially consistent, since each must follow the one before.
 */
#include "lane/slot.h"

enum {
    ATTEMPTS = 1000
};

int64_t statreg_slot_add(statreg_slot *slot, int64_t n)
{
    return (int64_t)__atomic_add_fetch(&slot->value, (uint64_t)n, __ATOMIC_SEQ_CST);
}

int64_t statreg_slot_exchange(statreg_slot *slot, int64_t value)
{
    __atomic_fetch_add(&slot->begun, 1, __ATOMIC_SEQ_CST);
    uint64_t old = __atomic_exchange_n(&slot->value, (uint64_t)value, __ATOMIC_SEQ_CST);
    __atomic_fetch_add(&slot->ended, 1, __ATOMIC_SEQ_CST);
    return (int64_t)old;
}

int64_t statreg_slot_load(const statreg_slot *slot)
{
    return (int64_t)__atomic_load_n(&slot->value, __ATOMIC_SEQ_CST);
}

uint64_t srg_slot_read(const statreg_slot *slot, struct srg_slot_baseline *baseline, bool reset)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        uint64_t ended = __atomic_load_n(&slot->ended, __ATOMIC_SEQ_CST);
        uint64_t value = (uint64_t)statreg_slot_load(slot);
        uint64_t from = ended == baseline->exchanges ? baseline->value : 0;
        if (!reset && from == 0)
            return value;
        if (__atomic_load_n(&slot->begun, __ATOMIC_SEQ_CST) != ended)
            continue;
        if (reset)
            *baseline = (struct srg_slot_baseline){value, ended};
        return value - from;
    }
    return 0; /* a thread has stalled in an exchange, and holds the slot back */
}
