/*
 * Private, but ABI: the words that an inlined update touches. lib/core/lane.c owns the lane, and
 * lib/core/bank.c argues the bank protocol.
 */
#ifndef STATREG_PRIVATE_LANE_H
#define STATREG_PRIVATE_LANE_H

#include <statreg/base.h>

#if !defined(__linux__) || !defined(__LP64__) || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || \
    !(defined(__x86_64__) || defined(__aarch64__))
#error "statreg supports 64-bit little-endian Linux on x86-64 and AArch64"
#endif

/* Only ever inlined. Where the name is public, the library exports a function of that name. */
#define STATREG_INLINE_ extern __inline__ __attribute__((gnu_inline, always_inline))
#define STATREG_LIKELY_(condition) __builtin_expect(!!(condition), 1)
#define STATREG_UNLIKELY_(condition) __builtin_expect(!!(condition), 0)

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

/* A thread's view of its lane, indexed by a handle's position. A new thread's limits are 0. */
struct statreg_lane_view_ {
    uint64_t counter_limit;
    uint64_t *counters;
    uint64_t cell_limit;
    struct statreg_cell_ **cells;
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

/* Sets `result` to the view's `array` if `position` is below its `limit`, and tells whether. */
#define STATREG_VIEW_ARRAY_(result, array, limit, position)                      \
    __extension__({                                                              \
        intptr_t offset_ = statreg_view_offset_();                               \
        bool inside_;                                                            \
        __asm__ __volatile__("movq %%fs:%c4(%2), %1\n\tcmpq %%fs:%c5(%2), %3"    \
                             : "=@ccb"(inside_), "=&r"(result)                   \
                             : "r"(offset_), "r"(position),                      \
                               "i"(offsetof(struct statreg_lane_view_, array)),  \
                               "i"(offsetof(struct statreg_lane_view_, limit))); \
        inside_;                                                                 \
    })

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

#define STATREG_VIEW_ARRAY_(result, array, limit, position)         \
    __extension__({                                                 \
        struct statreg_lane_view_ *view_ = statreg_view_address_(); \
        (result) = view_->array;                                    \
        (position) < view_->limit;                                  \
    })

#endif

/* An unlocked add to a word that only this thread writes and that a publisher may read. */
STATREG_INLINE_ void statreg_bump_(uint64_t *word, uint64_t n)
{
#if defined(__x86_64__)
    __asm__ __volatile__("addq %1, %0" : "+m"(*word) : "er"(n));
#else
    __atomic_store_n(word, __atomic_load_n(word, __ATOMIC_RELAXED) + n, __ATOMIC_RELAXED);
#endif
}

/* This thread's cell, or NULL before its first touch. */
STATREG_INLINE_ struct statreg_cell_ *statreg_cell_at_(uint64_t position, uint64_t gate)
{
    struct statreg_cell_ **cells;
    if (STATREG_UNLIKELY_(!STATREG_VIEW_ARRAY_(cells, cells, cell_limit, position | gate)))
        return NULL;
    return cells[position];
}

/* Marks the live bank busy. Fails after a flip or under a detour flag; the slow path retries. */
STATREG_INLINE_ bool statreg_enter_(struct statreg_cell_ *cell, uint64_t *offset)
{
    typedef uint32_t __attribute__((may_alias)) low_half;
    *offset = __atomic_load_n((low_half *)&cell->live, __ATOMIC_RELAXED);
    /* Release: a publisher that reads this instead of statreg_leave_'s 0 sees as much. */
    __atomic_store_n(&cell->busy, *offset, __ATOMIC_RELEASE);
    /* Orders the store before the reload. The publisher's membarrier makes it a full fence. */
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    /* Acquire: pairs with the flip, which follows the emptying of this bank. */
    return __atomic_load_n(&cell->live, __ATOMIC_ACQUIRE) == *offset;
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
