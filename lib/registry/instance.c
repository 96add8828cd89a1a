/*
 * Instances are reused and never freed, so a stale copy of a group can always look at its own. It
 * knows that it is stale as the name has moved: each use puts that at the next of 16 offsets. An
 * instance also rests between uses, so an address returns only after some 4,000 releases.
 */
#include "registry/instance.h"

#include <stdlib.h>
#include <string.h>

#include "os/stack.h"

enum {
    ALIGNMENT = 64, /* the name starts within this many bytes, after the struct */
    OFFSETS = (ALIGNMENT - sizeof(struct srg_instance)) / 2,
    SMALLEST = 128,
    SIZE_CLASSES = 7,
    RESTING = 256,
};

_Static_assert(SMALLEST << (SIZE_CLASSES - 1) > ALIGNMENT + STATREG_MAX_KEY, "any name fits");

__extension__ static ck_stack_t spare_instances[SIZE_CLASSES]
    __attribute__((aligned(16))) = {[0 ... SIZE_CLASSES - 1] = SRG_EMPTY_STACK};
static struct srg_instance *resting_instances[RESTING];
static size_t closed_instances;
static struct srg_instance
    *newest_instance; /* a leak checker wants a pointer to the start of each */

static struct srg_instance *take_instance(size_t name_size)
{
    uint8_t size_class = 0;
    while ((size_t)SMALLEST << size_class < ALIGNMENT + name_size)
        size_class++;
    struct srg_instance *instance =
        (struct srg_instance *)srg_stack_pop(&spare_instances[size_class]);
    if (!instance && (instance = aligned_alloc(ALIGNMENT, (size_t)SMALLEST << size_class))) {
        memset(instance, 0, (size_t)SMALLEST << size_class);
        instance->size_class = size_class;
        instance->older = __atomic_exchange_n(&newest_instance, instance, __ATOMIC_RELAXED);
    }
    return instance;
}

bool srg_instance_open(struct statreg_group_ *group, const char *name, struct srg_time_unit *units)
{
    size_t size = strlen(name) + 1;
    struct srg_instance *instance = take_instance(size);
    if (!instance) {
        free(units);
        return false;
    }
    size_t at =
        sizeof *instance + instance->uses++ % OFFSETS * 2UL + (units ? STATREG_HAS_UNITS_ : 0);
    instance->units = units;
    __atomic_store_n(&instance->name_at, (uint8_t)at, __ATOMIC_RELAXED);
    group->instance = memcpy((char *)instance + at, name, size);
    return true;
}

struct srg_instance *srg_instance_of(const struct statreg_group_ *group)
{
    size_t at = (uintptr_t)group->instance % ALIGNMENT;
    struct srg_instance *instance = (struct srg_instance *)(group->instance - at);
    return __atomic_load_n(&instance->name_at, __ATOMIC_RELAXED) == at ? instance : NULL;
}

bool srg_instance_close(struct statreg_group_ *group)
{
    struct srg_instance *instance = srg_instance_of(group);
    uint8_t at = (uintptr_t)group->instance % ALIGNMENT;
    group->instance = NULL;
    if (!instance || !__atomic_compare_exchange_n(&instance->name_at, &at, 0, false,
                                                  __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        return false;
    free(instance->units);
    size_t turn = __atomic_fetch_add(&closed_instances, 1, __ATOMIC_RELAXED) % RESTING;
    SRG_HAND_OVER(instance);
    /* Acquire and release: this use of an instance precedes the push that offers it again. */
    struct srg_instance *rested =
        __atomic_exchange_n(&resting_instances[turn], instance, __ATOMIC_ACQ_REL);
    SRG_TAKE_OVER(rested);
    if (rested)
        srg_stack_push(&spare_instances[rested->size_class], &rested->spare);
    return true;
}
