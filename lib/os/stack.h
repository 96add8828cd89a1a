/* ck_stack for any number of threads, with its hand-offs shown to ThreadSanitizer. */
#ifndef SRG_STACK_H
#define SRG_STACK_H

#include <ck_stack.h>
#include <statreg/private/target.h>

#include "base/tsan.h"

/* libck counts pops in a pointer, and adding to a null one is undefined. */
#define SRG_EMPTY_STACK         \
    {                           \
        .generation = (char *)1 \
    }
/* A pop swaps two words at once, which faults unless they are aligned. */
#define SRG_STACK(name) ck_stack_t name __attribute__((aligned(16))) = SRG_EMPTY_STACK

#if STATREG_TUNED_

#define srg_stack_link ck_stack_push_mpmc
#define srg_stack_unlink ck_stack_pop_mpmc
#define srg_stack_unlink_all ck_stack_batch_pop_mpmc

#else

/*
 * Not every processor can swap two words, so the head is one: 45 bits of an aligned address, and
 * below them a count of pops. The count fails the swap of a thread whose entry was popped and
 * pushed again, unless it stalled for an exact multiple of 2^19 pops.
 */
#define SRG_STACK_POPS ((UINT64_C(1) << 19) - 1)

static inline ck_stack_entry_t *srg_stack_head(const ck_stack_entry_t *top, uintptr_t pops)
{
    return (ck_stack_entry_t *)((uintptr_t)top << 16 | (pops & SRG_STACK_POPS));
}

static inline ck_stack_entry_t *srg_stack_top(const ck_stack_entry_t *head)
{
    return (ck_stack_entry_t *)(((uintptr_t)head & ~SRG_STACK_POPS) >> 16);
}

/* An entry whose address needs more than 48 bits is left out, and so is never used again. */
static inline void srg_stack_link(ck_stack_t *stack, ck_stack_entry_t *entry)
{
    if ((uintptr_t)entry >> 48)
        return;
    ck_stack_entry_t *head = __atomic_load_n(&stack->head, __ATOMIC_RELAXED);
    do
        __atomic_store_n(&entry->next, srg_stack_top(head), __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&stack->head, &head, srg_stack_head(entry, (uintptr_t)head),
                                        true, __ATOMIC_RELEASE, __ATOMIC_RELAXED));
}

static inline ck_stack_entry_t *srg_stack_unlink(ck_stack_t *stack)
{
    ck_stack_entry_t *head = __atomic_load_n(&stack->head, __ATOMIC_ACQUIRE), *top;
    while ((top = srg_stack_top(head))) {
        ck_stack_entry_t *next = __atomic_load_n(&top->next, __ATOMIC_RELAXED);
        if (__atomic_compare_exchange_n(&stack->head, &head,
                                        srg_stack_head(next, (uintptr_t)head + 1), true,
                                        __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
            break;
    }
    return top;
}

static inline ck_stack_entry_t *srg_stack_unlink_all(ck_stack_t *stack)
{
    return srg_stack_top(__atomic_exchange_n(&stack->head, NULL, __ATOMIC_ACQUIRE));
}

#endif

static inline void srg_stack_push(ck_stack_t *stack, ck_stack_entry_t *entry)
{
    SRG_HAND_OVER(stack);
    /* Release: pairs with each pop. libck orders only the stores before a push. */
    ck_pr_fence_release();
    SRG_UNWATCHED(srg_stack_link(stack, entry));
}

/* Only for entries that are never freed. */
static inline ck_stack_entry_t *srg_stack_pop(ck_stack_t *stack)
{
    ck_stack_entry_t *entry;
    SRG_UNWATCHED(entry = srg_stack_unlink(stack));
    ck_pr_fence_acquire();
    SRG_TAKE_OVER(stack);
    return entry;
}

/* Only for a stack that is never popped singly. */
static inline ck_stack_entry_t *srg_stack_pop_all(ck_stack_t *stack)
{
    ck_stack_entry_t *entries;
    SRG_UNWATCHED(entries = srg_stack_unlink_all(stack));
    ck_pr_fence_acquire();
    SRG_TAKE_OVER(stack);
    return entries;
}

#endif
