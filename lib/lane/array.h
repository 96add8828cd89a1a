/*
 * A lane's words. Those below a limit are one array, which inlined updates index. Above it, each
 * block that the thread has touched is a stray, which the slow path finds through a tree. So a
 * thread pays for what it touches. The array grows over strays that are many or busy.
 */
#ifndef SRG_ARRAY_OF_WORDS_H
#define SRG_ARRAY_OF_WORDS_H

#include <statreg/private/lane.h>

#include "lane/positions.h"

/* A position's three upper bytes lead from the root to its block. */
struct srg_stray_tree {
    void *branches[SRG_BLOCK_SIZE];
};

struct srg_words {
    uintptr_t array; /* its address, with GROWING or PINNED in the low bits */
    struct srg_stray_tree *strays;
    /* The owner's own. */
    size_t stray_count, stray_updates;
    uint64_t *unused; /* a longer array from a growth that failed */
};

/* A lane's words as they were at one moment. */
struct srg_window {
    uint64_t *array;
    size_t limit;
    const struct srg_stray_tree *strays;
};

/* False if out of memory. */
bool srg_words_init(struct srg_words *words);

/* For the owner: the word at a position, or NULL if out of memory. The array may move. */
uint64_t *srg_words_reach(struct srg_words *words, size_t position);

/* Between these no array or stray is freed, so any thread may read through a window. They nest. */
void srg_words_visit(void);
void srg_words_end_visit(void);
void srg_words_after_fork(void);

/* Under the publish lock: between these the array does not move, so others may write to it too. */
void srg_words_pin(struct srg_words *words);
void srg_words_unpin(struct srg_words *words);

static inline uint64_t *srg_words_array(const struct srg_words *words)
{
    /* Sequentially consistent: see free_outgrown. It also acquires the array's contents. */
    return (uint64_t *)(__atomic_load_n(&words->array, __ATOMIC_SEQ_CST) & ~(uintptr_t)3);
}

static inline struct srg_window srg_window_of(const struct srg_words *words)
{
    uint64_t *array = srg_words_array(words);
    /* Acquire: pairs with branch_at, as in srg_stray_word. */
    return (struct srg_window){array, array[STATREG_LIMIT_],
                               __atomic_load_n(&words->strays, __ATOMIC_ACQUIRE)};
}

static inline uint64_t *srg_stray_word(const struct srg_stray_tree *tree, size_t position)
{
    /* Acquire: pairs with branch_at, whose piece was zeroed. */
    for (int shift = 24; tree && shift; shift -= 8)
        tree = __atomic_load_n(&tree->branches[(uint8_t)(position >> shift)], __ATOMIC_ACQUIRE);
    return tree ? (uint64_t *)tree + position % SRG_BLOCK_SIZE : NULL;
}

/* NULL if the lane has never touched that block. */
static inline uint64_t *srg_window_word(const struct srg_window *window, size_t position)
{
    return position < window->limit ? &window->array[position]
                                    : srg_stray_word(window->strays, position);
}

#endif
