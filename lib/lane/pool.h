/* The small pieces that lanes are made of. Lock-free; pieces are reused, and never unmapped. */
#ifndef SRG_POOL_H
#define SRG_POOL_H

#include <stddef.h>

/* Each starts on a cache line. */
enum srg_piece {
    SRG_8_WORDS,
    SRG_64_WORDS,
    SRG_128_WORDS,
    SRG_256_WORDS,
    SRG_PAGE_TABLE, /* 64 words that are never anything but pointers to pieces of 256 */
};

/* Zeroed. NULL if out of memory. */
void *srg_pool_take(enum srg_piece size);
/* Takes a piece whose words are all 0. */
void srg_pool_give_zeroed(enum srg_piece size, void *piece);
void srg_pool_give(enum srg_piece size, void *piece);

/* In a forked child that has lost its parent's pieces. */
void srg_pool_forget(void);

#endif
