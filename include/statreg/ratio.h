/*
 * A ratio, such as a hit rate, is declared by the option `ratio` of one of its stats:
 *
 *     STAT_EXPORTED(hits, .ratio = "hit_rate = hits / lookups")
 *     STAT_EXPORTED(hits, .ratio = "hit_rate = hits / (hits + misses)")
 *
 * Each sign has one space on either side. A sum is in parentheses, and the formula names up to 16
 * stats. On a group's field the names are those of fields; elsewhere they are whole names, without
 * labels. A name stands for the stat's value, or for the sum of its samples, in its own unit.
 *
 * Only the formula is stored. The ratio is worked out from a snapshot's totals, so it is right
 * after any reset, subtraction or merge.
 *
 * There is a ratio for each set of labels that one of the stats has. A member that a family lacks
 * counts as 0 if the snapshot has others of that family. Any other stat that is missing makes the
 * ratio undefined, and without the stat that declares it there is none.
 */
#ifndef STATREG_RATIO_H
#define STATREG_RATIO_H

#include <statreg/snapshot.h>

STATREG_BEGIN_

/* Later versions may add members at the end. */
struct statreg_ratio {
    const char *key;               /* the ratio's name, then any labels */
    double value;                  /* NaN if it is undefined, as it is when the denominator is 0 */
    double numerator, denominator; /* NaN if a stat is missing */
    /* Where the snapshot has the stats that were added up: the numerator's, then the others. */
    const size_t *stats;
    size_t numerator_count, denominator_count;
};

typedef struct statreg_ratios statreg_ratios;

/*
 * The ratios of a snapshot, in the byte order of their keys. They outlive it. These calls are
 * thread-safe and take no lock of the library's; the first allocates.
 */
STATREG_API statreg_ratios *statreg_ratios_new(const statreg_snapshot *snapshot);
STATREG_API void statreg_ratios_free(statreg_ratios *ratios);
/* NULL past the last one, which ends a loop and is no error. */
STATREG_API const struct statreg_ratio *statreg_ratios_at(const statreg_ratios *ratios,
                                                          size_t index);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/ratio.h>
#endif

#endif
