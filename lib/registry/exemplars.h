/* A histogram's exemplars between its updates and its readers' snapshots. */
#ifndef SRG_REGISTRY_EXEMPLARS_H
#define SRG_REGISTRY_EXEMPLARS_H

#include "registry/state.h"
#include "snapshot/exemplars.h"

/* Wait-free, for an owner of a histogram, after the sample is counted. False if out of memory. */
bool srg_exemplar_offer(struct srg_state *state, const struct statreg_exemplar *exemplar);
/* Offers those that are later than the histogram's own. */
void srg_exemplars_offer_later(struct srg_state *state, const struct statreg_exemplar *exemplars,
                               size_t count);

/*
 * Gives the reader's new snapshot its exemplars, under the publish lock and before the reader's
 * interval ends. Exemplars are a selection, so those for which there is no memory are left out.
 */
void srg_exemplars_publish(const statreg_reader *reader, statreg_snapshot *out);

/* For a state of any kind, which no thread is updating. */
void srg_exemplars_forget(struct srg_state *state);
/* In a forked child: empties the ranges that a vanished thread was writing. */
void srg_exemplars_after_fork(void);

#endif
