/* What a registry keeps for a key that is not a counter. The publish lock guards the tallies. */
#ifndef SRG_STATE_H
#define SRG_STATE_H

#include <statreg/handle.h>
#include <statreg/reader.h>

#include "snapshot/tally.h"

/* One reader's own tally. A reader that has never reset reads the state's total instead. */
struct srg_interval {
    struct srg_interval *next;
    const statreg_reader *reader;
    bool in_use;
    bool gauge_zeroed;
    struct srg_tally tally;
};

struct srg_state {
    /* A gauge's value; or a stddev's first sample, and whether it has had one. */
    struct statreg_gauge_words_ words;
    struct {
        uint64_t taken, target;
    } warmup;
    struct statreg_handle handle; /* names its entry, and is lent by lookups */
    bool counts_interval; /* the root of a live timer tree: its sum is the time that has passed */
    statreg_registry *registry;
    struct srg_column *column; /* NULL for a gauge without a range */
    struct srg_interval *intervals;
    struct srg_tally total;
};

/* Makes room for `more` in every tally. It changes no figure. */
bool srg_state_reserve(struct srg_state *state, const struct srg_tally *more);
/* Adds `more` for every reader. Needs that room. */
void srg_state_add(struct srg_state *state, const struct srg_tally *more);
void srg_state_raise_warmup(struct srg_state *state, uint64_t target);
/* Samples that race to be a stddev's first all have a claim. */
void srg_state_offer_first_sample(struct srg_state *state, int64_t sample);
void srg_state_clear(struct srg_state *state);
/* Needs both locks if the state has been shown to anyone. */
void srg_state_free(struct srg_state *state);

struct srg_interval *srg_interval_find(const struct srg_state *state, const statreg_reader *reader);
bool srg_interval_make(struct srg_state *state, const statreg_reader *reader);
void srg_interval_remove(struct srg_state *state, const statreg_reader *reader);

#endif
