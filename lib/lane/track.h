/* A key that is not a counter: its run in every lane, and what has been collected from there. */
#ifndef SRG_TRACK_H
#define SRG_TRACK_H

#include "lane/ledger.h"
#include "lane/packed.h"
#include "lane/positions.h"

/* What a run holds. */
enum srg_shape {
    SRG_NO_RUN,
    SRG_PACKED,      /* an srg_packed */
    SRG_PARTS,       /* a word for no detail, then one for each detail. They only accumulate. */
    SRG_CELL,        /* a statreg_cell_ */
    SRG_BINNED_CELL, /* one with its pages */
    SRG_TIMER,       /* the address of an srg_timer */
};

/* Details that the first run has no words for go in more runs, each a whole block. */
struct srg_parts {
    uint32_t more[STATREG_MAX_BUCKETS / SRG_BLOCK_SIZE];
    size_t more_count, named;
    uint64_t *collected; /* each word's sum over the lanes at the last collection */
    uint64_t collected_sum;
};

struct srg_track {
    uint32_t position; /* 0 while it has no run */
    uint16_t length;
    uint8_t shape;
    struct srg_ledger ledger;
    union {
        struct srg_totals collected; /* SRG_PACKED: the sum over the lanes at the last collection */
        struct srg_parts *parts;
    };
};

/*
 * Gives a new or closed track its runs, under the keys lock. False if out of memory; the track can
 * then be freed or tried again.
 */
bool srg_track_open(struct srg_track *track, enum srg_shape shape, size_t detail_count);
/* Makes room for that many details, under both locks. False if out of memory. */
bool srg_track_reserve_details(struct srg_track *track, size_t count);
/* Under both locks, just after a collection: the key has more details. */
void srg_track_name_details(struct srg_track *track, struct srg_key *key);
/* In a forked child whose lanes start empty. */
void srg_track_forget_lanes(struct srg_track *track);
/* Gives back the runs and all they hold, but keeps the ledger. Needs both locks, and no writer. */
void srg_track_close(struct srg_track *track);
/* Needs the keys lock, and the publish lock too if anyone has had a handle. */
void srg_track_free(struct srg_track *track, bool had_handles);

static inline size_t srg_parts_named(const struct srg_parts *parts)
{
    /* Acquire: pairs with the store that names more, which follows the making of their runs. */
    return __atomic_load_n(&parts->named, __ATOMIC_ACQUIRE);
}

/* Where a word of SRG_PARTS is, which must exist. */
static inline size_t srg_part_position(const struct srg_track *track, size_t word)
{
    if (word < track->length)
        return track->position + word;
    word -= track->length;
    return track->parts->more[word / SRG_BLOCK_SIZE] + word % SRG_BLOCK_SIZE;
}

#endif
