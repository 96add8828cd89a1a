/* A message is a list of summaries in the order of their keys, so two combine in one pass. */
#include <math.h>
#include <statreg/figures.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "failure.h"
#include "reduce.h"

/* One key on the ranks that have it. No rounding is carried on, so the tree's shape is harmless. */
struct summary {
    const char *key; /* NULL past a message's last */
    enum statreg_kind kind;
    int ranks, slowest_rank;
    __uint128_t samples, total, max_total;
    uint64_t min_samples, max_samples, min_work, max_work, max_warmups;
    int64_t min, max; /* these two and the next mean nothing without samples */
    double max_mean;
    struct statreg_unknown unknown;
};

struct statreg_mpi_report {
    int ranks;
    struct srg_message keys; /* what the spreads point into */
    struct statreg_mpi_spread *spreads;
    size_t count;
};

static void carry_summary(struct srg_message *message, struct summary *summary)
{
    srg_carry_text(message, &summary->key);
    srg_carry(message, summary->kind);
    srg_carry(message, summary->ranks);
    srg_carry(message, summary->slowest_rank);
    srg_carry(message, summary->samples);
    srg_carry(message, summary->total);
    srg_carry(message, summary->max_total);
    srg_carry(message, summary->min_samples);
    srg_carry(message, summary->max_samples);
    srg_carry(message, summary->min_work);
    srg_carry(message, summary->max_work);
    srg_carry(message, summary->max_warmups);
    srg_carry(message, summary->min);
    srg_carry(message, summary->max);
    srg_carry(message, summary->max_mean);
    srg_carry(message, summary->unknown);
}

static struct summary next_summary(struct srg_message *message)
{
    struct summary summary = {0};
    if (srg_message_has_more(message))
        carry_summary(message, &summary);
    return summary;
}

static struct summary summarise(const struct statreg_stat *stat, int rank)
{
    __uint128_t total = (__uint128_t)stat->sum.high << 64 | stat->sum.low;
    return (struct summary){
        .key = stat->key,
        .kind = stat->kind,
        .ranks = 1,
        .slowest_rank = rank,
        .samples = stat->count,
        .total = total,
        .max_total = total,
        .min_samples = stat->count,
        .max_samples = stat->count,
        .min_work = stat->work,
        .max_work = stat->work,
        .max_warmups = stat->warmups,
        .min = stat->min,
        .max = stat->max,
        .unknown = stat->unknown,
        .max_mean = stat->count ? statreg_stat_mean(stat) : 0,
    };
}

static int start_spreads(const statreg_snapshot *local, int rank, struct srg_message *own)
{
    size_t count = statreg_snapshot_count(local);
    struct statreg_stat stat;

    for (size_t i = 0; i < count && statreg_snapshot_at(local, i, &stat) == 0; i++)
        if (statreg_kind_get_info(stat.kind)->is_profile) {
            struct summary summary = summarise(&stat, rank);
            carry_summary(own, &summary);
        }
    return own->error;
}

/* A timer with an open scope has a total before it has a sample. */
static bool measured(const struct summary *summary)
{
    return summary->samples > 0 || summary->total > 0;
}

/* An extreme is known if a rank knows its own, and no other's bound lies beyond it. */
static void absorb_extremes(struct summary *lower, const struct summary *higher)
{
    if (!lower->samples || higher->min < lower->min + (__int128_t)lower->unknown.min) {
        lower->min = higher->min;
        lower->unknown.min = higher->unknown.min;
    }
    if (!lower->samples || higher->max > lower->max - (__int128_t)lower->unknown.max) {
        lower->max = higher->max;
        lower->unknown.max = higher->unknown.max;
    }
}

static void absorb(struct summary *lower, const struct summary *higher)
{
    if (higher->max_total > lower->max_total || !measured(lower)) {
        lower->max_total = higher->max_total;
        lower->slowest_rank = higher->slowest_rank;
    }
    if (higher->samples > 0)
        absorb_extremes(lower, higher);
    lower->max_mean = MAX(lower->max_mean, higher->max_mean);
    lower->ranks += higher->ranks;
    lower->samples += higher->samples;
    lower->total += higher->total;
    lower->min_samples = MIN(lower->min_samples, higher->min_samples);
    lower->max_samples = MAX(lower->max_samples, higher->max_samples);
    lower->min_work = MIN(lower->min_work, higher->min_work);
    lower->max_work = MAX(lower->max_work, higher->max_work);
    lower->max_warmups = MAX(lower->max_warmups, higher->max_warmups);
}

static int combine_spreads(struct srg_message *lower, struct srg_message *higher,
                           struct srg_message *both)
{
    struct summary low = next_summary(lower), high = next_summary(higher);

    while (low.key || high.key) {
        int order = srg_compare_keys(low.key, high.key);
        if (order == 0 && low.kind != high.kind)
            return srg_blame_key(statreg_fail(-EPROTOTYPE, "the key is both a region and a timer"),
                                 low.key);
        if (order == 0)
            absorb(&low, &high);
        carry_summary(both, order <= 0 ? &low : &high);
        if (order <= 0)
            low = next_summary(lower);
        if (order >= 0)
            high = next_summary(higher);
    }
    return 0;
}

static struct statreg_mpi_spread spread_of(const struct summary *summary, int ranks)
{
    bool everywhere = summary->ranks == ranks, sampled = summary->samples > 0;
    double total = (double)summary->total, max_total = (double)summary->max_total;
    return (struct statreg_mpi_spread){
        .key = summary->key,
        .kind = summary->kind,
        .ranks = summary->ranks,
        .slowest_rank = measured(summary) ? summary->slowest_rank : -1,
        .min_samples = everywhere ? summary->min_samples : 0,
        .max_samples = summary->max_samples,
        .min_work = everywhere ? summary->min_work : 0,
        .max_work = summary->max_work,
        .max_warmups = summary->max_warmups,
        .min = sampled && !summary->unknown.min ? (double)summary->min : NAN,
        .mean = sampled ? total / (double)summary->samples : NAN,
        .max = sampled && !summary->unknown.max ? (double)summary->max : NAN,
        .max_mean = sampled ? summary->max_mean : NAN,
        .max_total = measured(summary) ? max_total : NAN,
        .imbalance = total > 0 ? (double)(summary->max_total * (unsigned)ranks) / total : NAN,
    };
}

static int finish_spreads(struct srg_message *all, int ranks, void *result)
{
    statreg_mpi_report *report = result;

    report->ranks = ranks;
    report->keys = *all;
    *all = (struct srg_message){0};
    while (next_summary(&report->keys).key)
        report->count++;
    if (!(report->spreads = calloc(report->count + 1, sizeof *report->spreads)))
        return srg_mpi_no_memory();
    srg_message_rewind(&report->keys);
    for (size_t i = 0; i < report->count; i++) {
        struct summary summary = next_summary(&report->keys);
        report->spreads[i] = spread_of(&summary, MAX(ranks, 1));
    }
    return report->keys.error;
}

int statreg_mpi_report_new(MPI_Comm comm, const statreg_snapshot *local,
                           statreg_mpi_report **report)
{
    static const struct srg_reduction reduction = {SRG_LAYOUT_SPREADS, start_spreads,
                                                   combine_spreads, finish_spreads};
    if (!report)
        return srg_reduce(comm, &reduction, local, NULL,
                          statreg_fail(-EFAULT, "the place for the report is NULL"));

    *report = calloc(1, sizeof **report);
    int error = srg_reduce(comm, &reduction, local, *report, *report ? 0 : srg_mpi_no_memory());
    if (error) {
        statreg_mpi_report_free(*report);
        *report = NULL;
    }
    return error;
}

void statreg_mpi_report_free(statreg_mpi_report *report)
{
    if (!report)
        return;
    srg_message_clear(&report->keys);
    free(report->spreads);
    free(report);
}

int statreg_mpi_report_ranks(const statreg_mpi_report *report)
{
    return report ? report->ranks : 0;
}

int statreg_mpi_report_at(const statreg_mpi_report *report, size_t index,
                          struct statreg_mpi_spread *spread)
{
    if (!report || !spread)
        return statreg_fail(-EFAULT, "the report or the result is NULL");
    if (index >= report->count)
        return statreg_fail(-ENOENT, "the report has no such region or timer");
    *spread = report->spreads[index];
    return 0;
}

static int compare_key(const void *key, const void *spread)
{
    return strcmp(key, ((const struct statreg_mpi_spread *)spread)->key);
}

int statreg_mpi_report_find(const statreg_mpi_report *report, const char *key,
                            struct statreg_mpi_spread *spread)
{
    if (!report || !key)
        return statreg_fail(-EFAULT, "the report or the key is NULL");
    const struct statreg_mpi_spread *found =
        report->count ? bsearch(key, report->spreads, report->count, sizeof *found, compare_key)
                      : NULL;
    return statreg_mpi_report_at(report, found ? (size_t)(found - report->spreads) : report->count,
                                 spread);
}
