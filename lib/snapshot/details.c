#include "snapshot/details.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

size_t srg_detail_index(const struct statreg_options *options, const char *name, size_t guess)
{
    if (guess < options->detail_count && strcmp(options->details[guess], name) == 0)
        return guess;
    for (size_t i = 0; i < options->detail_count; i++)
        if (strcmp(options->details[i], name) == 0)
            return i;
    return SIZE_MAX;
}

int srg_append_details(const struct srg_kept_options *kept, const char *const *names, size_t count,
                       struct srg_kept_options **extended)
{
    const struct statreg_options *old = srg_options_in(kept);
    struct statreg_options options = *old;
    const char **all = malloc((old->detail_count + count) * sizeof *all);
    *extended = NULL;
    if (!(options.details = all))
        return srg_no_memory();
    for (size_t i = 0; i < old->detail_count; i++)
        all[i] = old->details[i];
    for (size_t i = 0; i < count; i++)
        if (srg_detail_index(old, names[i], i) == SIZE_MAX)
            all[options.detail_count++] = names[i];

    int error = 0;
    if (options.detail_count > STATREG_MAX_BUCKETS)
        error = srg_fail(-EINVAL, "a stat has more than 2048 details");
    else if (options.detail_count > old->detail_count &&
             !(*extended = srg_options_copy(kept ? kept->name : NULL, &options)))
        error = srg_no_memory();
    free(all);
    return error;
}

int srg_reorder_details(const struct statreg_stat *stat, const struct statreg_options *ours,
                        struct srg_tally *tally)
{
    if (!(tally->bins = calloc(ours->detail_count, sizeof *tally->bins)))
        return srg_no_memory();
    for (size_t i = 0; i < stat->options->detail_count; i++)
        tally->bins[srg_detail_index(ours, stat->options->details[i], i)] =
            statreg_stat_bin(stat, i);
    tally->first_bin = 0;
    tally->bin_count = (uint16_t)ours->detail_count;
    return 0;
}
