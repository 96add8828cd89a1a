/*
 * Visits every cell of some states. A column is a linked list, whose cache misses would come one
 * after another, so the walk takes turns among several columns and prefetches a cell of each.
 */
#ifndef SRG_WALK_H
#define SRG_WALK_H

#include "lane/cells.h"

enum {
    SRG_WALK_WIDTH = 8
};

struct srg_step {
    struct srg_state *state;
    struct statreg_cell_ *cell;
};

struct srg_walk {
    struct srg_state *const *states;
    size_t count, started;
    struct srg_step queue[SRG_WALK_WIDTH];
    size_t queued, visited;
};

static inline struct srg_walk srg_walk_of(struct srg_state *const *states, size_t count)
{
    return (struct srg_walk){.states = states, .count = count};
}

static inline void srg_walk_queue(struct srg_walk *walk, struct srg_state *state,
                                  struct statreg_cell_ *cell)
{
    if (!cell)
        return;
    __builtin_prefetch(cell);
    __builtin_prefetch(&cell->banks[0]);
    __builtin_prefetch(&cell->banks[1]);
    walk->queue[walk->queued++ % SRG_WALK_WIDTH] = (struct srg_step){state, cell};
}

/* False after the last cell. */
static inline bool srg_walk_next(struct srg_walk *walk, struct srg_step *step)
{
    while (walk->queued - walk->visited < SRG_WALK_WIDTH && walk->started < walk->count) {
        struct srg_state *state = walk->states[walk->started++];
        srg_walk_queue(walk, state, srg_first_cell(state->column));
    }
    if (walk->visited == walk->queued)
        return false;
    *step = walk->queue[walk->visited++ % SRG_WALK_WIDTH];
    srg_walk_queue(walk, step->state, step->cell->next);
    return true;
}

#endif
