#include "base/array.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

bool srg_grow(void *array, size_t *room, size_t count, size_t item_size)
{
    if (count <= *room)
        return true;
    char *items;
    size_t new_room = MAX(count, *room + *room / 2), size;
    memcpy(&items, array, sizeof items);
    if (__builtin_mul_overflow(new_room, item_size, &size) || !(items = realloc(items, size)))
        return false;
    memset(items + *room * item_size, 0, size - *room * item_size);
    memcpy(array, &items, sizeof items);
    *room = new_room;
    return true;
}
