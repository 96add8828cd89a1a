#include "lane/block.h"

#include <ck_pr.h>
#include <stdlib.h>
#include <string.h>

#include "lane/lane.h"

static struct srg_block *spare_blocks;

/* The first block's worth of positions is never given out: a zeroed handle writes to position 0. */
static uint32_t next_position = SRG_BLOCK_SIZE;

/* Both targets load each 8-byte element of an 8-byte-aligned vector atomically. */
SRG_READS_LIVE_WORDS void srg_add_live_words(uint64_t *sums, const uint64_t *words, size_t count)
{
    typedef uint64_t pair __attribute__((vector_size(16), aligned(8), may_alias));
    size_t whole = count - count % 4;
    for (size_t i = 0; i < whole; i += 4) {
        *(pair *)&sums[i] += *(const volatile pair *)&words[i];
        *(pair *)&sums[i + 2] += *(const volatile pair *)&words[i + 2];
    }
    for (size_t i = whole; i < count; i++)
        sums[i] += *(const volatile uint64_t *)&words[i];
}

void srg_block_totals(const struct srg_block *block, uint32_t position, size_t count,
                      uint64_t *totals)
{
    size_t index = position % SRG_BLOCK_SIZE;
    memset(totals, 0, count * sizeof *totals);
    /* Acquire: pairs with srg_block_reserve_origins. */
    const uint64_t *origins = __atomic_load_n(&block->origins, __ATOMIC_ACQUIRE);
    if (origins)
        srg_add_live_words(totals, &origins[index], count);
    srg_add_live_words(totals, &block->slots[index].value, count);
    srg_lanes_sum(position, count, totals);
}

bool srg_block_reserve_origins(struct srg_block *block)
{
    /* Release: pairs with srg_block_totals. */
    if (!block->origins)
        __atomic_store_n(&block->origins, calloc(SRG_BLOCK_SIZE, sizeof *block->origins),
                         __ATOMIC_RELEASE);
    return block->origins;
}

void srg_block_zero(struct srg_block *block, uint32_t position, size_t count)
{
    uint64_t sums[SRG_BLOCK_SIZE];
    size_t index = position % SRG_BLOCK_SIZE;
    memset(sums, 0, count * sizeof *sums);
    srg_lanes_sum(position, count, sums);
    for (size_t i = 0; i < count; i++) {
        ck_pr_store_64(&block->slots[index + i].value, 0);
        ck_pr_store_64(&block->origins[index + i], -sums[i]);
    }
}

static struct srg_block *new_block(void)
{
    struct srg_block *block = spare_blocks;
    if (block) {
        spare_blocks = block->next;
    } else if (next_position != 0 && (block = calloc(1, sizeof *block))) {
        block->position = next_position;
        __atomic_store_n(&next_position, next_position + SRG_BLOCK_SIZE, __ATOMIC_RELAXED);
    }
    return block;
}

uint32_t srg_blocks_end(void)
{
    return __atomic_load_n(&next_position, __ATOMIC_RELAXED);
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
        if (!srg_block_reserve_origins(block)) {
            free(block); /* its positions are never used again */
            continue;
        }
        srg_block_zero(block, block->position, SRG_BLOCK_SIZE);
        block->next = spare_blocks;
        spare_blocks = block;
    }
}

int64_t statreg_slot_add(statreg_slot *slot, int64_t n)
{
    return (int64_t)(ck_pr_faa_64(&slot->value, (uint64_t)n) + (uint64_t)n);
}

int64_t statreg_slot_exchange(statreg_slot *slot, int64_t value)
{
    return (int64_t)ck_pr_fas_64(&slot->value, (uint64_t)value);
}

int64_t statreg_slot_load(const statreg_slot *slot)
{
    return (int64_t)ck_pr_load_64(&slot->value);
}
