/*
 * Private, but ABI: the words that an inlined update touches. lib/lane/lane.c owns the lane, and
 * lib/lane/cut.c argues how a publisher takes a cell's samples.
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
struct srg_annex;

/*
 * A packed word is count * STATREG_ONE_ + sum, so a sample is one add. It is full when that would
 * set its top bit. All but a histogram add STATREG_BIAS_ to each sample, which keeps the sum from
 * going below 0.
 */
#define STATREG_ONE_ (UINT64_C(1) << 53)
#define STATREG_BIAS_ (UINT64_C(1) << 41)

/*
 * The squares of a packed word's samples are two sums that one store changes: that of the squares
 * modulo 2^64, and a packed word of the squares over 2^STATREG_SQUARE_SHIFT_. They fix the total.
 */
typedef uint64_t statreg_squares_ __attribute__((vector_size(16), may_alias));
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
    STATREG_FAST_ = 1, /* in a cell's state: an inlined update may write to it */

    /* A histogram's cell is followed by a pointer to a page of packed words for each power of 2. */
    STATREG_PAGES_ = 34,
    STATREG_FIRST_PAGE_ZEROS_ = 24,
};

struct statreg_gauge_words_ {
    int64_t value;
    uint64_t updated;
};

/*
 * `words` is the thread's lane, indexed by a handle's position. A new thread's has a limit of 0.
 * Code inlined by version 1.0 looks for its cells in `none`, and so always takes the slow path.
 */
struct statreg_arrays_ {
    uint64_t *words;
    uint64_t *none;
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

/*
 * A compiler may keep a thread-local's address across a call that moves a fiber to another thread,
 * so every update finds its lane afresh through volatile asm. Only the offset may be kept.
 */
STATREG_API struct statreg_lane_view_ *statreg_find_lane_view_(void);

/* The view's offset from the thread pointer; 0 unless it is known to be the same in all threads. */
STATREG_API extern intptr_t statreg_fixed_offset_;

/* musl cannot dlopen initial-exec TLS. */
#if defined(__GLIBC__)
#define STATREG_INLINE_TLS_

STATREG_INLINE_ char *statreg_thread_pointer_(void)
{
    char *thread;
#if defined(__x86_64__)
    __asm__ __volatile__("movq %%fs:0, %0" : "=r"(thread));
#else
    __asm__ __volatile__("mrs %0, tpidr_el0" : "=r"(thread));
#endif
    return thread;
}

/* A module that uses this puts all thread-locals of the view's module in scarce static TLS. */
STATREG_INLINE_ intptr_t statreg_linked_offset_(void)
{
    intptr_t offset;
#if defined(__x86_64__)
    __asm__("movq statreg_thread_@gottpoff(%%rip), %0" : "=r"(offset));
#else
    __asm__("adrp %0, :gottprel:statreg_thread_\n\tldr %0, [%0, :gottprel_lo12:statreg_thread_]"
            : "=r"(offset));
#endif
    return offset;
}

/* In asm, so that a loop may keep it: a stale 0 only costs a call. */
STATREG_INLINE_ intptr_t statreg_known_offset_(void)
{
    intptr_t offset;
#if defined(__x86_64__)
    __asm__("movq (%1), %0" : "=r"(offset) : "r"(&statreg_fixed_offset_));
#else
    __asm__("ldr %0, [%1]" : "=r"(offset) : "r"(&statreg_fixed_offset_));
#endif
    return offset;
}

#endif

STATREG_INLINE_ struct statreg_lane_view_ *statreg_view_address_(void)
{
#if !defined(STATREG_INLINE_TLS_)
    return statreg_find_lane_view_();
#elif defined(__PIC__) && !defined(__PIE__)
    intptr_t offset = statreg_known_offset_();
    if (STATREG_UNLIKELY_(!offset))
        return statreg_find_lane_view_();
    return (struct statreg_lane_view_ *)(statreg_thread_pointer_() + offset);
#else
    return (struct statreg_lane_view_ *)(statreg_thread_pointer_() + statreg_linked_offset_());
#endif
}

#if !defined(STATREG_INLINE_TLS_) || !defined(__x86_64__)

#define STATREG_LOAD_ARRAY_(result, array) ((result) = statreg_view_address_()->arrays.array)

#elif defined(__PIC__) && !defined(__PIE__)

#define STATREG_LOAD_ARRAY_(result, array)                                                      \
    do {                                                                                        \
        intptr_t offset_ = statreg_known_offset_();                                             \
        if (STATREG_UNLIKELY_(!offset_))                                                        \
            (result) = statreg_find_lane_view_()->arrays.array;                                 \
        else                                                                                    \
            __asm__ __volatile__("movq %%fs:%c2(%1), %0"                                        \
                                 : "=r"(result)                                                 \
                                 : "r"(offset_), "i"(offsetof(struct statreg_arrays_, array))); \
    } while (0)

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

STATREG_INLINE_ bool statreg_within_(const uint64_t *words, uint64_t position, uint64_t gate)
{
    return STATREG_LIKELY_((position | gate) < words[STATREG_LIMIT_]);
}

STATREG_INLINE_ bool statreg_is_fast_(const struct statreg_cell_ *cell)
{
#if defined(__x86_64__)
    bool fast; /* a compiler would load an atomic into a register first */
    __asm__ __volatile__("testb %2, %1" : "=@ccnz"(fast) : "m"(cell->state), "i"(STATREG_FAST_));
    return STATREG_LIKELY_(fast);
#else
    return STATREG_LIKELY_(__atomic_load_n(&cell->state, __ATOMIC_RELAXED) & STATREG_FAST_);
#endif
}

/* For a reader in another process, which cannot fence this thread. */
STATREG_INLINE_ void statreg_order_stores_(void)
{
#if defined(__aarch64__)
    __asm__ __volatile__("dmb ishst" : : : "memory");
#else
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
#endif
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
    statreg_mark_(words, (uint64_t)cell);
    return statreg_is_fast_(cell);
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
