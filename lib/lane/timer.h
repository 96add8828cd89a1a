/* One lane's part of a timer. Scopes point at it, so it never moves: the lane holds its address. */
#ifndef SRG_TIMER_H
#define SRG_TIMER_H

#include <statreg/scope.h>

#include "lane/cell.h"
#include "lane/lane.h"

/* What the library sees in a statreg_timer_. */
struct srg_timer {
    struct statreg_cell_ cell;
    uint64_t opened;
    uint64_t credited; /* the time of the open scope that readers have had already */
    uint64_t source;
    uint64_t position;         /* 0 for the root of a lane's scopes */
    struct srg_timer *sibling; /* the lane's next */
    struct srg_timer *older;   /* of all lanes, so that a leak checker finds each */
    struct srg_annex annex;
} __attribute__((may_alias));

/* In `opened`: the scope has a frame, so the inlined end leaves it to the library. */
#define SRG_FRAMED (UINT64_C(1) << 63)

/*
 * The reserved words of the node that follows a timer. With that flag, `opened` is when the frame
 * last began to run, so readers learn the rest from these. They change only while the flag is off.
 */
enum {
    SRG_NODE_ENTRY,
    SRG_FRAME_BEGAN, /* plus 1; or 0 if it began in a pause */
    SRG_FRAME_ID,
};

/* How long a timer has been open, whether or not that flag is set. Negative if `now` is earlier. */
static inline int64_t srg_open_ns(uint64_t opened, uint64_t now)
{
    return (int64_t)((now + 1 - opened) << 1) >> 1;
}

/* Is followed by `extra` zeroed bytes, and never freed. NULL if out of memory. */
struct srg_timer *srg_timer_new(statreg_registry *registry, size_t extra);
/* Puts a timer in this thread's lane, whose word at that position it has touched before. */
void srg_timer_install(struct srg_timer *timer, size_t position);
/* The same for the timers that a forked child has inherited. */
void srg_timers_adopt(struct srg_timer *timers);
/* Tells a timer that the calling thread writes it from now on. */
void srg_timer_claim(struct srg_timer *timer);
/* Makes the next figures that a publisher takes parallel. */
void srg_timer_mark_parallel(struct srg_timer *timer);
/* Who wrote its samples, and the same for a publisher that is taking them. */
uint64_t srg_timer_source(const struct srg_timer *timer);
uint64_t srg_timer_take_source(struct srg_timer *timer);
/* Other threads' open scopes will never end. */
void srg_timers_after_fork(void);

/* Whether it has samples that no publisher has taken. */
static inline bool srg_timer_has_samples(const struct srg_timer *timer)
{
    /* Sequentially consistent: pairs with the end of srg_cell_enter. */
    return __atomic_load_n(&timer->cell.state, __ATOMIC_SEQ_CST) != 0;
}

#endif
