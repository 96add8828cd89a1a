/* A message is a snapshot's info and then its stats in key order, so two combine in one pass. */
#include <statreg/combine.h>
#include <stdlib.h>
#include <sys/param.h>

#include "failure.h"
#include "reduce.h"

enum {
    MAX_BINS = 8192 /* automatic buckets, of both signs, are the most */
};

/* What a reduction knows of a key, beside its stat. */
struct history {
    bool unit_is_borrowed; /* from a higher rank, only so that yet another unit is refused */
    int64_t work_caps;     /* merges in which a region's work saturated */
};

/* A stat with room for all that it points at, but for its strings. */
struct parcel {
    struct statreg_stat stat; /* whose key is NULL past a message's last */
    struct history history;
    struct statreg_options options;
    struct statreg_label labels[STATREG_MAX_LABELS];
    const char *details[STATREG_MAX_BUCKETS];
    int64_t bounds[STATREG_MAX_BUCKETS];
    uint64_t bins[MAX_BINS];
};

static void carry_info(struct srg_message *message, struct statreg_snapshot_info *info)
{
    srg_carry(message, info->time_ns);
    srg_carry(message, info->interval_ns);
    srg_carry(message, info->reset);
}

/* All but the contents of arrays. */
static void carry_head(struct srg_message *message, struct statreg_stat *stat,
                       struct statreg_options *options, struct history *history)
{
    srg_carry(message, history->unit_is_borrowed);
    srg_carry(message, history->work_caps);
    srg_carry_text(message, &stat->key);
    srg_carry(message, stat->kind);
    srg_carry(message, stat->value);
    srg_carry(message, stat->real);
    srg_carry(message, stat->real_min);
    srg_carry(message, stat->real_max);
    srg_carry(message, stat->count);
    srg_carry(message, stat->sum);
    srg_carry(message, stat->min);
    srg_carry(message, stat->max);
    srg_carry(message, stat->squares);
    srg_carry(message, stat->offset);
    srg_carry(message, stat->unknown);
    srg_carry(message, stat->parallel);
    srg_carry(message, stat->warmups);
    srg_carry(message, stat->work);
    srg_carry(message, stat->first_bin);
    srg_carry_count(message, &stat->bin_count, MAX_BINS);

    srg_carry_text(message, &options->help);
    srg_carry_text(message, &options->unit);
    srg_carry_text(message, &options->group);
    srg_carry_text(message, &options->field);
    srg_carry_text(message, &options->ratio);
    srg_carry(message, options->range);
    srg_carry(message, options->decimals);
    srg_carry_count(message, &options->label_count, STATREG_MAX_LABELS);
    srg_carry_count(message, &options->detail_count, STATREG_MAX_BUCKETS);
    srg_carry_count(message, &options->bound_count, STATREG_MAX_BUCKETS);
    if (options->label_count > 0)
        srg_carry_text(message, &stat->name);
    else
        stat->name = stat->key;
}

/* The arrays are const in the public types. They change only when read, and are then a parcel's. */
static void carry_arrays(struct srg_message *message, const struct statreg_stat *stat)
{
    const struct statreg_options *options = stat->options;
    struct statreg_label *labels = (struct statreg_label *)options->labels;

    for (size_t i = 0; i < options->label_count; i++) {
        srg_carry_text(message, &labels[i].name);
        srg_carry_text(message, &labels[i].value);
    }
    for (size_t i = 0; i < options->detail_count; i++)
        srg_carry_text(message, (const char **)&options->details[i]);
    srg_carry_bytes(message, (void *)options->bounds, options->bound_count * sizeof(int64_t));
    srg_carry_bytes(message, (void *)stat->bins, stat->bin_count * sizeof(uint64_t));
}

static void pack(struct srg_message *message, struct statreg_stat stat, struct history history)
{
    struct statreg_options options = *stat.options;

    carry_head(message, &stat, &options, &history);
    carry_arrays(message, &stat);
}

static void unpack(struct srg_message *message, struct parcel *parcel)
{
    parcel->stat = (struct statreg_stat){.options = &parcel->options, .bins = parcel->bins};
    parcel->options = (struct statreg_options){
        .labels = parcel->labels, .details = parcel->details, .bounds = parcel->bounds};
    if (srg_message_has_more(message)) {
        carry_head(message, &parcel->stat, &parcel->options, &parcel->history);
        carry_arrays(message, &parcel->stat);
    }
    if (message->error)
        parcel->stat.key = NULL;
}

static int start_snapshot(const statreg_snapshot *local, int rank, struct srg_message *own)
{
    struct statreg_snapshot_info info = *statreg_snapshot_get_info(local);
    size_t count = statreg_snapshot_count(local);
    struct statreg_stat stat;

    (void)rank;
    carry_info(own, &info);
    for (size_t i = 0; i < count && statreg_snapshot_at(local, i, &stat) == 0; i++)
        pack(own, stat, (struct history){0});
    return own->error;
}

/* A rank may lack the unit that another gives a key, or the range that a lower one gives it. */
static int pack_merged(struct srg_message *both, struct parcel *low, struct parcel *high,
                       statreg_builder *builder)
{
    struct history history = {
        .unit_is_borrowed = low->history.unit_is_borrowed || !low->options.unit,
        .work_caps = low->history.work_caps + high->history.work_caps +
                     (low->stat.work > UINT64_MAX - high->stat.work),
    };
    struct statreg_stat merged;

    if (low->stat.kind == high->stat.kind) {
        low->options.unit = low->options.unit ? low->options.unit : high->options.unit;
        high->options.unit = high->options.unit ? high->options.unit : low->options.unit;
        high->options.range |= low->options.range;
    }
    int error = statreg_builder_add(builder, &low->stat);
    if (!error && !(error = statreg_builder_merge(builder, &high->stat)) &&
        !(error = statreg_builder_find(builder, low->stat.key, &merged)))
        pack(both, merged, history);
    return error;
}

static int combine_stats(struct srg_message *lower, struct srg_message *higher,
                         struct srg_message *both, struct parcel parcels[2],
                         statreg_builder *builder)
{
    struct parcel *low = &parcels[0], *high = &parcels[1];
    int error = 0;

    unpack(lower, low);
    unpack(higher, high);
    while (!error && (low->stat.key || high->stat.key)) {
        int order = srg_compare_keys(low->stat.key, high->stat.key);
        const struct parcel *first = order < 0 ? low : high;
        if (order == 0)
            error = pack_merged(both, low, high, builder);
        else
            pack(both, first->stat, first->history);
        if (order <= 0)
            unpack(lower, low);
        if (order >= 0)
            unpack(higher, high);
    }
    return error;
}

static int combine_snapshots(struct srg_message *lower, struct srg_message *higher,
                             struct srg_message *both)
{
    struct statreg_snapshot_info info = {0}, more = {0};

    carry_info(lower, &info);
    carry_info(higher, &more);
    info.time_ns = MAX(info.time_ns, more.time_ns);
    info.interval_ns = MAX(info.interval_ns, more.interval_ns);
    info.reset &= more.reset;
    carry_info(both, &info);

    struct parcel *parcels = calloc(2, sizeof *parcels);
    statreg_builder *builder = statreg_builder_new();
    int error = parcels && builder ? combine_stats(lower, higher, both, parcels, builder)
                                   : srg_mpi_no_memory();
    statreg_builder_free(builder);
    free(parcels);
    return error;
}

static int add_stats(statreg_builder *builder, struct srg_message *all, struct parcel *parcel)
{
    struct statreg_stat caps = {.name = "statreg/dropped/work", .kind = STATREG_COUNTER};

    for (unpack(all, parcel); parcel->stat.key; unpack(all, parcel)) {
        if (parcel->history.unit_is_borrowed)
            parcel->options.unit = NULL;
        caps.value += parcel->history.work_caps;
        int error = statreg_builder_add(builder, &parcel->stat);
        if (error)
            return error;
    }
    return caps.value && !all->error ? statreg_builder_merge(builder, &caps) : all->error;
}

static int finish_snapshot(struct srg_message *all, int ranks, void *merged)
{
    struct statreg_snapshot_info info = {.ranks = (uint32_t)ranks};
    struct parcel *parcel = calloc(1, sizeof *parcel);
    statreg_builder *builder = statreg_builder_new();

    carry_info(all, &info);
    statreg_snapshot_set_info(merged, &info);
    int error = parcel && builder ? add_stats(builder, all, parcel) : srg_mpi_no_memory();
    if (!error)
        error = statreg_builder_finish(builder, merged);
    statreg_builder_free(builder);
    free(parcel);
    return error;
}

int statreg_mpi_aggregate(MPI_Comm comm, const statreg_snapshot *local, statreg_snapshot *out)
{
    static const struct srg_reduction reduction = {SRG_LAYOUT_SNAPSHOT, start_snapshot,
                                                   combine_snapshots, finish_snapshot};
    statreg_snapshot *merged = statreg_snapshot_new();
    int error = !out ? statreg_fail(-EFAULT, "the snapshot to fill is NULL") : merged ? 0 : -ENOMEM;

    if (!(error = srg_reduce(comm, &reduction, local, merged, error)))
        statreg_snapshot_swap(out, merged);
    statreg_snapshot_free(merged);
    return error;
}
