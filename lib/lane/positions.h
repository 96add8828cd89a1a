/* Positions are unique in the process. A key has a run of them, which never crosses a block. */
#ifndef SRG_POSITIONS_H
#define SRG_POSITIONS_H

#include <stddef.h>
#include <stdint.h>

enum {
    SRG_BLOCK_SIZE = 256
};

/* These need the keys lock, and give 0 if there is no room. */
uint32_t srg_take_block_position(void);
/* A run whose words are 0 in every lane. One of 4 or 8 words lies within a cache line. */
uint32_t srg_run_take(size_t length);
/* The words must be 0 again. */
void srg_run_give_back(uint32_t position, size_t length);

/* The position after the last block. Needs no lock, so it is only a hint. */
uint32_t srg_positions_end(void);

#endif
