/* What a registry keeps for a key that is not a counter. */
#ifndef SRG_STATE_H
#define SRG_STATE_H

#include <ck_queue.h>
#include <statreg/handle.h>
#include <statreg/reader.h>

#include "lane/track.h"

struct srg_state {
    struct srg_track track; /* first, so that a list of states is a list of tracks */
    /*
     * A gauge's value; or a stddev's first sample, and whether it has had one. They are aligned
     * since threads that share a gauge slow down many times if its words lie in two cache lines.
     */
    _Alignas(sizeof(struct statreg_gauge_words_)) struct statreg_gauge_words_ own_words;
    struct statreg_gauge_words_ *words; /* those, or the card's if it has one */
    struct statreg_handle handle;       /* names its entry, and is lent by lookups */
    statreg_registry *registry;
    bool counts_interval; /* the root of a live timer tree: its sum is the time that has passed */
    union {
        struct {
            uint64_t taken, target;
        } warmup;
        struct srg_exemplar_ranges *exemplars; /* a histogram's, or NULL */
    };
    CK_LIST_ENTRY(srg_state) closing; /* under the keys lock, while it has a run and no owner */
};

/* These need the keys lock. The first gives the entry a state, or gives its state a run again. */
bool srg_state_open(struct statreg_entry *entry, statreg_registry *registry);
void srg_state_note_release(struct srg_state *state);
/* Needs both locks if anyone has had a handle. */
void srg_state_free(struct srg_state *state, bool had_handles);

/* Collects from the released keys and frees their runs, under both locks. It may leave some. */
void srg_states_close_released(statreg_registry *registry);

/* Under the publish lock. */
int srg_states_collect(struct srg_state *const *states, size_t count, uint64_t now);
void srg_state_clear(struct srg_state *state);

/* Samples that were taken before count toward it. Outside the locks. */
int srg_state_raise_warmup(struct srg_state *state, uint64_t target);
/* Samples that race to be a stddev's first all have a claim. */
void srg_state_offer_first_sample(struct srg_state *state, int64_t sample);

#endif
