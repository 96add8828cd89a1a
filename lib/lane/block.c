#include "lane/block.h"

#include <stdlib.h>
#include <string.h>

#include "lane/lane.h"
#include "lane/words.h"

static struct srg_block *spare_blocks, *made_blocks;

void srg_block_totals(const struct srg_block *block, uint32_t position, size_t count,
                      uint64_t *totals)
{
    memset(totals, 0, count * sizeof *totals);
    srg_add_words(totals, &block->origins[position % SRG_BLOCK_SIZE], count);
    srg_lanes_sum(position, count, totals);
}

void srg_block_zero(struct srg_block *block, uint32_t position, size_t count)
{
    static uint64_t totals[SRG_BLOCK_SIZE];
    statreg_slot *slots = srg_block_slots(block);
    srg_words_visit();
    srg_block_totals(block, position, count, totals);
    srg_words_end_visit();
    for (uint32_t i = 0; i < count; i++) {
        if (totals[i])
            srg_block_add(block, position + i, -totals[i]);
        if (slots)
            __atomic_store_n(&slots[position % SRG_BLOCK_SIZE + i].value, 0, __ATOMIC_RELAXED);
    }
}

bool srg_block_make_slots(struct srg_block *block)
{
    statreg_slot *none = NULL;
    statreg_slot *slots = srg_block_slots(block) ? NULL : calloc(SRG_BLOCK_SIZE, sizeof *slots);
    /* Release: pairs with srg_block_slots. */
    if (slots && !__atomic_compare_exchange_n(&block->slots, &none, slots, false, __ATOMIC_RELEASE,
                                              __ATOMIC_RELAXED))
        free(slots);
    return srg_block_slots(block);
}

void srg_blocks_after_fork(void)
{
    for (const struct srg_block *block = made_blocks; block; block = block->next_made)
        for (size_t i = 0; block->slots && i < SRG_BLOCK_SIZE; i++)
            if (block->slots[i].ended != block->slots[i].begun)
                block->slots[i].ended = block->slots[i].begun;
}

static struct srg_block *new_block(void)
{
    struct srg_block *block = spare_blocks;
    if (block) {
        spare_blocks = block->next;
        return block;
    }
    if (!(block = calloc(1, sizeof *block)) || !(block->position = srg_take_block_position())) {
        free(block);
        return NULL;
    }
    block->next_made = made_blocks;
    return made_blocks = block;
}

/* SRG_BLOCK_SIZE if the block is full. */
static uint32_t first_vacancy(const struct srg_block *block)
{
    for (uint32_t word = 0; word < SRG_BLOCK_SIZE / 64; word++)
        if (block->vacant[word])
            return word * 64 + (uint32_t)__builtin_ctzll(block->vacant[word]);
    return SRG_BLOCK_SIZE;
}

struct srg_block *srg_blocks_take(struct srg_blocks *blocks, statreg_registry *registry,
                                  uint32_t *position)
{
    struct srg_block *block = blocks->with_room;
    if (!block) {
        if (!(block = new_block()))
            return NULL;
        block->registry = registry;
        block->first_value = (uint32_t)blocks->value_count;
        block->next = blocks->first;
        block->next_with_room = NULL;
        memset(block->vacant, 0xff, sizeof block->vacant);
        blocks->first = blocks->with_room = block;
        blocks->value_count += SRG_BLOCK_SIZE;
    }
    uint32_t index = first_vacancy(block);
    block->vacant[index / 64] &= ~(UINT64_C(1) << index % 64);
    if (first_vacancy(block) == SRG_BLOCK_SIZE)
        blocks->with_room = block->next_with_room;
    *position = block->position + index;
    return block;
}

void srg_blocks_give_back(struct srg_blocks *blocks, struct srg_block *block, uint32_t position)
{
    uint32_t index = position % SRG_BLOCK_SIZE;
    if (first_vacancy(block) == SRG_BLOCK_SIZE) {
        block->next_with_room = blocks->with_room;
        blocks->with_room = block;
    }
    block->vacant[index / 64] |= UINT64_C(1) << index % 64;
}

void srg_blocks_free(struct srg_blocks *blocks)
{
    for (struct srg_block *block = blocks->first, *next; block; block = next) {
        next = block->next;
        free(block->slots);
        block->slots = NULL;
        srg_block_zero(block, block->position, SRG_BLOCK_SIZE);
        block->next = spare_blocks;
        spare_blocks = block;
    }
}
