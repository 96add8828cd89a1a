/* Adding published stats to a registry. All that can fail comes before the first figure. */
#include <string.h>

#include "base/error.h"
#include "base/reserved.h"
#include "registry/registry.h"
#include "snapshot/kind.h"

struct addition {
    struct statreg_entry *entry;
    struct srg_figures figures;
    uint64_t *own_bins;
};

/* The key may have the same details at other indexes. */
static int match_details(struct addition *addition, const struct statreg_stat *stat)
{
    const struct statreg_options *theirs = stat->options;
    int error = srg_add_details(addition->entry, theirs->details, theirs->detail_count, false);
    if (error)
        return error;
    const struct statreg_options *ours = srg_entry_options(addition->entry);
    uint64_t *bins = addition->own_bins = calloc(ours->detail_count, sizeof *bins);
    if (!bins)
        return srg_no_memory();
    for (size_t i = 0; i < theirs->detail_count; i++) {
        bool in_place = strcmp(ours->details[i], theirs->details[i]) == 0;
        /* Flat key 0 is the total. */
        bins[in_place ? i : srg_flat_index(stat->kind, ours, theirs->details[i]) - 1] =
            statreg_stat_bin(stat, i);
    }
    addition->figures.tally.bins = bins;
    addition->figures.tally.first_bin = 0;
    addition->figures.tally.bin_count = (uint32_t)ours->detail_count;
    return 0;
}

static int prepare(statreg_registry *registry, struct statreg_stat stat, struct addition *addition)
{
    if (!statreg_kind_name(stat.kind))
        return srg_fail(-EINVAL, "the stat is of a kind that this version does not know");
    if (SRG_HAS_RESERVED(&stat))
        return srg_fail(-EINVAL, "the stat has a figure that this version does not know");
    if (!stat.options)
        stat.options = &srg_no_options;
    int error = stat.name ? srg_options_check(stat.kind, stat.name, stat.options)
                          : srg_fail(-EFAULT, "the stat's name is NULL");
    if (error)
        return error;
    if (stat.first_bin > SRG_MAX_BINS || stat.bin_count > SRG_MAX_BINS - stat.first_bin ||
        (stat.bin_count && !stat.bins) || !srg_kinds[stat.kind]->absorb(&stat, &addition->figures))
        return srg_fail(-EDOM, "the stat's figures contradict each other");

    struct statreg_options options = *stat.options;
    options.detail_count = options.warmup = 0;
    if ((error = srg_open(registry, stat.kind, stat.name, &options, SRG_PIN, &addition->entry)))
        return error;
    if (!srg_same_buckets(&options, srg_entry_options(addition->entry)))
        return srg_fail(-EPROTOTYPE, "the key exists as a histogram with other buckets");
    return stat.options->detail_count ? match_details(addition, &stat) : 0;
}

static void add(const struct addition *addition)
{
    const struct statreg_entry *entry = addition->entry;
    if (entry->kind == STATREG_COUNTER) {
        statreg_slot_add(srg_entry_slot(entry), addition->figures.word);
        return;
    }
    srg_state_add(entry->state, &addition->figures.tally);
    if (srg_kinds[entry->kind]->merge_word)
        srg_kinds[entry->kind]->merge_word(entry->state, &addition->figures);
}

/* Adds all or nothing, and nothing after an earlier `error`. */
static int finish(struct addition *additions, size_t count, int error)
{
    srg_lock_publish();
    for (size_t i = 0; i < count && !error; i++)
        if (additions[i].entry->kind != STATREG_COUNTER &&
            !srg_state_reserve(additions[i].entry->state, &additions[i].figures.tally))
            error = srg_no_memory();
    for (size_t i = 0; i < count && !error; i++)
        add(&additions[i]);
    srg_unlock_publish();

    for (size_t i = 0; i < count; i++)
        free(additions[i].own_bins);
    return error;
}

int statreg_update_stat(statreg_registry *registry, const struct statreg_stat *stat)
{
    if (!stat)
        return srg_fail(-EFAULT, "the stat is NULL");
    struct addition addition = {0};
    return finish(&addition, 1, prepare(registry, *stat, &addition));
}

static int update(statreg_registry *registry, const statreg_snapshot *snapshot, bool one_source)
{
    if (!registry || !snapshot)
        return srg_fail(-EFAULT, "the registry or the snapshot is NULL");
    size_t count = statreg_snapshot_count(snapshot);
    if (count == 0)
        return 0;
    struct addition *additions = calloc(count, sizeof *additions);
    if (!additions)
        return srg_no_memory();
    int error = 0;
    for (size_t i = 0; i < count && !error; i++) {
        struct statreg_stat stat;
        if (!(error = statreg_snapshot_at(snapshot, i, &stat)))
            error = prepare(registry, stat, &additions[i]);
        uint64_t *source = &additions[i].figures.tally.source;
        if (one_source && *source && *source != SRG_MANY_SOURCES)
            *source = SRG_ONE_SOURCE;
    }
    error = finish(additions, count, error);
    free(additions);
    return error;
}

int statreg_update(statreg_registry *registry, const statreg_snapshot *snapshot)
{
    return update(registry, snapshot, false);
}

int statreg_update_interval(statreg_registry *registry, const statreg_snapshot *snapshot)
{
    return update(registry, snapshot, true);
}
