/*
 * Private, but ABI: the words that an inlined update touches. lib/lane/lane.c owns the lane, and
 * lib/lane/cut.c argues how a publisher takes a cell's samples.
 */
#ifndef STATREG_PRIVATE_LANE_H
#define STATREG_PRIVATE_LANE_H

#include <statreg/private/target.h>

STATREG_BEGIN_

struct statreg_node_;
struct srg_annex;

/*
 * A packed word is count * STATREG_ONE_ + sum, so a sample is one add. It is full when that would
 * set its top bit. All but a histogram add STATREG_BIAS_ to each sample, which keeps the sum from
 * going below 0.
 */
#define STATREG_ONE_ (UINT64_C(1) << 53)
#define STATREG_BIAS_ (UINT64_C(1) << 41)

/*
 * The squares of a packed word's samples are two sums: that of the squares modulo 2^64, and a
 * packed word of the squares over 2^STATREG_SQUARE_SHIFT_. They fix the total.
 */
#define STATREG_SQUARE_SHIFT_ 41

/* One thread's samples since the last publish, for a stat that has extremes. */
struct statreg_cell_ {
    uint64_t packed; /* first, since zeroed handles add to the first word of a lane */
    uint64_t state;
    int64_t min, max;
    uint64_t squares[2];
    /* The library's own. */
    struct srg_annex *annex;
    uint64_t has_spilled;
};

enum {
    /*
     * In a cell's state: an inlined update may write to it. Each mode has its own bit, so code of
     * one mode leaves the cells of the other's library to the slow path.
     */
    STATREG_FAST_ = STATREG_TUNED_ ? 1 : 32,

    /* A histogram's cell is followed by a pointer to a page of packed words for each power of 2. */
    STATREG_PAGES_ = 34,
    STATREG_FIRST_PAGE_ZEROS_ = 24,
};

struct statreg_gauge_words_ {
    int64_t value;
    uint64_t updated;
};

/* The words before a lane's first. */
enum {
    STATREG_LIMIT_ = -1,
    STATREG_BUSY_ = -2, /* the address of the cell being written, or 0 */
    /* A stddev's, from before its latest sample: for a reader that finds this thread dead. */
    STATREG_OLD_SQUARES_ = -4,
};

/* Added to the busy mark while an extreme may be that of a sample that is not yet counted. */
enum {
    STATREG_LOWERING_ = 2,
    STATREG_RAISING_ = 4,
};

struct statreg_lane_view_ {
    struct statreg_arrays_ arrays;
    struct statreg_node_ *scope; /* the innermost; NULL sends begin and end to the slow path */
};

STATREG_INLINE_ bool statreg_within_(const uint64_t *words, uint64_t position, uint64_t gate)
{
    return STATREG_LIKELY_((position | gate) < words[STATREG_LIMIT_]);
}

STATREG_INLINE_ bool statreg_is_fast_(const struct statreg_cell_ *cell)
{
    return STATREG_LIKELY_(STATREG_HAS_BIT_(cell->state, STATREG_FAST_));
}

STATREG_INLINE_ void statreg_mark_(uint64_t *words, uint64_t mark)
{
    /* Release: a publisher that reads this instead of statreg_leave_'s 0 sees as much. */
    __atomic_store_n(&words[STATREG_BUSY_], mark, __ATOMIC_RELEASE);
    /* Orders the store before later loads. The publisher's membarrier makes it a full fence. */
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    statreg_order_stores_();
}

/* W2 to W4 of cut.c. Even if it fails, the cell stays marked until statreg_leave_. */
STATREG_INLINE_ bool statreg_enter_(uint64_t *words, struct statreg_cell_ *cell)
{
#if STATREG_TUNED_
    statreg_mark_(words, (uint64_t)cell);
    return statreg_is_fast_(cell);
#else
    (void)__atomic_exchange_n(&words[STATREG_BUSY_], (uint64_t)cell, __ATOMIC_SEQ_CST);
    statreg_order_stores_();
    return STATREG_LIKELY_(__atomic_load_n(&cell->state, __ATOMIC_SEQ_CST) & STATREG_FAST_);
#endif
}

STATREG_INLINE_ void statreg_leave_(uint64_t *words)
{
    /* Release: pairs with the publisher's load of the mark, which precedes its reading the cell. */
    __atomic_store_n(&words[STATREG_BUSY_], 0, __ATOMIC_RELEASE);
}

STATREG_INLINE_ uint64_t **statreg_pages_(struct statreg_cell_ *cell)
{
    return (uint64_t **)(cell + 1);
}

STATREG_END_

#endif
