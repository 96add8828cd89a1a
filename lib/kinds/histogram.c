/* Automatic buckets are at most 1/64 of their values wide, so a midpoint is within 0.8%. */
#include <math.h>
#include <sys/param.h>

#include "kinds/kinds.h"

#if defined(__x86_64__)
#include <cpuid.h>

/* Asked once, at start-up: a hypervisor takes microseconds to answer. */
static bool can_inline;

__attribute__((constructor(101))) static void look_for_lzcnt(void)
{
    unsigned eax, ebx, ecx, edx;
    can_inline = __get_cpuid(0x80000001, &eax, &ebx, &ecx, &edx) && ecx & bit_LZCNT;
}
#else
static const bool can_inline = true;
#endif

static size_t bucket_of(const struct statreg_options *options, int64_t value)
{
    if (options->bucket_count)
        return MIN((size_t)(value / options->bucket_width), options->bucket_count - 1);
    if (options->bound_count == 0)
        return srg_automatic_bucket(value);
    size_t low = 0;
    for (size_t high = options->bound_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (options->bounds[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int64_t statreg_stat_bucket_bound(const struct statreg_stat *stat, size_t index)
{
    const struct statreg_options *options = stat->options;
    if (options && options->bound_count)
        return index < options->bound_count ? options->bounds[index] : INT64_MAX;
    if (index >= bucket_of(&srg_no_options, INT64_MAX))
        return INT64_MAX;
    size_t shift = index < 128 ? 0 : index / 64 - 1;
    return (int64_t)((index - shift * 64) << shift);
}

static void record(const struct statreg_entry *entry, int64_t value, uint64_t index)
{
    if (value < 0) {
        srg_drop(entry->state->registry, SRG_DROP_NEGATIVE, 1);
        return;
    }
    const struct statreg_options *options = srg_entry_options(entry);
    struct statreg_cell_ *cell = srg_cell_of(entry->state, options->bound_count || !can_inline);
    index = bucket_of(options, value);
    if (!cell || !srg_cell_reserve_bin(entry->state, cell, index))
        return;

    uint64_t offset = srg_cell_enter(cell);
    ++*statreg_bin_at_(statreg_pages_(cell)[index / STATREG_PAGE_BINS_], offset, index);
    statreg_bank_add_(statreg_bank_at_(cell, offset), value);
    statreg_bank_widen_(statreg_bank_at_(cell, offset), value);
    statreg_leave_(cell);
}

static void describe(const struct srg_figures *figures, struct statreg_stat *stat)
{
    srg_describe_spread(figures, stat);
    srg_describe_bins(figures, stat);
}

static bool absorb(const struct statreg_stat *stat, struct srg_figures *figures)
{
    const struct srg_tally *tally = &figures->tally;
    if (!srg_absorb_spread(stat, figures) || !srg_absorb_bins(stat, figures, SRG_MAX_BINS))
        return false;
    __uint128_t count = 0;
    for (size_t i = 0; i < tally->bin_count; i++)
        count += tally->bins[i];
    if (count != stat->count)
        return false;
    return count == 0 ||
           (stat->min >= 0 && tally->first_bin == bucket_of(stat->options, stat->min) &&
            tally->first_bin + tally->bin_count - 1 == bucket_of(stat->options, stat->max));
}

const struct srg_kind srg_histogram_kind = {
    .name = "histogram",
    .has_sum = true,
    .has_bins = true,
    .record = record,
    .describe = describe,
    .absorb = absorb,
    .flat_name = srg_sum_flat_name,
    .flat_value = srg_sum_flat_value,
};

int statreg_histogram_open(statreg_histogram *histogram, statreg_registry *registry,
                           const char *name, const struct statreg_options *options)
{
    return srg_open_handle(&histogram->handle, registry, STATREG_HISTOGRAM, name, options);
}

double statreg_stat_quantile(const struct statreg_stat *stat, double q)
{
    if (stat->kind != STATREG_HISTOGRAM || stat->count == 0 || !(q >= 0 && q <= 1))
        return NAN;
    /* A hair less, so that 0.07 of 100 is rank 7 although the double 0.07 is a little more. */
    uint64_t rank = (uint64_t)ceill(q * (1 - 0x1p-52L) * stat->count);
    if (rank <= 1)
        return (double)stat->min;
    if (rank >= stat->count || q == 1)
        return (double)stat->max;

    size_t bin = 0;
    for (; bin + 1 < stat->bin_count && rank > stat->bins[bin]; bin++)
        rank -= stat->bins[bin];
    size_t index = stat->first_bin + bin;
    double low = index ? (double)statreg_stat_bucket_bound(stat, index - 1) + 1 : 0;
    double high = (double)MIN(statreg_stat_bucket_bound(stat, index), stat->max);
    low = fmax(low, (double)stat->min);
    bool automatic = !stat->options || stat->options->bound_count == 0;
    return low + (high - low) * (automatic ? 0.5 : ((double)rank - 0.5) / (double)stat->bins[bin]);
}
