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
    if (tally->bin_count) {
        first = MIN(first, tally->first_bin);
        end = MAX(end, (uint32_t)tally->first_bin + tally->bin_count);
        if (end - first == tally->bin_count)
            return true;
    }
    /* Whole cache lines, so that a range that creeps outward seldom moves. */
    first -= first % 8;
    end += -end % 8;
    uint64_t *bins = calloc(end - first, sizeof *bins);
    if (!bins)
        return false;
    if (tally->bin_count)
        memcpy(&bins[tally->first_bin - first], tally->bins, tally->bin_count * sizeof *bins);
    free(tally->bins);
    tally->bins = bins;
    tally->first_bin = (uint16_t)first;
    tally->bin_count = (uint16_t)(end - first);
    return true;
}

/* An extreme is known if no bound lies beyond it. */
static void widen(struct srg_tally *tally, const struct srg_tally *more)
{
    if (!tally->count || more->min < tally->min ||
        (more->min == tally->min && tally->unknown.min)) {
        tally->min = more->min;
        tally->unknown.min = more->unknown.min;
    }
    if (!tally->count || more->max > tally->max ||
        (more->max == tally->max && tally->unknown.max)) {
        tally->max = more->max;
        tally->unknown.max = more->unknown.max;
    }
}

void srg_tally_add(struct srg_tally *tally, const struct srg_tally *more)
{
    if (more->count)
        widen(tally, more);
    if (more->source && more->source != tally->source)
        tally->source = tally->source ? SRG_MANY_SOURCES : more->source;
    tally->count += more->count;
    tally->sum = (__int128_t)((__uint128_t)tally->sum + (__uint128_t)more->sum);
    srg_wide_increase(&tally->squares, &more->squares);
    for (size_t i = 0, skipped = (size_t)more->first_bin - tally->first_bin; i < more->bin_count;
         i++)
        tally->bins[skipped + i] += more->bins[i];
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
