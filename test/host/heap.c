#include "heap.h"

#include <malloc.h>
#include <stdbool.h>
#include <string.h>

static size_t blocks, bytes, peak;

static void *count_in(void *block)
{
    if (!block)
        return NULL;
    __atomic_fetch_add(&blocks, 1, __ATOMIC_RELAXED);
    size_t now = __atomic_add_fetch(&bytes, malloc_usable_size(block), __ATOMIC_RELAXED);
    size_t most = __atomic_load_n(&peak, __ATOMIC_RELAXED);
    while (most < now && !__atomic_compare_exchange_n(&peak, &most, now, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED))
        continue;
    return block;
}

static void *count_out(void *block)
{
    if (block) {
        __atomic_fetch_sub(&blocks, 1, __ATOMIC_RELAXED);
        __atomic_fetch_sub(&bytes, malloc_usable_size(block), __ATOMIC_RELAXED);
    }
    return block;
}

#define WRAP(type, name, parameters, arguments)   \
    type *__real_##name parameters;               \
    type *__wrap_##name parameters;               \
    type *__wrap_##name parameters                \
    {                                             \
        return count_in(__real_##name arguments); \
    }

WRAP(void, malloc, (size_t size), (size))
WRAP(void, calloc, (size_t count, size_t size), (count, size))
WRAP(void, realloc, (void *old, size_t size), (count_out(old), size))
WRAP(void, aligned_alloc, (size_t alignment, size_t size), (alignment, size))

void __real_free(void *block);
void __wrap_free(void *block);
void __wrap_free(void *block)
{
    __real_free(count_out(block));
}

/* In a static program libc's own strdup would call the wrapped malloc, and so count twice. */
char *__wrap_strdup(const char *text);
char *__wrap_strdup(const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = __wrap_malloc(size);
    return copy ? memcpy(copy, text, size) : NULL;
}

size_t heap_blocks(void)
{
    return __atomic_load_n(&blocks, __ATOMIC_RELAXED);
}

size_t heap_take_peak(void)
{
    return __atomic_exchange_n(&peak, __atomic_load_n(&bytes, __ATOMIC_RELAXED), __ATOMIC_RELAXED);
}
