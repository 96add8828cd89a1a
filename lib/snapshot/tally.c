#include "snapshot/tally.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

uint64_t srg_new_source(void)
{
    static uint64_t last = SRG_ONE_SOURCE;
    return __atomic_add_fetch(&last, 1, __ATOMIC_RELAXED);
}

bool srg_tally_reserve(struct srg_tally *tally, const struct srg_tally *more)
{
    if (more->bin_count == 0)
        return true;
    uint32_t first = more->first_bin, end = first + more->bin_count;
    if (tally->bins) {
        first = MIN(first, tally->first_bin);
        end = MAX(end, tally->first_bin + tally->bin_count);
        if (end - first == tally->bin_count)
            return true;
    }
    /* Whole cache lines, so that a range that creeps outward seldom moves. */
    first -= first % 8;
    end += -end % 8;
    uint64_t *bins = calloc(end - first, sizeof *bins);
    if (!bins)
        return false;
    if (tally->bins)
        memcpy(&bins[tally->first_bin - first], tally->bins, tally->bin_count * sizeof *bins);
    free(tally->bins);
    tally->bins = bins;
    tally->first_bin = first;
    tally->bin_count = end - first;
    return true;
}

void srg_tally_add(struct srg_tally *tally, const struct srg_tally *more)
{
    if (more->count) {
        tally->min = tally->count ? MIN(tally->min, more->min) : more->min;
        tally->max = tally->count ? MAX(tally->max, more->max) : more->max;
    }
    if (more->source && more->source != tally->source)
        tally->source = tally->source ? SRG_MANY_SOURCES : more->source;
    tally->count += more->count;
    tally->sum = (__int128_t)((__uint128_t)tally->sum + (__uint128_t)more->sum);
    tally->squares = srg_wide_add(tally->squares, more->squares);
    for (uint32_t i = 0; i < more->bin_count; i++)
        tally->bins[more->first_bin - tally->first_bin + i] += more->bins[i];
}

void srg_tally_clear(struct srg_tally *tally)
{
    if (tally->bins)
        memset(tally->bins, 0, tally->bin_count * sizeof *tally->bins);
    *tally = (struct srg_tally){
        .bins = tally->bins, .first_bin = tally->first_bin, .bin_count = tally->bin_count};
}

void srg_tally_trim(struct srg_tally *tally)
{
    while (tally->bin_count && tally->bins[tally->bin_count - 1] == 0)
        tally->bin_count--;
    while (tally->bin_count && tally->bins[0] == 0) {
        tally->bins++;
        tally->first_bin++;
        tally->bin_count--;
    }
    if (tally->bin_count == 0)
        tally->first_bin = 0;
}
