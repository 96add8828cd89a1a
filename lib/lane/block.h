/*
 * Counters come in blocks of adjacent positions, so that a publisher sums them a vector at a time.
 * A counter's total is its slot, plus its word in every lane, plus its origin. Nobody but its owner
 * ever writes a lane, so a counter is set back to zero by moving its origin.
 */
#ifndef SRG_BLOCK_H
#define SRG_BLOCK_H

#include "lane/positions.h"
#include "lane/slot.h"
#include "live/format.h"

struct srg_block {
    statreg_registry *registry;
    struct srg_block *next, *next_with_room, *next_made;
    uint32_t position;    /* of its first counter in a lane */
    uint32_t first_value; /* its first counter's index in a snapshot's values, and in baselines */
    statreg_slot *slots;  /* NULL until one is needed */
    struct srg_live_block *live; /* these two are NULL unless it has keys in the live file */
    struct srg_card **cards;
    uint64_t vacant[SRG_BLOCK_SIZE / 64];
    uint64_t origins[SRG_BLOCK_SIZE];
};

/* A registry's blocks, newest first. Blocks leave only when the registry is freed. */
struct srg_blocks {
    struct srg_block *first, *with_room;
    size_t value_count;
};

static inline statreg_slot *srg_block_slots(const struct srg_block *block)
{
    /* Acquire: pairs with srg_block_make_slots. */
    return __atomic_load_n(&block->slots, __ATOMIC_ACQUIRE);
}

/* Adds to a counter without a lane or a slot. Wait-free. */
static inline void srg_block_add(struct srg_block *block, uint32_t position, uint64_t n)
{
    __atomic_fetch_add(&block->origins[position % SRG_BLOCK_SIZE], n, __ATOMIC_RELAXED);
    struct srg_live_block *live = __atomic_load_n(&block->live, __ATOMIC_ACQUIRE);
    if (live)
        __atomic_fetch_add(&live->extras[position % SRG_BLOCK_SIZE], n, __ATOMIC_RELAXED);
}

static inline uint32_t srg_block_value_index(const struct srg_block *block, uint32_t position)
{
    return block->first_value + position % SRG_BLOCK_SIZE;
}

/* Takes a counter whose total is 0, under the keys lock. NULL if out of memory. */
struct srg_block *srg_blocks_take(struct srg_blocks *blocks, statreg_registry *registry,
                                  uint32_t *position);
/* Makes a counter whose total is 0 available again, under the keys lock. */
void srg_blocks_give_back(struct srg_blocks *blocks, struct srg_block *block, uint32_t position);
/* Leaves the blocks to other registries, under both locks. */
void srg_blocks_free(struct srg_blocks *blocks);

/* Lock-free. False if out of memory. */
bool srg_block_make_slots(struct srg_block *block);

/* The totals of `count` counters from `position` on, without their slots, during a visit. */
void srg_block_totals(const struct srg_block *block, uint32_t position, size_t count,
                      uint64_t *totals);
/* Makes those totals 0, and their slots too, under the publish lock. */
void srg_block_zero(struct srg_block *block, uint32_t position, size_t count);

/* Under the keys lock: has a card, which may be NULL, count what is added from now on. */
void srg_block_attach_card(struct srg_block *block, uint32_t position, struct srg_card *card);
/* Under the keys lock: leaves the counter's total in its card, and gives that or NULL. */
struct srg_card *srg_block_detach_card(struct srg_block *block, uint32_t position);

/* With a live file, the child gets the lanes' totals as origins. */
void srg_blocks_before_fork(void);
void srg_blocks_in_parent(void);
/* Also ends the exchanges that vanished threads had begun. */
void srg_blocks_after_fork(void);

#endif
