/*
 * Private: all that inlined code does differently from one target to another. The tuned mode has
 * assembly, reads the cycle counter, and leaves its fence to the publisher's membarrier. The
 * portable mode, for every other target or with STATREG_PORTABLE, has none of these.
 */
#ifndef STATREG_PRIVATE_TARGET_H
#define STATREG_PRIVATE_TARGET_H

#include <statreg/base.h>
#include <statreg/private/preprocessor.h>

#if defined(STATREG_PORTABLE) || !defined(__linux__) || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#define STATREG_TUNED_ 0
#elif defined(__x86_64__)
#define STATREG_TUNED_ 1
#define STATREG_X86_64_
#elif defined(__aarch64__)
#define STATREG_TUNED_ 1
#define STATREG_AARCH64_
#else
#define STATREG_TUNED_ 0
#endif

/* Only ever inlined. Where the name is public, the library exports a function of that name. */
#define STATREG_INLINE_ \
    extern __inline__ __attribute__((gnu_inline, always_inline, no_instrument_function))
/* At __builtin_expect's 90%, gcc takes a path with several of these for the rarer one. */
#define STATREG_LIKELY_(condition) __builtin_expect_with_probability(!!(condition), 1, 0.9999)
#define STATREG_UNLIKELY_(condition) __builtin_expect_with_probability(!!(condition), 0, 0.9999)

STATREG_BEGIN_

struct statreg_lane_view_;

/*
 * `words` is the thread's lane, indexed by a handle's position. A new thread's has a limit of 0.
 * Code inlined by version 1.0 looks for its cells in `none`, and so always takes the slow path.
 */
struct statreg_arrays_ {
    uint64_t *words;
    uint64_t *none;
};

/*
 * A compiler may keep a thread-local's address across a call that moves a fiber to another thread,
 * so every update finds its lane afresh, through volatile asm or this call. Only the offset may be
 * kept. The view begins with the arrays.
 */
STATREG_API struct statreg_lane_view_ *statreg_find_lane_view_(void);

/* The view's offset from the thread pointer; 0 unless it is known to be the same in all threads. */
STATREG_API extern intptr_t statreg_fixed_offset_;

/* musl cannot dlopen initial-exec TLS. */
#if STATREG_TUNED_ && defined(__GLIBC__)
#define STATREG_INLINE_TLS_

STATREG_INLINE_ char *statreg_thread_pointer_(void)
{
    char *thread;
#ifdef STATREG_X86_64_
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
#ifdef STATREG_X86_64_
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
#ifdef STATREG_X86_64_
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

#if !defined(STATREG_INLINE_TLS_) || !defined(STATREG_X86_64_)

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
#ifdef STATREG_X86_64_
    __asm__ __volatile__("addq %1, %0" : "+m"(*word) : "er"(n));
#else
    __atomic_store_n(word, __atomic_load_n(word, __ATOMIC_RELAXED) + n, __ATOMIC_RELAXED);
#endif
}

/* A relaxed load of `word`. For an atomic, a compiler would load it into a register first. */
#ifdef STATREG_X86_64_
#define STATREG_HAS_BIT_(word, bit)                                                          \
    __extension__({                                                                          \
        bool statreg_set_;                                                                   \
        __asm__ __volatile__("testb %2, %1" : "=@ccnz"(statreg_set_) : "m"(word), "i"(bit)); \
        statreg_set_;                                                                        \
    })
#else
#define STATREG_HAS_BIT_(word, bit) (__atomic_load_n(&(word), __ATOMIC_RELAXED) & (bit))
#endif

/* For a reader in another process, which cannot fence this thread. */
STATREG_INLINE_ void statreg_order_stores_(void)
{
#if defined(STATREG_AARCH64_)
    __asm__ __volatile__("dmb ishst" : : : "memory");
#else
#if !STATREG_TUNED_ && !defined(__SANITIZE_THREAD__) /* with which gcc warns of any fence */
    __atomic_thread_fence(__ATOMIC_RELEASE);
#endif
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
#endif
}

/* On a processor without lzcnt no histogram's cell is STATREG_FAST_, so this is not reached. */
STATREG_INLINE_ uint64_t statreg_leading_zeros_(uint64_t word)
{
#ifdef STATREG_X86_64_
    __asm__ __volatile__("lzcntq %0, %0" : "+r"(word) : : "cc");
    return word;
#else
    return (uint64_t)__builtin_clzll(word);
#endif
}

/* Every use is behind a test of STATREG_TUNED_. */
STATREG_INLINE_ uint64_t statreg_cycles_(void)
{
    uint64_t cycles = 0;
#if defined(STATREG_X86_64_)
    cycles = __builtin_ia32_rdtsc();
#elif defined(STATREG_AARCH64_)
    __asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(cycles));
#endif
    return cycles;
}

/* Keeps the next reading of the counter from running ahead of earlier loads. */
STATREG_INLINE_ void statreg_await_loads_(void)
{
#if defined(STATREG_X86_64_)
    __asm__ __volatile__("lfence" : : : "memory");
#elif defined(STATREG_AARCH64_)
    __asm__ __volatile__("dsb ishld\n\tisb" : : : "memory");
#endif
}

STATREG_END_

/* For probes: how to reach a symbol, how a function begins, and where its arguments are. */
#if defined(STATREG_X86_64_)
#define STATREG_ADDRESS_OF_(symbol) "leaq " symbol "(%%rip), %0"
#define STATREG_CONTENTS_OF_(symbol) "movq " symbol "(%%rip), %0"
#define STATREG_LANDING_ "endbr64\n"
#define STATREG_PLACES_0 "-8@%%rdi -8@%%rsi -8@%%rdx"
#define STATREG_PLACES_1 STATREG_PLACES_0 " -8@%%rcx"
#define STATREG_PLACES_2 STATREG_PLACES_1 " -8@%%r8"
#define STATREG_PLACES_3 STATREG_PLACES_2 " -8@%%r9"
#define STATREG_PLACES_4 STATREG_PLACES_3 " -8@8(%%rsp)"
#define STATREG_PLACES_5 STATREG_PLACES_4 " -8@16(%%rsp)"
#elif defined(STATREG_AARCH64_)
#define STATREG_ADDRESS_OF_(symbol) "adrp %0, " symbol "\nadd %0, %0, :lo12:" symbol
#define STATREG_CONTENTS_OF_(symbol) "adrp %0, " symbol "\nldr %0, [%0, :lo12:" symbol "]"
#define STATREG_LANDING_ "hint 34\n"
#define STATREG_PLACES_0 "-8@x0 -8@x1 -8@x2"
#define STATREG_PLACES_1 STATREG_PLACES_0 " -8@x3"
#define STATREG_PLACES_2 STATREG_PLACES_1 " -8@x4"
#define STATREG_PLACES_3 STATREG_PLACES_2 " -8@x5"
#define STATREG_PLACES_4 STATREG_PLACES_3 " -8@x6"
#define STATREG_PLACES_5 STATREG_PLACES_4 " -8@x7"
#endif

#endif
