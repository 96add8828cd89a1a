#include "core/lane.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "core/block.h"
#include "core/process.h"
#include "core/stack.h"

enum {
    FIRST_CELL_LIMIT = 64,
    CACHE_LINE = 64
};

/* Inlined updates name this in assembly, where link-time optimisation does not see the use. */
#ifdef __GLIBC__
STATREG_API __attribute__((used, tls_model("initial-exec")))
#else
STATREG_API
#endif
__thread struct srg_thread statreg_thread_;

static struct srg_lane *all_lanes;
static SRG_STACK(spare_lanes);
static pthread_key_t exit_key;
static bool have_exit_key;

CK_STACK_CONTAINER(struct srg_lane, spare, lane_of)

__attribute__((noinline)) struct statreg_lane_view_ *statreg_find_lane_view_(void)
{
    struct statreg_lane_view_ *view = &statreg_thread_.view;
    __asm__ __volatile__("" : "+r"(view)); /* so that no compiler infers a const function */
    return view;
}

static struct srg_lane *first_lane(void)
{
    /* Acquire: pairs with the push in new_lane. */
    return __atomic_load_n(&all_lanes, __ATOMIC_ACQUIRE);
}

static struct srg_lane *new_lane(void)
{
    struct srg_lane *lane = aligned_alloc(_Alignof(struct srg_lane), sizeof *lane);
    if (!lane)
        return NULL;
    memset(lane, 0, sizeof *lane);
    srg_epoch_register(&lane->epoch);
    while (!__atomic_compare_exchange_n(&all_lanes, &lane->next, lane, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
    return lane;
}

static void show_lane(struct srg_lane *lane)
{
    struct srg_thread *thread = srg_this_thread();
    thread->lane = lane;
    thread->view.cells = lane->cells;
    thread->view.cell_limit = lane->cell_limit;
    if (lane->counters) {
        thread->view.counters = lane->counters->words;
        thread->view.counter_limit = lane->counters->limit;
    }
}

/* A later destructor that records takes a lane again, and so has this one run again. */
static void leave_lane(void *lane)
{
    struct srg_thread *thread = srg_this_thread();
    if (thread->before_exit)
        thread->before_exit(thread);
    *thread = (struct srg_thread){.source = thread->source, .name = thread->name};
    srg_stack_push(&spare_lanes, &((struct srg_lane *)lane)->spare);
}

struct srg_lane *srg_lane_acquire(void)
{
    srg_start();
    ck_stack_entry_t *spare = srg_stack_pop(&spare_lanes);
    struct srg_lane *lane = spare ? lane_of(spare) : new_lane();
    if (!lane)
        return NULL;
    /* Without the destructor the lane is still counted; it is only never used again. */
    if (have_exit_key)
        pthread_setspecific(exit_key, lane);
    show_lane(lane);
    return lane;
}

static size_t limit_beyond(size_t position, size_t limit)
{
    while (limit <= position)
        limit *= 2;
    return limit;
}

uint64_t *srg_lane_counter(size_t position)
{
    struct srg_lane *lane = srg_this_lane();
    if (!lane)
        return NULL;
    struct srg_counters *old = lane->counters;
    if (old && position < old->limit)
        return &old->words[position];

    size_t limit = limit_beyond(position, SRG_BLOCK_SIZE);
    struct srg_counters *grown = calloc(1, sizeof *grown + limit * sizeof(uint64_t) + CACHE_LINE);
    if (!grown)
        return NULL;
    grown->limit = limit;
    if (old)
        memcpy(grown->words, old->words, old->limit * sizeof(uint64_t));
    /* Release: pairs with srg_lanes_sum. */
    __atomic_store_n(&lane->counters, grown, __ATOMIC_RELEASE);
    show_lane(lane);
    if (old)
        srg_retire_block(&old->retired);
    return &grown->words[position];
}

struct statreg_cell_ **srg_lane_cell(size_t position)
{
    struct srg_lane *lane = srg_this_lane();
    if (!lane)
        return NULL;
    if (position >= lane->cell_limit) {
        size_t limit = limit_beyond(position, FIRST_CELL_LIMIT);
        struct statreg_cell_ **old = lane->cells, **grown = calloc(limit, sizeof(void *));
        if (!grown)
            return NULL;
        if (old)
            memcpy(grown, old, lane->cell_limit * sizeof(void *));
        /* Release, twice: a fork may copy the lane between any two of these steps. */
        __atomic_store_n(&lane->cells, grown, __ATOMIC_RELEASE);
        __atomic_store_n(&lane->cell_limit, limit, __ATOMIC_RELEASE);
        show_lane(lane);
        free(old);
    }
    return &lane->cells[position];
}

void srg_lanes_sum(size_t position, size_t count, uint64_t *sums)
{
    for (const struct srg_lane *lane = first_lane(); lane; lane = lane->next) {
        /* Acquire: pairs with srg_lane_counter, which filled the array first. */
        const struct srg_counters *counters = __atomic_load_n(&lane->counters, __ATOMIC_ACQUIRE);
        if (counters && position < counters->limit)
            srg_add_live_words(sums, &counters->words[position], count);
    }
}

void srg_lanes_start(void)
{
    srg_epoch_start();
    have_exit_key = pthread_key_create(&exit_key, leave_lane) == 0;
}

void srg_lanes_after_fork(void)
{
    srg_this_thread()->ring = NULL; /* its id has changed */
    spare_lanes.head = NULL;
    for (struct srg_lane *lane = first_lane(); lane; lane = lane->next) {
        if (lane == srg_this_thread()->lane)
            continue;
        ck_pr_store_uint(&lane->epoch.active, 0);
        srg_stack_push(&spare_lanes, &lane->spare);
    }
}
