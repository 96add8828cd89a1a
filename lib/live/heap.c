#include "live/heap.h"

#include <string.h>

/* Sizes go up in steps of 32 bytes at first, and then by quarters of a power of two. */
enum {
    STEP = 32,
    LINEAR_CLASSES = 16,
    CLASSES = LINEAR_CLASSES + 4 * 32,
};

static void *spares[CLASSES];
static char *next;
static size_t left;

static size_t size_of(size_t number)
{
    if (number < LINEAR_CLASSES)
        return (number + 1) * STEP;
    number -= LINEAR_CLASSES;
    return (size_t)LINEAR_CLASSES * STEP / 4 * (5 + number % 4) << number / 4;
}

static size_t class_of(size_t size)
{
    size_t number = size <= (size_t)LINEAR_CLASSES * STEP ? (size - 1) / STEP : LINEAR_CLASSES;
    while (size_of(number) < size)
        number++;
    return number;
}

static void *carve(size_t size)
{
    size_t gap = size % 64 ? 0 : (uintptr_t)next % 64;
    if (gap + size > left) {
        size_t taken = size;
        char *pages = srg_live_take_inherited(&taken);
        if (!pages)
            return NULL;
        next = pages;
        left = taken;
        gap = 0;
    }
    next += gap + size;
    left -= gap + size;
    return next - size;
}

void *srg_live_alloc(size_t size)
{
    if (!srg_live)
        return NULL;
    size_t number = class_of(size);
    srg_live_wake();
    srg_live_lock();
    void *memory = spares[number];
    if (memory) {
        spares[number] = *(void **)memory;
        memset(memory, 0, size);
    } else {
        memory = carve(size_of(number));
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
    *(void **)memory = spares[number];
    spares[number] = memory;
    srg_live_unlock();
}
