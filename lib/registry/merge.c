/* Adding published stats to a registry. All that can fail comes before the first figure. */
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "live/card.h"
#include "registry/exemplars.h"
#include "registry/registry.h"
#include "snapshot/check.h"
#include "snapshot/details.h"
#include "snapshot/kinds.h"
#include "snapshot/record.h"

struct addition {
    struct statreg_entry *entry;
    struct srg_record figures;
    const struct statreg_exemplar *exemplars;
    size_t exemplar_count;
    bool owns_bins;
};

/* A stat without a unit, or without a range, may be added to one that has it. */
static int check_merged_match(const struct statreg_entry *entry, struct statreg_stat stat)
{
    const struct srg_key *key = srg_entry_key(entry);
    const struct statreg_options *ours = srg_key_options(key);
    struct statreg_options theirs = *stat.options;
    if (!ours->unit || srg_same_text(theirs.unit, NULL))
        theirs.unit = ours->unit;
    theirs.range = ours->range;
    stat.options = &theirs;
    return srg_key_check_match(key, srg_key_kept(key), &stat);
}

static int open_for(statreg_registry *registry, const struct statreg_stat *stat,
                    struct addition *addition)
{
    struct statreg_options options = *stat->options;
    options.detail_count = options.warmup = 0;
    int error = srg_open(registry, stat->kind, stat->name, &options, SRG_PIN | SRG_WITH_SLOT,
                         &addition->entry);
    if (error || (error = check_merged_match(addition->entry, *stat)))
        return error;
    addition->figures = srg_record_of(stat);
    addition->exemplars = stat->exemplars;
    addition->exemplar_count = stat->exemplar_count;
    if (!stat->options->detail_count)
        return 0;
    error = srg_add_details(addition->entry, stat->options->details, stat->options->detail_count,
                            false);
    if (error)
        return error;
    addition->owns_bins = true;
    return srg_reorder_details(stat, srg_entry_options(addition->entry), &addition->figures.tally);
}

static int prepare_addition(statreg_registry *registry, const struct statreg_stat *given,
                            struct addition *addition)
{
    struct srg_spelling spelling;
    struct statreg_stat stat;
    int error = srg_check_stat(given, &spelling, &stat);
    if (error)
        return error;
    error = open_for(registry, &stat, addition);
    srg_spelling_free(&spelling);
    return error;
}

static void apply_addition(const struct addition *addition)
{
    const struct statreg_entry *entry = addition->entry;
    const struct srg_record *figures = &addition->figures;
    enum statreg_kind kind = srg_entry_kind(entry);
    if (kind == STATREG_COUNTER) {
        statreg_slot_add(srg_entry_slot(entry), figures->word);
        return;
    }
    srg_ledger_add(&entry->state->track.ledger, &figures->tally);
    srg_exemplars_offer_later(entry->state, addition->exemplars, addition->exemplar_count);
    struct srg_card *card = entry->state->track.ledger.card;
    srg_card_commit(card, srg_card_draft(card, &figures->tally));
    if (srg_kinds[kind].is_gauge) {
        __atomic_store_n(&entry->state->words->value, figures->word, __ATOMIC_RELAXED);
        statreg_gauge_mark_updated_(entry->state->words);
    } else if (srg_kind_has(kind, STATREG_FIGURE_OFFSET) &&
               (figures->tally.count || figures->word)) {
        srg_state_offer_first_sample(entry->state, figures->word);
    }
}

/* Adds all or nothing, and nothing after an earlier `error`. */
static int finish(struct addition *additions, size_t count, int error)
{
    srg_lock_publish();
    for (size_t i = 0; i < count && !error; i++)
        if (srg_entry_kind(additions[i].entry) != STATREG_COUNTER &&
            !srg_ledger_reserve(&additions[i].entry->state->track.ledger,
                                &additions[i].figures.tally))
            error = srg_no_memory();
    for (size_t i = 0; i < count && !error; i++)
        apply_addition(&additions[i]);
    srg_unlock_publish();

    for (size_t i = 0; i < count; i++)
        if (additions[i].owns_bins)
            free(additions[i].figures.tally.bins);
    return error;
}

int statreg_update_stat(statreg_registry *registry, const struct statreg_stat *stat)
{
    if (!stat)
        return srg_fail(-EFAULT, "the stat is NULL");
    struct addition addition = {0};
    return finish(&addition, 1, prepare_addition(registry, stat, &addition));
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
            error = prepare_addition(registry, &stat, &additions[i]);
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
