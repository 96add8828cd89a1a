/* Meters the heap of a program that is linked statically to the library. */
#ifndef TEST_HEAP_H
#define TEST_HEAP_H

#include <stddef.h>

size_t heap_blocks(void);
/* The most bytes that were in use at once since the last call. */
size_t heap_take_peak(void);

#endif
