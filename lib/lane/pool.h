/* The small pieces that lanes are made of. Lock-free; pieces are reused, and never unmapped. */
#ifndef SRG_POOL_H
#define SRG_POOL_H

#include <stddef.h>

/* Each but the smallest starts on a cache line. */
enum srg_piece {
    SRG_3_WORDS,
    SRG_64_WORDS,
    SRG_128_WORDS,
    SRG_256_WORDS,
};

/* Zeroed. NULL if out of memory. */
void *srg_pool_take(enum srg_piece size);
/* Takes a piece whose words are all 0. */
void srg_pool_give_zeroed(enum srg_piece size, void *piece);
void srg_pool_give(enum srg_piece size, void *piece);

#endif
