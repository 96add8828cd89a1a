/* The interval between two cumulative snapshots. It is worked out in a copy, so it can fail late.
 */
#include <statreg/combine.h>
#include <string.h>
#include <sys/param.h>

#include "base/error.h"
#include "snapshot/buckets.h"
#include "snapshot/check.h"
#include "snapshot/details.h"
#include "snapshot/kinds.h"
#include "snapshot/snapshot.h"

/* Where `later` has bin `index` of `earlier`, or SIZE_MAX. */
static size_t same_bin(const struct statreg_stat *later, const struct statreg_stat *earlier,
                       size_t index)
{
    return earlier->options->detail_count
               ? srg_detail_index(later->options, earlier->options->details[index], index)
               : index;
}

static bool a_bin_fell(const struct statreg_stat *later, const struct statreg_stat *earlier)
{
    for (size_t i = 0; i < earlier->bin_count; i++) {
        if (earlier->bins[i] == 0)
            continue;
        size_t index = same_bin(later, earlier, earlier->first_bin + i);
        uint64_t now = statreg_stat_bin(later, index), then = earlier->bins[i];
        if (index == SIZE_MAX ||
            (earlier->options->detail_count ? (int64_t)now < (int64_t)then : now < then))
            return true;
    }
    return false;
}

static bool a_total_fell(const struct statreg_stat *later, const struct statreg_stat *earlier)
{
    const struct statreg_kind_info *kind = &srg_kinds[later->kind];
    return (!kind->is_gauge && later->value < earlier->value) || later->count < earlier->count ||
           (kind->is_profile && srg_from_int128(later->sum) < srg_from_int128(earlier->sum)) ||
           later->work < earlier->work || later->warmups < earlier->warmups ||
           a_bin_fell(later, earlier);
}

static bool range_shrank(const struct srg_tally *later, const struct srg_tally *earlier)
{
    return earlier->count && ((later->min > earlier->min && !earlier->unknown.min) ||
                              (later->max < earlier->max && !earlier->unknown.max));
}

/* The cumulative extremes bound the interval's. They are its own only if they are new. */
static void settle_extremes(struct srg_tally *interval, const struct srg_tally *earlier,
                            const struct statreg_stat *stat)
{
    if (!earlier->count || !interval->count)
        return;
    interval->unknown.min |= interval->min >= earlier->min;
    interval->unknown.max |= interval->max <= earlier->max;
    if (srg_kind_has(stat->kind, STATREG_FIGURE_BUCKETS)) {
        struct srg_tally used = *interval;
        srg_tally_trim(&used);
        size_t first = used.first_bin, last = first + used.bin_count - 1;
        int64_t top = MIN(interval->max, statreg_stat_bucket_bound(stat, first));
        int64_t bottom = MAX(interval->min, srg_bucket_floor(stat, last));
        interval->min = MAX(interval->min, srg_bucket_floor(stat, first));
        interval->max = MIN(interval->max, statreg_stat_bucket_bound(stat, last));
        interval->unknown.min &= interval->min != top;
        interval->unknown.max &= interval->max != bottom;
    }
    /* A timer's sum also holds the time of open scopes, and a gauge has none. */
    if (interval->count == 1 && srg_kind_has(stat->kind, STATREG_FIGURE_SUM) &&
        stat->kind != STATREG_TIMER)
        interval->min = interval->max = (int64_t)interval->sum;
    if (interval->min >= interval->max)
        interval->unknown = (struct statreg_unknown){0};
}

static int subtract_record(struct srg_record *record, const struct srg_key *key,
                           const struct statreg_stat *later, const struct statreg_stat *earlier)
{
    struct srg_tally now = srg_record_of(later).tally, then = srg_record_of(earlier).tally;
    struct srg_tally *interval = &record->tally;
    if (range_shrank(&now, &then))
        return 0;
    /* A detail that was negative may be 0 by now, and so outside the bins. */
    uint16_t details = (uint16_t)later->options->detail_count;
    if (!srg_tally_reserve(interval, &(struct srg_tally){.bin_count = details}))
        return srg_no_memory();
    record->bin_room = interval->bin_count;
    const struct srg_tally whole = *interval;

    interval->count = now.count - then.count;
    interval->sum = (__int128_t)((__uint128_t)now.sum - (__uint128_t)then.sum);
    interval->squares = srg_wide_subtract(now.squares, then.squares);
    for (size_t i = 0; i < earlier->bin_count; i++)
        if (earlier->bins[i])
            interval
                ->bins[same_bin(later, earlier, earlier->first_bin + i) - interval->first_bin] -=
                earlier->bins[i];
    if (!interval->count && !interval->sum)
        interval->source = 0;
    settle_extremes(interval, &then, later);

    /* No samples leave such a difference, so there was a restart after all. */
    struct statreg_stat result;
    srg_record_describe(record, key, &result);
    if (srg_wide_negative(interval->squares) || srg_contradiction_in(&result)) {
        *interval = whole;
        srg_tally_clear(interval);
        srg_tally_add(interval, &now);
    }
    return 0;
}

static int subtract_stat(statreg_snapshot *interval, const statreg_snapshot *later, size_t number,
                         const struct statreg_stat *earlier)
{
    const struct srg_key *key = later->catalog->keys[number];
    uint32_t index = later->catalog->indexes[number];
    bool is_counter = key->kind == STATREG_COUNTER;
    struct statreg_stat stat;
    srg_snapshot_describe(later, key, index, &stat);
    int error =
        srg_key_check_match(key, is_counter ? key->kept : later->records[index].kept, earlier);
    if (error || a_total_fell(&stat, earlier))
        return error;
    if (is_counter) {
        interval->values[index] = (int64_t)((uint64_t)stat.value - (uint64_t)earlier->value);
        return 0;
    }
    error = subtract_record(&interval->records[index], key, &stat, earlier);
    if (error || !stat.exemplar_count)
        return error;
    srg_snapshot_describe(interval, key, index, &stat);
    srg_exemplars_subtract(&interval->exemplars, index, &stat, earlier);
    return 0;
}

/* The wall clock alone would not do, since it can be set. */
static bool began_after(const struct statreg_snapshot_info *later,
                        const struct statreg_snapshot_info *earlier)
{
    return earlier->reset || (later->interval_ns < earlier->interval_ns && earlier->time_ns &&
                              (__int128_t)later->time_ns - later->interval_ns >= earlier->time_ns);
}

int statreg_snapshot_subtract(statreg_snapshot *later, const statreg_snapshot *earlier)
{
    if (!later || !earlier)
        return srg_fail(-EFAULT, "a snapshot is NULL");
    if (began_after(&later->info, &earlier->info)) {
        later->info.reset = true;
        return 0;
    }
    statreg_snapshot interval = {0};
    int error = statreg_snapshot_copy(&interval, later);
    size_t ours = statreg_snapshot_count(later), theirs = statreg_snapshot_count(earlier);
    for (size_t i = 0, j = 0; !error && i < ours && j < theirs;) {
        int order = strcmp(later->catalog->keys[i]->text, earlier->catalog->keys[j]->text);
        struct statreg_stat stat;
        if (order == 0 && !(error = statreg_snapshot_at(earlier, j, &stat)))
            error = subtract_stat(&interval, later, i, &stat);
        i += order <= 0;
        j += order >= 0;
    }
    if (!error) {
        if (interval.info.interval_ns >= earlier->info.interval_ns)
            interval.info.interval_ns -= earlier->info.interval_ns;
        interval.info.reset = true;
        statreg_snapshot_swap(later, &interval);
    }
    srg_snapshot_clear(&interval);
    return error;
}
