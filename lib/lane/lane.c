#include "lane/lane.h"

#include <pthread.h>

#include "base/error.h"
#include "lane/pool.h"
#include "lane/timer.h"
#include "lane/words.h"
#include "live/file.h"
#include "os/clock.h"
#include "os/stack.h"
#include "os/system.h"

_Static_assert(sizeof(struct srg_lane) <= 64 * sizeof(uint64_t), "it is a piece of the pool");

static uint64_t no_limit;

#define NO_ARRAYS                    \
    {                                \
        &no_limit + 1, &no_limit + 1 \
    }

/* Inlined updates name this in assembly, where link-time optimisation does not see the use. */
STATREG_API
__attribute__((used)) __thread struct srg_thread statreg_thread_ = {.view.arrays = NO_ARRAYS};

static struct srg_lane *all_lanes;
static SRG_STACK(spare_lanes);
static pthread_key_t exit_key;
static bool have_exit_key;

CK_STACK_CONTAINER(struct srg_lane, spare, lane_of)

__attribute__((noinline)) struct statreg_lane_view_ *statreg_find_lane_view_(void)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST); /* so that no compiler infers a const function */
    return &statreg_thread_.view;
}

struct srg_lane *srg_first_lane(void)
{
    /* Acquire: pairs with the push in new_lane. */
    return __atomic_load_n(&all_lanes, __ATOMIC_ACQUIRE);
}

static struct srg_lane *new_lane(void)
{
    struct srg_lane *lane = srg_pool_take(SRG_64_WORDS);
    if (!lane)
        return NULL;
    if (!srg_words_init(&lane->words)) {
        srg_pool_give(SRG_64_WORDS, lane);
        return NULL;
    }
    srg_epoch_register(&lane->epoch);
    if (srg_live)
        srg_live_list(&srg_live->lanes, &lane->link);
    /* Release: pairs with srg_first_lane. */
    while (!__atomic_compare_exchange_n(&all_lanes, &lane->next, lane, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
    return lane;
}

/* Volatile, so that no inlined update's assembly is moved ahead of these stores. */
static void show_in(volatile struct statreg_arrays_ *arrays, const struct srg_lane *lane)
{
    arrays->words = lane ? srg_words_array(&lane->words) : &no_limit + 1;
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
#ifdef STATREG_INLINE_TLS_
    struct srg_thread *thread = srg_this_thread();
    thread->mirror = (struct statreg_arrays_ *)(statreg_thread_pointer_() + offset);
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
    srg_lanes_start();
    srg_live_wake();
    ck_stack_entry_t *spare = srg_stack_pop(&spare_lanes);
    struct srg_lane *lane = spare ? lane_of(spare) : new_lane();
    if (!lane)
        return NULL;
    /* First, since pthread_setspecific may call an allocator that records stats. */
    show_lane(lane);
    struct srg_thread *thread = srg_this_thread();
    /* Release, twice: pairs with a capture that looks for open scopes. */
    __atomic_store_n(&lane->thread_id, srg_system_thread_id(), __ATOMIC_RELEASE);
    __atomic_store_n(&lane->thread_name, thread->name, __ATOMIC_RELEASE);
    if (thread->inherited_root) {
        lane->root = thread->inherited_root;
        srg_timers_adopt(thread->inherited_timers);
        thread->inherited_root = NULL;
    }
    /* Without the destructor the lane is still counted; it is only never used again. */
    SRG_KEEP_ERRORS;
    if (have_exit_key)
        pthread_setspecific(exit_key, lane);
    return lane;
}

uint64_t *srg_reach_word(size_t position)
{
    struct srg_lane *lane = srg_this_lane();
    if (!lane)
        return NULL;
    uint64_t *word = srg_words_reach(&lane->words, position);
    if (srg_words_array(&lane->words) != srg_this_thread()->view.arrays.words)
        show_lane(lane);
    return word;
}

void srg_lanes_sum(size_t position, size_t count, uint64_t *sums)
{
    for (const struct srg_lane *lane = srg_first_lane(); lane; lane = lane->next) {
        const struct srg_window window = srg_window_of(&lane->words);
        const uint64_t *words = srg_window_word(&window, position);
        if (words)
            srg_add_words(sums, words, count);
    }
}

static void start_lanes_once(void)
{
    srg_clock_start();
    srg_live_start();
    srg_epoch_start();
    have_exit_key = pthread_key_create(&exit_key, leave_lane) == 0;
}

void srg_lanes_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_lanes_once);
}

void srg_lanes_before_fork(void)
{
    struct srg_thread *thread = srg_this_thread();
    if (thread->lane && thread->lane->root) {
        thread->inherited_root = thread->lane->root;
        thread->inherited_timers = thread->lane->timers;
    }
}

void srg_lanes_in_parent(void)
{
    if (srg_this_thread()->lane)
        srg_this_thread()->inherited_root = NULL;
}

static void forget_lanes(void)
{
    all_lanes = NULL;
    show_lane(NULL);
    if (have_exit_key)
        pthread_setspecific(exit_key, NULL);
    srg_epoch_forget_threads();
    srg_pool_forget();
}

void srg_lanes_after_fork(void)
{
    if (srg_live)
        forget_lanes();
    srg_this_thread()->ring = NULL; /* its id has changed */
    if (srg_this_thread()->lane)
        srg_this_thread()->lane->thread_id = srg_system_thread_id();
    spare_lanes.head = NULL;
    srg_words_after_fork();
    for (struct srg_lane *lane = srg_first_lane(); lane; lane = lane->next) {
        if (lane == srg_this_thread()->lane)
            continue;
        srg_journal_replay(&lane->journal);
        ck_pr_store_uint(&lane->epoch.active, 0);
        srg_stack_push(&spare_lanes, &lane->spare);
    }
}
