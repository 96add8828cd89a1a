/*
 * Ratios, such as a hit rate. One of a ratio's stats declares it, with the option `ratio`:
 *
 *     STAT_EXPORTED(hits, .ratio = "hit_rate = hits / lookups")
 *     STAT_EXPORTED(hits, .ratio = "hit_rate = hits / (hits + misses)")
 *
 * Each sign has one space on either side. A sum is in parentheses, and the formula names up to 16
 * stats. On a group's field the names are those of fields; elsewhere they are whole names, without
 * labels. A name stands for the stat's value, or for the sum of its samples, in its own unit.
 *
 * Only the formula is stored. The ratio is worked out from a snapshot's totals, so it is right
 * after any reset, subtraction or merge. Monitoring systems get the stats and not the ratio, since
 * they must add up before they divide.
 *
 * - A ratio is undefined, not 0, while its denominator is 0.
 * - Filters choose stats, not ratios. Without the stat that declares it, a ratio is gone. Without
 *   another of its stats, it is undefined.
 * - Members of families are paired by their labels, and each set of labels gets a ratio. A member
 *   that a family lacks counts as 0, unless the snapshot has none of that family. So filter by
 *   labels on both sides alike.
 */
#ifndef STATREG_RATIO_H
#define STATREG_RATIO_H

#include <statreg/snapshot.h>

STATREG_BEGIN_

/* One ratio, as worked out from a snapshot. Later versions may add members at the end. */
struct statreg_ratio {
    const char *key;               /* the ratio's name, then any labels */
    double value;                  /* NaN if it is undefined, as it is when the denominator is 0 */
    double numerator, denominator; /* NaN if a stat is missing */
    /* Where the snapshot has the stats that were added up: the numerator's, then the others. */
    const size_t *stats;
    size_t numerator_count, denominator_count;
};

/* The ratios of one snapshot, in the byte order of their keys. They outlive the snapshot. */
typedef struct statreg_ratios statreg_ratios;

/* Work out the ratios of a snapshot, and free them. Neither takes a lock of the library's. */
STATREG_API statreg_ratios *statreg_ratios_new(const statreg_snapshot *snapshot);
STATREG_API void statreg_ratios_free(statreg_ratios *ratios);

/*
 * Gives the ratio at an index. Past the last it gives NULL, which ends a loop and is no error. It
 * neither locks nor allocates.
 */
STATREG_API const struct statreg_ratio *statreg_ratios_at(const statreg_ratios *ratios,
                                                          size_t index);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/ratio.h>
#endif

#endif
