#include "live/heap.h"

#include <string.h>

/* Sizes go up in steps of 32 bytes at first, and then by quarters of a power of two. */
enum {
    STEP = 32,
    LINEAR_CLASSES = 16,
    CLASSES = LINEAR_CLASSES + 4 * 32,
};

static void *heap_spares[CLASSES];
static char *heap_next;
static size_t heap_left;

static size_t size_of_class(size_t number)
{
    if (number < LINEAR_CLASSES)
        return (number + 1) * STEP;
    number -= LINEAR_CLASSES;
    return (size_t)LINEAR_CLASSES * STEP / 4 * (5 + number % 4) << number / 4;
}

static size_t class_of(size_t size)
{
    size_t number = size <= (size_t)LINEAR_CLASSES * STEP ? (size - 1) / STEP : LINEAR_CLASSES;
    while (size_of_class(number) < size)
        number++;
    return number;
}

static void *carve_from_heap(size_t size)
{
    size_t gap = size % 64 ? 0 : (uintptr_t)heap_next % 64;
    if (gap + size > heap_left) {
        size_t taken = size;
        char *pages = srg_live_take_inherited(&taken);
        if (!pages)
            return NULL;
        heap_next = pages;
        heap_left = taken;
        gap = 0;
    }
    heap_next += gap + size;
    heap_left -= gap + size;
    return heap_next - size;
}

void *srg_live_alloc(size_t size)
{
    if (!srg_live)
        return NULL;
    size_t number = class_of(size);
    srg_live_wake();
    srg_live_lock();
    void *memory = heap_spares[number];
    if (memory) {
        heap_spares[number] = *(void **)memory;
        memset(memory, 0, size);
    } else {
        memory = carve_from_heap(size_of_class(number));
    }
    srg_live_unlock();
    return memory;
}

void srg_live_free(void *memory, size_t size)
{
    if (!memory)
        return;
    size_t number = class_of(size);
    srg_live_lock();
    *(void **)memory = heap_spares[number];
    heap_spares[number] = memory;
    srg_live_unlock();
}
