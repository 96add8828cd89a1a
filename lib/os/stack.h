/* ck_stack for any number of threads, with its hand-offs shown to ThreadSanitizer. */
#ifndef SRG_STACK_H
#define SRG_STACK_H

#include <ck_stack.h>

#include "base/tsan.h"

/* libck counts pops in a pointer, and adding to a null one is undefined. */
#define SRG_EMPTY_STACK         \
    {                           \
        .generation = (char *)1 \
    }
/* A pop swaps two words at once, which faults unless they are aligned. */
#define SRG_STACK(name) ck_stack_t name __attribute__((aligned(16))) = SRG_EMPTY_STACK

static inline void srg_stack_push(ck_stack_t *stack, ck_stack_entry_t *entry)
{
    SRG_HAND_OVER(stack);
    /* Release: pairs with each pop. libck orders only the stores before a push. */
    ck_pr_fence_release();
    SRG_UNWATCHED(ck_stack_push_mpmc(stack, entry));
}

/* Only for entries that are never freed. */
static inline ck_stack_entry_t *srg_stack_pop(ck_stack_t *stack)
{
    ck_stack_entry_t *entry;
    SRG_UNWATCHED(entry = ck_stack_pop_mpmc(stack));
    ck_pr_fence_acquire();
    SRG_TAKE_OVER(stack);
    return entry;
}

static inline ck_stack_entry_t *srg_stack_pop_all(ck_stack_t *stack)
{
    ck_stack_entry_t *entries;
    SRG_UNWATCHED(entries = ck_stack_batch_pop_mpmc(stack));
    ck_pr_fence_acquire();
    SRG_TAKE_OVER(stack);
    return entries;
}

#endif
