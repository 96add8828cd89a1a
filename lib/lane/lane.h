/*
 * A lane is what one thread writes: an array of counters and an array of pointers to cells, both
 * indexed by positions that are unique in the process. Lanes are never freed. An exiting thread
 * leaves its lane, values and all, to the next thread, so nothing is ever folded under a race.
 */
#ifndef SRG_LANE_H
#define SRG_LANE_H

#include <statreg/private/lane.h>

#include "lane/epoch.h"
#include "snapshot/tally.h"

/* The owner replaces this with a longer copy; others read it under the publish lock or an epoch. */
struct srg_array {
    ck_epoch_entry_t retired;
    uint64_t padding[5]; /* keeps the words off the cache line of the allocation before */
    uint64_t limit;
    uint64_t words[];
};

struct srg_lane {
    ck_epoch_record_t epoch;
    ck_stack_entry_t spare;
    struct srg_lane *next;
    struct srg_array *counters, *cells;
    struct statreg_node_ *root; /* of its scopes */
    struct srg_ring *ring;
};

struct srg_thread {
    struct statreg_lane_view_ view;
    struct statreg_arrays_ *mirror; /* the executable's copy of the view's, once it is known */
    struct srg_lane *lane;
    uint64_t source;
    struct srg_ring *ring; /* its lane's, once `id` is set */
    uint32_t id;
    const char *name;
    uint64_t skipped_scopes;
    struct statreg_node_ *scope_before_skipped;
    void (*before_exit)(struct srg_thread *thread); /* runs while it still has its lane */
};

static inline struct srg_thread *srg_this_thread(void)
{
    return (struct srg_thread *)statreg_view_address_();
}

/* A number that no other thread has had. */
static inline uint64_t srg_this_source(void)
{
    struct srg_thread *thread = srg_this_thread();
    return thread->source ? thread->source : (thread->source = srg_new_source());
}

struct srg_lane *srg_lane_acquire(void);

/* This thread's lane, or NULL if there is no memory for one. */
static inline struct srg_lane *srg_this_lane(void)
{
    struct srg_lane *lane = srg_this_thread()->lane;
    return STATREG_LIKELY_(lane) ? lane : srg_lane_acquire();
}

/* This thread's word at a position, or NULL if its lane cannot grow that far. */
uint64_t *srg_lane_counter(size_t position);
uint64_t *srg_lane_cell(size_t position);

/* This thread's cell, or NULL before its first touch. */
struct statreg_cell_ *srg_own_cell(size_t position);

/* Keeps the mirror at that offset from the thread pointer up to date, until the lane is left. */
void srg_lane_mirror(intptr_t offset);

/* Adds every lane's counters from `position` on to `sums`. The range lies within one block. */
void srg_lanes_sum(size_t position, size_t count, uint64_t *sums);

void srg_lanes_start(void);
void srg_lanes_after_fork(void);

#endif
