#include "allocator.h"

#include <errno.h>

struct allocator allocator;

static bool refuse(bool sets_errno)
{
    if (!allocator.watching || ++allocator.requests < allocator.first_refused ||
        allocator.requests > allocator.last_refused)
        return false;
    allocator.refusals++;
    if (sets_errno)
        errno = ENOMEM;
    return true;
}

#define WRAP(type, name, parameters, arguments, from_libc, is_new)        \
    type *__real_##name parameters;                                       \
    type *__wrap_##name parameters;                                       \
    type *__wrap_##name parameters                                        \
    {                                                                     \
        type *block = refuse(from_libc) ? NULL : __real_##name arguments; \
        allocator.live_blocks += block && (is_new);                       \
        return block;                                                     \
    }

WRAP(void, malloc, (size_t size), (size), true, true)
WRAP(void, calloc, (size_t count, size_t size), (count, size), true, true)
WRAP(void, realloc, (void *old, size_t size), (old, size), true, !old)
WRAP(void, aligned_alloc, (size_t alignment, size_t size), (alignment, size), true, true)
WRAP(char, strdup, (const char *text), (text), true, true)
/* Lanes are never freed, so their memory is no leak. */
WRAP(void, srg_map, (size_t size), (size), false, false)
WRAP(void, srg_pool_take, (unsigned size), (size), false, false)

void __real_free(void *block);
void __wrap_free(void *block);
void __wrap_free(void *block)
{
    allocator.live_blocks -= block != NULL;
    __real_free(block);
}
