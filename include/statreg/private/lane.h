/*
 * Private, but ABI: the words that an inlined update touches. lib/lane/lane.c owns the lane, and
 * lib/lane/bank.c argues the bank protocol.
 */
#ifndef STATREG_PRIVATE_LANE_H
#define STATREG_PRIVATE_LANE_H

#include <statreg/base.h>
#include <statreg/private/preprocessor.h>

/* Only ever inlined. Where the name is public, the library exports a function of that name. */
#define STATREG_INLINE_ \
    extern __inline__ __attribute__((gnu_inline, always_inline, no_instrument_function))
/* At __builtin_expect's 90%, gcc takes a path with several of these for the rarer one. */
#define STATREG_LIKELY_(condition) __builtin_expect_with_probability(!!(condition), 1, 0.9999)
#define STATREG_UNLIKELY_(condition) __builtin_expect_with_probability(!!(condition), 0, 0.9999)

STATREG_BEGIN_

struct statreg_node_;

struct statreg_bank_ {
    uint64_t count;
    int64_t sum; /* the whole sum is sum_carry * 2^64 + sum */
    int64_t min, max;
    uint64_t squares[3];
    int64_t sum_carry;
};

enum {
    STATREG_PAGE_BINS_ = 64, /* a page holds this many bins for each bank */
    STATREG_CELL_PAGES_ = 59,
};

/* One thread's part of a multi-word stat. Kinds with bins follow it with their page pointers. */
struct statreg_cell_ {
    uint64_t live; /* low half: the live bank's offset in the cell; high half: detour flags */
    uint64_t busy; /* the offset of the bank being written, or 0 */
    union {
        uint64_t detail_count;
        struct statreg_node_ *node; /* of a timer */
    };
    uint64_t opened; /* a timer: 1 more than the time at which its open scope began, or 0 */
    /* The rest of this cache line is the library's own. */
    struct statreg_cell_ *next;
    uint64_t held, credited, source;
    struct statreg_bank_ banks[2];
};

struct statreg_gauge_words_ {
    int64_t value;
    uint64_t updated;
};

/*
 * A lane's arrays, indexed by a handle's position. The word before each is its length, which is 0
 * for a new thread. A word of `cells` is 0, or a cell's address plus an eighth of the offset of the
 * bank that the thread last found live: the bank's address then waits for no load from the cell.
 */
struct statreg_arrays_ {
    uint64_t *counters;
    uint64_t *cells;
};

enum {
    STATREG_BANK_HINT_ = 63
};

struct statreg_lane_view_ {
    struct statreg_arrays_ arrays;
    struct statreg_node_ *scope; /* the innermost; NULL sends begin and end to the slow path */
};

/*
 * A compiler may keep a thread-local's address across a call that moves a fiber to another thread,
 * so every update finds its lane afresh through volatile asm. Only the offset may be kept.
 */
STATREG_API struct statreg_lane_view_ *statreg_find_lane_view_(void);

#if defined(__GLIBC__) && defined(__x86_64__)

STATREG_INLINE_ intptr_t statreg_view_offset_(void)
{
    intptr_t offset;
    __asm__("movq statreg_thread_@gottpoff(%%rip), %0" : "=r"(offset));
    return offset;
}

STATREG_INLINE_ struct statreg_lane_view_ *statreg_view_address_(void)
{
    char *thread;
    __asm__ __volatile__("movq %%fs:0, %0" : "=r"(thread));
    return (struct statreg_lane_view_ *)(thread + statreg_view_offset_());
}

#if defined(__PIC__) && !defined(__PIE__)

#define STATREG_LOAD_ARRAY_(result, array)              \
    __asm__ __volatile__("movq %%fs:%c2(%1), %0"        \
                         : "=r"(result)                 \
                         : "r"(statreg_view_offset_()), \
                           "i"(offsetof(struct statreg_arrays_, array)))

#else

/*
 * An executable has a mirror of the arrays, at an offset that the linker knows. That saves the load
 * of the view's offset, which the others wait for. Its slow path shows the library the mirror.
 */
#define STATREG_DEFINE_MIRROR_                                                        \
    STATREG_ONCE_("statreg_no_array_", ".rodata.statreg_no_array_", "a", ".quad 0\n") \
    STATREG_ONCE_("statreg_mirror_", ".tdata.statreg_mirror_", "awT",                 \
                  ".quad statreg_no_array_ + 8, statreg_no_array_ + 8\n")

#define STATREG_LOAD_ARRAY_(result, array)                                    \
    __asm__ __inline__ __volatile__(STATREG_DEFINE_MIRROR_                    \
                                    "movq %%fs:statreg_mirror_@tpoff+%c1, %0" \
                                    : "=r"(result)                            \
                                    : "i"(offsetof(struct statreg_arrays_, array)))

#endif

#else

STATREG_INLINE_ struct statreg_lane_view_ *statreg_view_address_(void)
{
#if defined(__GLIBC__)
    char *thread;
    intptr_t offset;
    __asm__("adrp %0, :gottprel:statreg_thread_\n\tldr %0, [%0, :gottprel_lo12:statreg_thread_]"
            : "=r"(offset));
    __asm__ __volatile__("mrs %0, tpidr_el0" : "=r"(thread));
    return (struct statreg_lane_view_ *)(thread + offset);
#else
    return statreg_find_lane_view_(); /* musl cannot dlopen initial-exec TLS */
#endif
}

#define STATREG_LOAD_ARRAY_(result, array) ((result) = statreg_view_address_()->arrays.array)

#endif

/* From the thread pointer; 0 if this module has no mirror. */
STATREG_INLINE_ intptr_t statreg_mirror_offset_(void)
{
    intptr_t offset = 0;
#ifdef STATREG_DEFINE_MIRROR_
    __asm__ __inline__ __volatile__(STATREG_DEFINE_MIRROR_ "movq $statreg_mirror_@tpoff, %0"
                                    : "=r"(offset));
#endif
    return offset;
}

/* An unlocked add to a word that only this thread writes and that a publisher may read. */
STATREG_INLINE_ void statreg_bump_(uint64_t *word, uint64_t n)
{
#if defined(__x86_64__)
    __asm__ __volatile__("addq %1, %0" : "+m"(*word) : "er"(n));
#else
    __atomic_store_n(word, __atomic_load_n(word, __ATOMIC_RELAXED) + n, __ATOMIC_RELAXED);
#endif
}

/* This thread's word of `cells`, or 0 before its first touch. */
STATREG_INLINE_ uint64_t statreg_cell_word_(uint64_t position, uint64_t gate)
{
    uint64_t *cells;
    STATREG_LOAD_ARRAY_(cells, cells);
    return STATREG_LIKELY_((position | gate) < cells[-1]) ? cells[position] : 0;
}

STATREG_INLINE_ struct statreg_cell_ *statreg_cell_in_(uint64_t word)
{
    return (struct statreg_cell_ *)(word & ~(uint64_t)STATREG_BANK_HINT_);
}

STATREG_INLINE_ uint64_t statreg_offset_in_(uint64_t word)
{
    return (word & STATREG_BANK_HINT_) * 8;
}

STATREG_INLINE_ uint64_t statreg_live_offset_(const struct statreg_cell_ *cell)
{
    return (uint32_t)__atomic_load_n(&cell->live, __ATOMIC_RELAXED);
}

/* Marks a bank busy. Fails if it is not live, or under a detour flag; the slow path retries. */
STATREG_INLINE_ bool statreg_enter_(struct statreg_cell_ *cell, uint64_t offset)
{
    /* Release: a publisher that reads this instead of statreg_leave_'s 0 sees as much. */
    __atomic_store_n(&cell->busy, offset, __ATOMIC_RELEASE);
    /* Orders the store before the load. The publisher's membarrier makes it a full fence. */
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    /* Acquire: pairs with the flip, which follows the emptying of this bank. */
    return STATREG_LIKELY_(__atomic_load_n(&cell->live, __ATOMIC_ACQUIRE) == offset);
}

/* A stale hint must mark nothing: the mark would keep a held-back bank from its publisher. */
STATREG_INLINE_ bool statreg_enter_at_hint_(struct statreg_cell_ *cell, uint64_t offset)
{
    return STATREG_LIKELY_(__atomic_load_n(&cell->live, __ATOMIC_RELAXED) == offset) &&
           statreg_enter_(cell, offset);
}

STATREG_INLINE_ void statreg_leave_(struct statreg_cell_ *cell)
{
    /* Release: pairs with the publisher's load of `busy`, which precedes its reading the bank. */
    __atomic_store_n(&cell->busy, 0, __ATOMIC_RELEASE);
}

STATREG_INLINE_ struct statreg_bank_ *statreg_bank_at_(struct statreg_cell_ *cell, uint64_t offset)
{
    return (struct statreg_bank_ *)((char *)cell + offset);
}

STATREG_INLINE_ uint64_t **statreg_pages_(struct statreg_cell_ *cell)
{
    return (uint64_t **)(cell + 1);
}

/* The banks lie 64 and 128 bytes into a cell; their bins lie 0 and 64 words into a page. */
STATREG_INLINE_ uint64_t *statreg_bin_at_(uint64_t *page, uint64_t offset, uint64_t bin)
{
    return page + (offset - STATREG_PAGE_BINS_) + bin % STATREG_PAGE_BINS_;
}

STATREG_END_

#endif
