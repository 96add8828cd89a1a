/* The total is a bank's sum, and each detail one of its bins. */
#include "kinds/kinds.h"

static void record(const struct statreg_entry *entry, int64_t value, uint64_t index)
{
    struct statreg_cell_ *cell = srg_cell_of(entry->state, false);
    if (!cell)
        return;
    size_t named = srg_entry_options(entry)->detail_count;
    if (cell->detail_count < named) {
        for (size_t bin = 0; bin < named; bin += STATREG_PAGE_BINS_)
            if (!srg_cell_reserve_bin(entry->state, cell, bin))
                return;
        cell->detail_count = named;
    }

    uint64_t offset = srg_cell_enter(cell);
    if (index < named)
        *statreg_bin_at_(statreg_pages_(cell)[index / STATREG_PAGE_BINS_], offset, index) +=
            (uint64_t)value;
    statreg_bank_add_(statreg_bank_at_(cell, offset), value);
    statreg_leave_(cell);
}

static void describe(const struct srg_figures *figures, struct statreg_stat *stat)
{
    stat->value = (int64_t)figures->tally.sum;
    srg_describe_bins(figures, stat);
}

static bool absorb(const struct statreg_stat *stat, struct srg_figures *figures)
{
    figures->tally.sum = stat->value;
    return srg_absorb_bins(stat, figures, stat->options->detail_count);
}

static const char *flat_name(const struct statreg_options *options, size_t index)
{
    return index == 0 ? "" : index <= options->detail_count ? options->details[index - 1] : NULL;
}

static bool flat_value(const struct statreg_stat *stat, size_t index, int64_t *value)
{
    *value = index == 0 ? stat->value : (int64_t)statreg_stat_bin(stat, index - 1);
    return true;
}

const struct srg_kind srg_detailed_kind = {
    .name = "detailed",
    .has_bins = true,
    .record = record,
    .describe = describe,
    .absorb = absorb,
    .flat_name = flat_name,
    .flat_value = flat_value,
};

int statreg_detailed_open(statreg_detailed *detailed, statreg_registry *registry, const char *name,
                          const struct statreg_options *options)
{
    return srg_open_handle(&detailed->handle, registry, STATREG_DETAILED, name, options);
}
