/*
 * A lane is what one thread writes: words, indexed by positions that are unique in the process.
 * Lanes are never freed. An exiting thread leaves its lane, values and all, to the next thread, so
 * nothing is ever folded under a race.
 */
#ifndef SRG_LANE_H
#define SRG_LANE_H

#include <statreg/private/lane.h>

#include "lane/array.h"
#include "lane/epoch.h"
#include "lane/packed.h"
#include "live/format.h"
#include "snapshot/tally.h"

enum {
    SRG_CACHE_LINE = 64
};

/* What a cell held before a change of several words, for a reader that finds its writer dead. */
struct srg_undo {
    const struct statreg_cell_ *cell; /* NULL unless the rest applies */
    uint64_t packed, squares[2];
    struct srg_spills spills;
    const uint64_t *bin; /* a histogram's packed word that is being spilled, or NULL */
    uint64_t bin_word, plain_count;
};

struct srg_lane {
    /* The live file's format has these. */
    struct srg_live_link link;
    struct srg_words words;
    struct srg_journal journal;
    struct srg_undo undo;
    struct srg_timer *timers;
    uint64_t thread_id; /* of its latest owner */
    const char *thread_name;

    struct srg_lane *next;
    ck_stack_entry_t spare;
    struct statreg_node_ *root; /* of its scopes */
    struct srg_ring *ring;
    struct srg_hold *call_holds, *scope_holds; /* from the one filled last */
    ck_epoch_record_t epoch;
};

/* lib/profile/frame.c owns them. */
struct srg_frames {
    struct srg_frame *items;
    size_t count, room;
    struct statreg_event *arguments; /* of their spans, from the outermost */
    size_t argument_room;
};

/* A stack of scopes while another has the thread. */
struct srg_parked_scopes {
    struct srg_frames frames;
    uint64_t skipped;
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
    struct srg_frames frames;
    uint64_t frames_made;
    struct statreg_fiber *fiber;     /* whose scopes those are, or NULL for the thread's own */
    struct srg_parked_scopes parked; /* its own, meanwhile */
    /* A forked child's scopes, until it has a lane for them. */
    struct srg_timer *inherited_timers;
    struct statreg_node_ *inherited_root;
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

/* The newest, from which `next` leads to all others. */
struct srg_lane *srg_first_lane(void);

uint64_t *srg_reach_word(size_t position);

/* This thread's word at a position, or NULL if out of memory. Other words may have moved. */
static inline uint64_t *srg_own_word(size_t position)
{
    uint64_t *words = srg_this_thread()->view.arrays.words;
    return position < words[STATREG_LIMIT_] ? &words[position] : srg_reach_word(position);
}

/* Keeps the mirror at that offset from the thread pointer up to date, until the lane is left. */
void srg_lane_mirror(intptr_t offset);

/* Adds every lane's words from `position` on to `sums`, within one block and during a visit. */
void srg_lanes_sum(size_t position, size_t count, uint64_t *sums);

/* Idempotent. */
void srg_lanes_start(void);
/* With a live file, the child starts with no lane at all. */
void srg_lanes_before_fork(void);
void srg_lanes_in_parent(void);
void srg_lanes_after_fork(void);

#endif
