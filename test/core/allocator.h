/* Counts and refuses allocations, in a program linked with wrapped_allocator_dep. */
#ifndef TEST_ALLOCATOR_H
#define TEST_ALLOCATOR_H

#include <stdbool.h>
#include <stddef.h>

/* Not atomic: only one thread may allocate at a time. libc's own allocations are not seen. */
extern struct allocator {
    bool watching;
    size_t requests, refusals;          /* made while watching */
    size_t first_refused, last_refused; /* requests, counted from 1 */
    long live_blocks;                   /* watching or not */
} allocator;

#endif
