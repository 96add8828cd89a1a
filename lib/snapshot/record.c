#include "snapshot/record.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/real_bits.h"
#include "snapshot/kinds.h"

static int64_t bits_of(double real)
{
    int64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

/* The root's sum is the time that has passed, which it shows as one scope. */
static bool is_timer_root(const struct statreg_stat *stat)
{
    return stat->kind == STATREG_TIMER && strcmp(stat->name, SRG_TIMER_ROOT) == 0;
}

void srg_name_stat(struct statreg_stat *stat, const struct srg_key *key,
                   const struct srg_kept_options *kept)
{
    static const struct statreg_stat zeroed; /* copying this is faster than a string store */
    *stat = zeroed;
    stat->key = key->text;
    stat->name = kept && kept->name ? kept->name : key->text;
    stat->kind = key->declared_kind;
    stat->options = srg_options_in(kept);
}

/* A real gauge that was only set to NaN has an empty range, which reads as NaN. */
static void describe_extremes(const struct srg_tally *tally, struct statreg_stat *stat)
{
    stat->unknown = tally->unknown;
    if (srg_kinds[stat->kind].is_real) {
        stat->real_min = srg_real_of(srg_sortable(tally->min));
        stat->real_max = srg_real_of(srg_sortable(tally->max));
    } else {
        stat->min = tally->min;
        stat->max = tally->max;
    }
}

void srg_record_describe(const struct srg_record *record, const struct srg_key *key,
                         struct statreg_stat *stat)
{
    srg_name_stat(stat, key, record->kept);
    uint64_t figures = srg_figures_of(stat->kind, stat->options);
    struct srg_tally tally = record->tally;
    srg_tally_trim(&tally);

    if (srg_kinds[stat->kind].is_real)
        stat->real = srg_real_of(record->word);
    else if (figures & SRG_FIGURE(VALUE))
        stat->value = figures & SRG_FIGURE(DETAILS) ? (int64_t)tally.sum : record->word;
    if (figures & SRG_FIGURE(COUNT))
        stat->count = tally.count;
    if (figures & SRG_FIGURE(SUM))
        stat->sum = srg_to_int128(tally.sum);
    if (figures & SRG_FIGURE(MIN) && tally.count)
        describe_extremes(&tally, stat);
    if (figures & SRG_FIGURE(SQUARES)) {
        memcpy(stat->squares, tally.squares.words, sizeof stat->squares);
        stat->offset = record->word;
    }
    if (figures & SRG_FIGURE(WORK)) {
        const uint64_t *words = tally.squares.words;
        stat->work = words[SRG_WORK_CARRY] ? UINT64_MAX : words[SRG_WORK];
        stat->warmups = words[SRG_WARMUPS];
    }
    stat->bins = tally.bin_count ? tally.bins : NULL;
    stat->first_bin = tally.first_bin;
    stat->bin_count = tally.bin_count;
    stat->parallel = figures & SRG_FIGURE(PARALLEL) && tally.source == SRG_MANY_SOURCES;
    if (is_timer_root(stat)) {
        stat->count = 1;
        stat->min = stat->max = tally.sum > INT64_MAX ? INT64_MAX : (int64_t)tally.sum;
    }
}

static void take_extremes(const struct statreg_stat *stat, struct srg_tally *tally)
{
    tally->unknown = stat->unknown;
    if (srg_kinds[stat->kind].is_real) {
        tally->min = isnan(stat->real_min) ? INT64_MAX : srg_sortable(bits_of(stat->real_min));
        tally->max = isnan(stat->real_max) ? INT64_MIN : srg_sortable(bits_of(stat->real_max));
    } else {
        tally->min = stat->min;
        tally->max = stat->max;
    }
}

struct srg_record srg_record_of(const struct statreg_stat *stat)
{
    uint64_t figures = srg_figures_of(stat->kind, stat->options);
    struct srg_record record = {0};
    struct srg_tally *tally = &record.tally;

    if (figures & SRG_FIGURE(SUM))
        tally->sum = srg_from_int128(stat->sum);
    if (is_timer_root(stat))
        return record;
    if (figures & SRG_FIGURE(DETAILS))
        tally->sum = stat->value;
    else if (figures & SRG_FIGURE(VALUE))
        record.word = srg_kinds[stat->kind].is_real ? bits_of(stat->real) : stat->value;
    if (figures & SRG_FIGURE(COUNT))
        tally->count = stat->count;
    if (figures & SRG_FIGURE(MIN))
        take_extremes(stat, tally);
    if (figures & SRG_FIGURE(SQUARES)) {
        memcpy(tally->squares.words, stat->squares, sizeof stat->squares);
        record.word = stat->offset;
    }
    if (figures & SRG_FIGURE(WORK)) {
        tally->squares.words[SRG_WORK] = stat->work;
        tally->squares.words[SRG_WARMUPS] = stat->warmups;
    }
    if (figures & (SRG_FIGURE(DETAILS) | SRG_FIGURE(BUCKETS))) {
        tally->bins = (uint64_t *)stat->bins;
        tally->first_bin = (uint16_t)stat->first_bin;
        tally->bin_count = (uint16_t)stat->bin_count;
        srg_tally_trim(tally);
    }
    if (figures & SRG_FIGURE(PARALLEL) && (tally->count || tally->sum || stat->parallel))
        tally->source = stat->parallel ? SRG_MANY_SOURCES : srg_new_source();
    return record;
}

bool srg_record_reserve(struct srg_record *record, size_t bin_count)
{
    return srg_grow(&record->tally.bins, &record->bin_room, bin_count, sizeof(uint64_t));
}

void srg_record_set(struct srg_record *record, const struct srg_tally *tally)
{
    uint64_t *own = record->tally.bins;
    record->tally = *tally;
    record->tally.bins = own;
    if (tally->bin_count)
        memcpy(own, tally->bins, tally->bin_count * sizeof *own);
}
