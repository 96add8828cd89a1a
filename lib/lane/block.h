/*
 * Counters come in blocks of adjacent positions, so that a publisher sums them a vector at a time.
 * A counter's total is its slot, plus its word in every lane, plus its origin. Nobody but its owner
 * ever writes a lane, so a counter is set back to zero by moving its origin.
 */
#ifndef SRG_BLOCK_H
#define SRG_BLOCK_H

#include <statreg/registry.h>

enum {
    SRG_BLOCK_SIZE = 256
};

struct statreg_slot {
    uint64_t value;
};

struct srg_block {
    statreg_registry *registry;
    struct srg_block *next, *next_with_room;
    uint32_t position;    /* of its first counter in a lane */
    uint32_t first_value; /* its first counter's index in a snapshot's values, and in baselines */
    uint64_t *origins;    /* NULL while all are 0 */
    uint64_t vacant[SRG_BLOCK_SIZE / 64];
    struct statreg_slot slots[SRG_BLOCK_SIZE];
};

/* A registry's blocks, newest first. Blocks leave only when the registry is freed. */
struct srg_blocks {
    struct srg_block *first, *with_room;
    size_t value_count;
};

static inline statreg_slot *srg_block_slot(struct srg_block *block, uint32_t position)
{
    return &block->slots[position % SRG_BLOCK_SIZE];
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

/* The position after the last block of any registry. Needs no lock, so it is only a hint. */
uint32_t srg_blocks_end(void);

/* The totals of `count` counters from `position` on, under the publish lock or an epoch. */
void srg_block_totals(const struct srg_block *block, uint32_t position, size_t count,
                      uint64_t *totals);
/* Lets srg_block_zero work, under the publish lock. False if out of memory. */
bool srg_block_reserve_origins(struct srg_block *block);
/* Makes those totals 0, under the publish lock. */
void srg_block_zero(struct srg_block *block, uint32_t position, size_t count);

/* sums[i] += words[i], while other threads may be storing to the words. */
void srg_add_live_words(uint64_t *sums, const uint64_t *words, size_t count);

#endif
