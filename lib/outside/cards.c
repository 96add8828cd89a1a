#include "outside/cards.h"

#include <ck_pr.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/error.h"
#include "lane/track.h"
#include "live/card.h"
#include "os/clock.h"
#include "outside/runs.h"
#include "snapshot/check.h"
#include "snapshot/kinds.h"

enum {
    FUSSY_ATTEMPTS = 8,
    ATTEMPTS_BETWEEN_CLOCKS = 64,
    PATIENCE_NS = 1000000000,
    FIXED_TEXTS = 5,
    LONGEST_DESCRIPTION = 9 << 20, /* with as many details as there can be, each of any length */
};

/* Splits a private copy of a description into options. `texts` has room for them all. */
static int spell_description(const struct srg_description *description, const char **texts,
                             struct srg_spelling *spelling)
{
    const char *end = (const char *)description + description->size;
    const int64_t *bounds = (const int64_t *)(description + 1);
    size_t labels = description->label_count, details = FIXED_TEXTS + 2 * labels;
    if (!statreg_kind_name(description->kind))
        return -ENOTSUP;
    if (labels > STATREG_MAX_LABELS ||
        description->bound_count > (description->size - sizeof *description) / sizeof *bounds)
        return -EBADMSG;
    const char *at = (const char *)&bounds[description->bound_count];
    for (size_t i = 0; i < details + description->detail_count; i++) {
        texts[i] = i > 0 && i < FIXED_TEXTS && at < end && !*at ? NULL : at;
        if (!(at = memchr(at, '\0', (size_t)(end - at))))
            return -EBADMSG;
        at++;
    }
    if (at < end && end[-1])
        return -EBADMSG;
    struct statreg_label label_array[STATREG_MAX_LABELS];
    for (size_t i = 0; i < labels; i++)
        label_array[i] =
            (struct statreg_label){texts[FIXED_TEXTS + 2 * i], texts[FIXED_TEXTS + 2 * i + 1]};
    const struct statreg_options options = {
        .help = texts[1],
        .unit = texts[2],
        .group = texts[3],
        .field = texts[4],
        .ratio = at < end ? at : NULL,
        .labels = labels ? label_array : NULL,
        .label_count = labels,
        .details = description->detail_count ? &texts[details] : NULL,
        .detail_count = description->detail_count,
        .bounds = description->bound_count ? bounds : NULL,
        .bound_count = description->bound_count,
        .range = description->range,
        .decimals = description->decimals,
    };
    int error = srg_spell(spelling, description->kind, texts[0], &options);
    return error && error != -ENOMEM ? -EBADMSG : error;
}

static int read_key(statreg_live *live, const struct srg_description *address,
                    struct srg_recent_options *recent, struct srg_key **key, size_t *size_read)
{
    const struct srg_description *found = srg_source_at(live, address, sizeof *found);
    size_t size = *size_read = found ? SRG_LOAD(found->size) : 0;
    if (size < sizeof *found || size > LONGEST_DESCRIPTION || !srg_source_at(live, address, size))
        return -EBADMSG;
    struct srg_description *copy = malloc(size);
    if (!copy)
        return -ENOMEM;
    memcpy(copy, found, size);
    copy->size = (uint32_t)size;
    const char **texts =
        malloc((FIXED_TEXTS + 2UL * copy->label_count + copy->detail_count) * sizeof *texts);
    struct srg_spelling spelling;
    int error = texts ? spell_description(copy, texts, &spelling) : -ENOMEM;
    if (!error) {
        error = (*key = srg_key_new(&spelling, recent)) ? 0 : -ENOMEM;
        srg_spelling_free(&spelling);
    }
    free(texts);
    free(copy);
    return error;
}

/* The writer's address of the figures that count now. */
static const struct srg_card_figures *current(statreg_live *live, const struct srg_card *card)
{
    const struct srg_card_figures *address = SRG_LOAD(card->proposed);
    const struct srg_card_figures *proposed = srg_source_at(live, address, sizeof *proposed);
    const uint64_t *guard = proposed ? SRG_FOLLOW(live, proposed->guard) : NULL;
    bool accepted =
        guard && (SRG_LOAD(*guard) & ~(uint64_t)SRG_GUARD_FLAGS) != SRG_LOAD(proposed->guard_value);
    return accepted ? address : SRG_LOAD(card->figures);
}

static bool read_figures(statreg_live *live, const struct srg_card_figures *address,
                         struct srg_card_reading *reading, bool fussy)
{
    const struct srg_card_figures *found = srg_source_at(live, address, sizeof *found);
    if (!(reading->present = found))
        return true;
    struct srg_card_figures *where = memcpy(reading->where, found, sizeof *found);
    struct srg_tally *tally = &reading->record.tally;
    if (where->shape > SRG_TIMER || where->first_bin > SRG_MAX_BINS ||
        where->bin_count > SRG_MAX_BINS - where->first_bin ||
        !srg_source_at(live, address, sizeof *found + where->bin_count * sizeof *found->bins)) {
        live->damaged = true;
        return true;
    }
    *tally = srg_card_tally(where);
    tally->first_bin = tally->bin_count = 0;
    if (where->bin_count || where->shape == SRG_BINNED_CELL || where->shape == SRG_PARTS) {
        tally->bins = memset(live->scratch->key_bins, 0, sizeof live->scratch->key_bins);
        tally->bin_count = SRG_MAX_BINS;
        memcpy(&tally->bins[where->first_bin], found->bins, where->bin_count * sizeof *found->bins);
    }
    return srg_add_runs(live, where, tally, fussy);
}

/* -EAGAIN if the card changed meanwhile. Only then may its pointers lead nowhere. */
static int try_card(statreg_live *live, const struct srg_card *card,
                    struct srg_recent_options *recent, struct srg_card_reading *reading, bool fussy)
{
    uint64_t sequence = SRG_LOAD(card->sequence);
    const struct srg_card_figures *address = current(live, card);
    /* Figures may be net of what any lane held when they were made. */
    srg_source_refresh_lanes(live);
    bool whole = read_figures(live, address, reading, fussy);
    size_t size = 0;
    reading->called_ns = SRG_LOAD(card->called_ns);
    reading->record.word = SRG_LOAD(card->words.value);
    reading->key = NULL;
    int error = whole && reading->present && recent
                    ? read_key(live, reading->where->description, recent, &reading->key, &size)
                    : 0;
    ck_pr_fence_load();
    if (!whole || current(live, card) != address || SRG_LOAD(card->sequence) != sequence)
        error = -EAGAIN;
    else if (live->damaged || (live->described += size) > 2 * live->size)
        error = -EBADMSG; /* only cards that share a description can have that much */
    live->damaged = false;
    if (error && reading->key)
        srg_key_drop(reading->key);
    return error;
}

int srg_read_card(statreg_live *live, const struct srg_card *card,
                  struct srg_recent_options *recent, struct srg_card_reading *reading)
{
    uint64_t deadline = 0;
    int error;
    for (unsigned attempt = 1;
         (error = try_card(live, card, recent, reading, attempt <= FUSSY_ATTEMPTS)) == -EAGAIN;
         attempt++) {
        if (attempt % ATTEMPTS_BETWEEN_CLOCKS)
            continue;
        uint64_t now = srg_clock_by_terms(0, 0, 0);
        if (deadline && now > deadline)
            return SRG_FAIL_WITH(-EAGAIN, "%.160s: a stat kept changing for a second", live->path);
        deadline = deadline ? deadline : now + PATIENCE_NS;
        sched_yield();
    }
    return error == -ENOMEM ? srg_no_memory()
           : error == -ENOTSUP
               ? SRG_FAIL_WITH(error, "%.160s: a stat is of a newer kind", live->path)
           : error ? srg_source_damaged(live)
                   : 0;
}

/* The bins may settle an extreme that was moving, and they always bound it. */
static void fit_extremes(struct srg_tally *tally, const struct statreg_stat *stat, bool incomplete)
{
    size_t first = tally->first_bin, last = first + tally->bin_count - 1;
    int64_t floor = srg_bucket_floor(stat, first), bound = statreg_stat_bucket_bound(stat, last);
    tally->unknown.min |= incomplete && tally->min < floor;
    tally->unknown.max |= incomplete && tally->max > bound;
    if (tally->unknown.min) {
        tally->min = MAX(tally->min, floor);
        tally->unknown.min = tally->min != statreg_stat_bucket_bound(stat, first);
    }
    if (tally->unknown.max) {
        tally->max = MIN(tally->max, bound);
        tally->unknown.max = tally->max != srg_bucket_floor(stat, last);
    }
}

int srg_describe_reading(statreg_live *live, struct srg_card_reading *reading,
                         const struct srg_key *key, struct statreg_stat *stat)
{
    struct srg_record *record = &reading->record;
    const struct statreg_options *options = srg_key_options(key);
    bool has_buckets = srg_kind_has(key->kind, STATREG_FIGURE_BUCKETS);
    record->kept = srg_key_kept(key);
    srg_name_stat(stat, key, record->kept);
    if (key->kind == STATREG_COUNTER) {
        stat->value = (int64_t)record->tally.sum;
        return 0;
    }
    if (!has_buckets)
        record->tally.bin_count = (uint16_t)MIN(record->tally.bin_count, options->detail_count);
    srg_tally_trim(&record->tally);
    if (has_buckets && record->tally.bin_count)
        fit_extremes(&record->tally, stat, SRG_LOAD(live->header->incomplete));
    srg_record_describe(record, key, stat);
    const char *fault = srg_contradiction_in(stat);
    return fault ? SRG_FAIL_WITH(-EBADMSG, "%.80s: the live file is damaged: in '%.60s', %s",
                                 live->path, key->text, fault)
                 : 0;
}
