#include "lane/positions.h"

#include "base/array.h"

/* The first block is never given out: a zeroed handle writes to position 0. */
static uint32_t next_block = SRG_BLOCK_SIZE;

/* By length. Each has room for every run of that length, so that giving one back cannot fail. */
static struct {
    uint32_t *positions;
    size_t count, room, made;
} spare_runs[SRG_BLOCK_SIZE + 1];

uint32_t srg_take_block_position(void)
{
    uint32_t position = next_block;
    if (position)
        __atomic_store_n(&next_block, position + SRG_BLOCK_SIZE, __ATOMIC_RELAXED);
    return position;
}

uint32_t srg_positions_end(void)
{
    return __atomic_load_n(&next_block, __ATOMIC_RELAXED);
}

uint32_t srg_run_take(size_t length)
{
    __typeof__(*spare_runs) *spare = &spare_runs[length];
    if (spare->count == 0) {
        size_t runs = SRG_BLOCK_SIZE / length;
        uint32_t block;
        if (!srg_grow(&spare->positions, &spare->room, spare->made + runs, sizeof(uint32_t)) ||
            !(block = srg_take_block_position()))
            return 0;
        spare->made += runs;
        while (runs-- > 0)
            srg_run_give_back(block + (uint32_t)(runs * length), length);
    }
    return spare->positions[--spare->count];
}

void srg_run_give_back(uint32_t position, size_t length)
{
    spare_runs[length].positions[spare_runs[length].count++] = position;
}
