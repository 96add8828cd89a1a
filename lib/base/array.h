#ifndef SRG_ARRAY_H
#define SRG_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Grows the array whose pointer is at `array` to at least `count` items, of which the new ones are
 * zeroed. False if out of memory, with nothing changed.
 */
bool srg_grow(void *array, size_t *room, size_t count, size_t item_size);

#endif
