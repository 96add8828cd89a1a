#include "lane/lane.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lane/block.h"
#include "lane/stack.h"
#include "registry/process.h"

enum {
    FIRST_CELL_LIMIT = 64,
    CACHE_LINE = 64
};

static struct srg_array no_array;

#define NO_ARRAYS                      \
    {                                  \
        no_array.words, no_array.words \
    }

/* Inlined updates name this in assembly, where link-time optimisation does not see the use. */
#ifdef __GLIBC__
STATREG_API __attribute__((used, tls_model("initial-exec")))
#else
STATREG_API
#endif
__thread struct srg_thread statreg_thread_ = {.view.arrays = NO_ARRAYS};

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
    lane->counters = lane->cells = &no_array;
    srg_epoch_register(&lane->epoch);
    /* Release: pairs with first_lane. */
    while (!__atomic_compare_exchange_n(&all_lanes, &lane->next, lane, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
    return lane;
}

/* Volatile, so that no inlined update's assembly is moved ahead of these stores. */
static void show_in(volatile struct statreg_arrays_ *arrays, const struct srg_lane *lane)
{
    arrays->counters = (lane ? lane->counters : &no_array)->words;
    arrays->cells = (lane ? lane->cells : &no_array)->words;
}

static void show_lane(struct srg_lane *lane)
{
    struct srg_thread *thread = srg_this_thread();
    thread->lane = lane;
    show_in(&thread->view.arrays, lane);
    if (thread->mirror)
        show_in(thread->mirror, lane);
}

void srg_lane_mirror(intptr_t offset)
{
#if defined(__GLIBC__) && defined(__x86_64__)
    struct srg_thread *thread = srg_this_thread();
    thread->mirror = (struct statreg_arrays_ *)((char *)thread - statreg_view_offset_() + offset);
    show_lane(thread->lane);
#else
    (void)offset;
#endif
}

/* A later destructor that records takes a lane again, and so has this one run again. */
static void leave_lane(void *lane)
{
    struct srg_thread *thread = srg_this_thread();
    if (thread->before_exit)
        thread->before_exit(thread);
    show_lane(NULL);
    *thread = (struct srg_thread){
        .view.arrays = NO_ARRAYS, .source = thread->source, .name = thread->name};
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

/* Doubles, but stops at the positions that exist if that still grows the array by half. */
static size_t next_limit(size_t old_limit, size_t position, size_t step, size_t existing)
{
    size_t doubled = step;
    while (doubled <= position)
        doubled *= 2;
    size_t enough = MAX(MAX(existing, position + 1), old_limit + old_limit / 2);
    return MIN(doubled, roundup(enough, step));
}

static uint64_t *word_of(struct srg_lane *lane, struct srg_array **array, size_t position,
                         size_t step, size_t existing)
{
    struct srg_array *old = *array;
    if (position < old->limit)
        return &old->words[position];

    size_t limit = next_limit(old->limit, position, step, existing);
    struct srg_array *grown = calloc(1, sizeof *grown + limit * sizeof(uint64_t) + CACHE_LINE);
    if (!grown)
        return NULL;
    grown->limit = limit;
    memcpy(grown->words, old->words, old->limit * sizeof(uint64_t));
    /* Release: pairs with srg_lanes_sum. */
    __atomic_store_n(array, grown, __ATOMIC_RELEASE);
    show_lane(lane);
    if (old->limit)
        srg_retire_block(&old->retired);
    return &grown->words[position];
}

uint64_t *srg_lane_counter(size_t position)
{
    struct srg_lane *lane = srg_this_lane();
    return lane ? word_of(lane, &lane->counters, position, SRG_BLOCK_SIZE, srg_blocks_end()) : NULL;
}

uint64_t *srg_lane_cell(size_t position)
{
    struct srg_lane *lane = srg_this_lane();
    return lane ? word_of(lane, &lane->cells, position, FIRST_CELL_LIMIT, UINT32_MAX) : NULL;
}

struct statreg_cell_ *srg_own_cell(size_t position)
{
    const uint64_t *cells = srg_this_thread()->view.arrays.cells;
    return position < cells[-1] ? statreg_cell_in_(cells[position]) : NULL;
}

void srg_lanes_sum(size_t position, size_t count, uint64_t *sums)
{
    for (const struct srg_lane *lane = first_lane(); lane; lane = lane->next) {
        /* Acquire: pairs with word_of, which filled the array first. */
        const struct srg_array *counters = __atomic_load_n(&lane->counters, __ATOMIC_ACQUIRE);
        if (position < counters->limit)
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
