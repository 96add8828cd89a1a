/* Private, but ABI: the inlined begin and end of a scope. lib/profile/node.c owns the nodes. */
#ifndef STATREG_PRIVATE_SCOPE_H
#define STATREG_PRIVATE_SCOPE_H

#include <statreg/private/compiler.h>

#if defined(STATREG_GNU_) && !defined(STATREG_CHECK_HEADERS_)
#pragma GCC system_header
#endif

#include <statreg/private/event.h>
#ifdef STATREG_TRACE_SOURCES
#include <statreg/trace.h>
#endif

#ifndef STATREG_NO_LIBRARY_

STATREG_BEGIN_

enum {
    STATREG_CHAINS_ = 16
};

/* One lane's part of a timer. */
struct statreg_timer_ {
    struct statreg_cell_ cell;
    /* 1 more than the time at which its open scope began, or 0. The top bit forbids an inlined end.
     */
    uint64_t opened;
    uint64_t reserved[12]; /* the library's own */
};

/*
 * A path as one lane knows it. Its timer precedes it, and its name follows it. Code inlined by
 * version 1.0 finds no child and no open scope in `no_chains` and `no_cell`, and takes the slow
 * path.
 */
struct statreg_node_ {
    struct statreg_node_ *parent;
    struct statreg_node_ *sibling; /* the next in its chain */
    const struct statreg_cell_ *no_cell;
    size_t length;
    struct statreg_node_ *no_chains[STATREG_CHAINS_];
    struct statreg_node_ **chains; /* a cache of its children */
    uint64_t reserved[3];          /* the library's own */
};

STATREG_INLINE_ struct statreg_timer_ *statreg_timer_of_(const struct statreg_node_ *node)
{
    return (struct statreg_timer_ *)(uintptr_t)node - 1;
}

/* Returns NULL for a scope that is not recorded. */
STATREG_API __attribute__((cold)) struct statreg_node_ *statreg_begin_slowly_(const char *name);
STATREG_API struct statreg_node_ *statreg_begin_under_(const statreg_path *parent, const char *name,
                                                       unsigned flags);
/* These end the scope of that node or name, whatever the stack holds, and fire no probe. */
STATREG_API __attribute__((cold)) int64_t statreg_end_slowly_(const struct statreg_node_ *node);
STATREG_API __attribute__((cold)) int64_t statreg_end_named_slowly_(const char *name);

STATREG_API void statreg_trace_scope_(const struct statreg_node_ *node, uint64_t start,
                                      uint64_t ns);

STATREG_INLINE_ const char *statreg_node_name_(const struct statreg_node_ *node)
{
    return (const char *)(node + 1);
}

/* For a literal this is a constant, and the comparison below a few immediate operands. */
STATREG_INLINE_ size_t statreg_chain_of_(const char *name, size_t length)
{
    const unsigned char *bytes = (const unsigned char *)name;
    return (length * 7 + bytes[0] + bytes[length / 2] * 3U + bytes[length ? length - 1 : 0] * 5U) %
           STATREG_CHAINS_;
}

STATREG_INLINE_ uint64_t statreg_word_at_(const char *bytes, size_t size)
{
    uint64_t word = 0;
    __builtin_memcpy(&word, bytes, size);
    return word;
}

STATREG_INLINE_ bool statreg_node_is_(const struct statreg_node_ *node, const char *name,
                                      size_t length)
{
    const char *own = statreg_node_name_(node);
    if (STATREG_UNLIKELY_(node->length != length))
        return false;
    if (!__builtin_constant_p(length) || length == 0 || length > 64)
        return __builtin_memcmp(own, name, length) == 0;

    /* Compilers may leave memcmp a call, so a literal is compared in words. The last may overlap.
     */
    size_t size = length >= 8 ? 8 : length >= 4 ? 4 : length >= 2 ? 2 : 1, last = length - size;
    uint64_t difference = statreg_word_at_(own + last, size) ^ statreg_word_at_(name + last, size);
#pragma GCC unroll 8
    for (size_t at = 0; at < last; at += size)
        difference |= statreg_word_at_(own + at, size) ^ statreg_word_at_(name + at, size);
    return !difference;
}

STATREG_INLINE_ struct statreg_node_ *statreg_cached_child_(const struct statreg_node_ *parent,
                                                            const char *name)
{
    size_t length = __builtin_strlen(name);
    struct statreg_node_ *node = parent->chains[statreg_chain_of_(name, length)];
    while (STATREG_LIKELY_(node) && STATREG_UNLIKELY_(!statreg_node_is_(node, name, length)))
        node = node->sibling;
    return node;
}

STATREG_INLINE_ void statreg_open_node_(struct statreg_lane_view_ *view, struct statreg_node_ *node)
{
    view->scope = node;
    /* Release: a publisher that sees this scope also sees the sample of the one before. */
    if (STATREG_LIKELY_(!(statreg_switches_() & STATREG_PAUSED_)))
        __atomic_store_n(&statreg_timer_of_(node)->opened, statreg_start_time_() + 1,
                         __ATOMIC_RELEASE);
}

/*
 * Ends the innermost scope and gives its length; or changes nothing and gives a negative number.
 * The cell is LIVE before the clock is read, for credit_open_time in cut.c.
 */
STATREG_INLINE_ int64_t statreg_try_close_(struct statreg_lane_view_ *view,
                                           const struct statreg_node_ *node)
{
    struct statreg_timer_ *timer = statreg_timer_of_(node);
    struct statreg_cell_ *cell = &timer->cell;
    uint64_t opened = __atomic_load_n(&timer->opened, __ATOMIC_RELAXED);
    /* Acquire: as in statreg_read_clock_. Any other clock is left to the slow path. */
    uint64_t scale = __atomic_load_n(&statreg_clock_.scale, __ATOMIC_ACQUIRE);
    uint64_t start = opened - 1 - __atomic_load_n(&statreg_clock_.offset, __ATOMIC_RELAXED);
    uint64_t *words = view->arrays.words, packed;
    int64_t ns;
    if (!STATREG_TUNED_ || STATREG_UNLIKELY_((int64_t)opened <= 0) || STATREG_UNLIKELY_(!scale) ||
        !statreg_is_fast_(cell) || !statreg_enter_(words, cell))
        return -1;
    ns = (int64_t)(statreg_scale_cycles_(statreg_cycles_(), scale) - start);
    packed = cell->packed + (uint64_t)ns + STATREG_ONE_ + STATREG_BIAS_;
    if (STATREG_UNLIKELY_((uint64_t)ns / STATREG_BIAS_) || STATREG_UNLIKELY_((int64_t)packed < 0))
        return -1;
    view->scope = node->parent;
    statreg_cell_widen_(words, cell, ns);
    __atomic_store_n(&cell->packed, packed, __ATOMIC_RELAXED);
    /* Release: as in statreg_open_node_. */
    __atomic_store_n(&timer->opened, 0, __ATOMIC_RELEASE);
    statreg_leave_(words);
    if (STATREG_UNLIKELY_(statreg_switches_() & STATREG_TRACING_SPANS_))
        statreg_trace_scope_(node, opened - 1, (uint64_t)ns);
    return ns;
}

STATREG_INLINE_ struct statreg_node_ *statreg_scope_enter_(const char *name)
{
    struct statreg_lane_view_ *view = statreg_view_address_();
    struct statreg_node_ *node;
    if (STATREG_UNLIKELY_(STATREG_GATE_(scope_begin)))
        STATREG_FIRE_(scope_begin, (int64_t)name);
    if (STATREG_UNLIKELY_(!view->scope) || STATREG_UNLIKELY_(!name) ||
        STATREG_UNLIKELY_(!(node = statreg_cached_child_(view->scope, name))))
        return statreg_begin_slowly_(name);
    statreg_open_node_(view, node);
    return node;
}

STATREG_INLINE_ struct statreg_node_ *statreg_scope_enter_under_(const statreg_path *parent,
                                                                 const char *name, unsigned flags)
{
    if (STATREG_UNLIKELY_(STATREG_GATE_(scope_begin)))
        STATREG_FIRE_(scope_begin, (int64_t)name);
    return statreg_begin_under_(parent, name, flags);
}

#ifdef STATREG_TRACE_SOURCES
STATREG_INLINE_ struct statreg_node_ *statreg_scope_at_(struct statreg_node_ *entered,
                                                        const char *file, int line)
{
    if (STATREG_UNLIKELY_(statreg_switches_() & STATREG_TRACING_SPANS_))
        statreg_trace_source(file, line);
    return entered;
}
#define STATREG_WITH_SOURCE_(entering) statreg_scope_at_(entering, __FILE__, __LINE__)
#else
#define STATREG_WITH_SOURCE_(entering) entering
#endif

STATREG_INLINE_ void statreg_scope_leave_(struct statreg_node_ *const *entered)
{
    const struct statreg_node_ *node = *entered;
    struct statreg_lane_view_ *view = statreg_view_address_();
    int64_t ns;
    if (STATREG_UNLIKELY_(!node) || STATREG_UNLIKELY_(view->scope != node) ||
        STATREG_UNLIKELY_((ns = statreg_try_close_(view, node)) < 0))
        ns = statreg_end_slowly_(node);
    if (STATREG_UNLIKELY_(STATREG_GATE_(scope_end)))
        STATREG_FIRE_(scope_end, (int64_t)(node ? statreg_node_name_(node) : ""), ns);
}

/* The library defines this as nothing in one file, to give each function a real symbol. */
#ifndef STATREG_PUBLIC_SCOPE_
#define STATREG_PUBLIC_SCOPE_ STATREG_INLINE_
#endif

STATREG_PUBLIC_SCOPE_ void statreg_scope_begin(const char *name)
{
    (void)statreg_scope_enter_(name);
}

STATREG_PUBLIC_SCOPE_ void statreg_scope_begin_under(const statreg_path *parent, const char *name,
                                                     unsigned flags)
{
    (void)statreg_scope_enter_under_(parent, name, flags);
}

STATREG_PUBLIC_SCOPE_ void statreg_scope_end(const char *name)
{
    struct statreg_lane_view_ *view = statreg_view_address_();
    const struct statreg_node_ *node = view->scope;
    int64_t ns;
    if (STATREG_UNLIKELY_(!node) || STATREG_UNLIKELY_(!node->parent) ||
        STATREG_UNLIKELY_(name && !statreg_node_is_(node, name, __builtin_strlen(name))) ||
        STATREG_UNLIKELY_((ns = statreg_try_close_(view, node)) < 0))
        ns = statreg_end_named_slowly_(name);
    if (STATREG_UNLIKELY_(STATREG_GATE_(scope_end)))
        STATREG_FIRE_(scope_end, (int64_t)(name ? name : node ? statreg_node_name_(node) : ""), ns);
}

STATREG_END_

#endif

#ifdef __cplusplus
#define STATREG_NO_PATH_ static_cast<const statreg_path *>(nullptr)
#else
#define STATREG_NO_PATH_ ((const statreg_path *)0)
#endif

#ifndef STATREG_DISABLE
#define STATREG_SCOPE_(name) \
    STATREG_SCOPE_AS_(STATREG_PASTE_(statreg_scope_, __COUNTER__), statreg_scope_enter_(name))
#define STATREG_SCOPE_UNDER_(parent, name, flags)                  \
    STATREG_SCOPE_AS_(STATREG_PASTE_(statreg_scope_, __COUNTER__), \
                      statreg_scope_enter_under_(parent, name, flags))
#define STATREG_SCOPE_AS_(scope, entering)                                                     \
    struct statreg_node_ *const scope __attribute__((cleanup(statreg_scope_leave_), unused)) = \
        STATREG_WITH_SOURCE_(entering) STATREG_NO_JUMP_PAST_(scope)
#else
#define STATREG_SCOPE_(name) (0 ? (void)(const char *)(name) : (void)0)
#define STATREG_SCOPE_UNDER_(parent, name, flags) \
    (0 ? ((void)(parent), (void)(const char *)(name), (void)(flags)) : (void)0)
#endif

#endif
