/* Moving samples from every lane to their keys' ledgers. */
#ifndef SRG_COLLECT_H
#define SRG_COLLECT_H

#include "lane/track.h"

/*
 * Collects every finished update of these tracks, with the time that open scopes had run by `now`,
 * a reading from before the call. Under the publish lock.
 */
int srg_collect(struct srg_track *const *tracks, size_t count, uint64_t now);

/* The sum of a track's samples, with no lock. It may be off while a publisher moves them. */
uint64_t srg_peek_sum(const struct srg_track *track);

#endif
