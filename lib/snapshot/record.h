/* A stat's figures in the form that merges, and the way between that and a statreg_stat. */
#ifndef SRG_RECORD_H
#define SRG_RECORD_H

#include "snapshot/key.h"
#include "snapshot/tally.h"

struct srg_record {
    struct srg_tally tally;
    int64_t word;                        /* a counter's or gauge's value; a stddev's offset */
    const struct srg_kept_options *kept; /* its key's at the time, which the key keeps alive */

    /* In a snapshot, which owns the bins. */
    size_t bin_room;
    uint64_t stamp; /* unless 0, a publisher's name for exactly these figures */
};

/* Starts a stat with all its figures 0. */
void srg_name_stat(struct statreg_stat *stat, const struct srg_key *key,
                   const struct srg_kept_options *kept);
/* Fills in a whole stat, which borrows from both. */
void srg_record_describe(const struct srg_record *record, const struct srg_key *key,
                         struct statreg_stat *stat);
/* The reverse, for a stat that is sound. The record borrows its bins, and has no options. */
struct srg_record srg_record_of(const struct statreg_stat *stat);

/* Makes room for bins without changing what the record shows. False if out of memory. */
bool srg_record_reserve(struct srg_record *record, size_t bin_count);
/* Copies a tally into that room. */
void srg_record_set(struct srg_record *record, const struct srg_tally *tally);

#endif
