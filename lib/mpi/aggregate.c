/* A message is a snapshot's info and then its stats. A temporary registry does the merging. */
#include <statreg/reader.h>
#include <statreg/registry.h>
#include <stdlib.h>
#include <sys/param.h>

#include "failure.h"
#include "reduce.h"

enum {
    MAX_BINS = 8192 /* automatic buckets, of both signs, are the most */
};

/* A stat with room for all that it points at, but for its strings. */
struct parcel {
    struct statreg_stat stat;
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
                       struct statreg_options *options)
{
    srg_carry_text(message, &stat->name);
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
    srg_carry(message, stat->parallel);
    srg_carry(message, stat->warmups);
    srg_carry(message, stat->work);
    srg_carry(message, stat->first_bin);
    srg_carry_count(message, &stat->bin_count, MAX_BINS);

    srg_carry_text(message, &options->help);
    srg_carry_text(message, &options->unit);
    srg_carry_text(message, &options->group);
    srg_carry_text(message, &options->field);
    srg_carry(message, options->range);
    srg_carry_count(message, &options->label_count, STATREG_MAX_LABELS);
    srg_carry_count(message, &options->detail_count, STATREG_MAX_BUCKETS);
    srg_carry_count(message, &options->bound_count, STATREG_MAX_BUCKETS);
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

static int pack(const statreg_snapshot *snapshot, struct srg_message *message)
{
    struct statreg_snapshot_info info = *statreg_snapshot_get_info(snapshot);
    size_t count = statreg_snapshot_count(snapshot);
    struct statreg_stat stat;

    carry_info(message, &info);
    for (size_t i = 0; i < count && statreg_snapshot_at(snapshot, i, &stat) == 0; i++) {
        struct statreg_options options = *stat.options;
        carry_head(message, &stat, &options);
        carry_arrays(message, &stat);
    }
    return message->error;
}

static int add_next_stat(statreg_registry *registry, struct srg_message *message,
                         struct parcel *parcel)
{
    struct statreg_stat *stat = &parcel->stat;

    carry_head(message, stat, &parcel->options);
    carry_arrays(message, stat);
    if (message->error)
        return message->error;
    int error = statreg_update_stat(registry, stat);
    return error && error != -ENOMEM && stat->name ? srg_blame_key(error, stat->name) : error;
}

static int add_stats(statreg_registry *registry, struct srg_message *message)
{
    struct parcel *parcel = calloc(1, sizeof *parcel);
    if (!parcel)
        return srg_mpi_no_memory();
    parcel->stat.options = &parcel->options;
    parcel->stat.bins = parcel->bins;
    parcel->options.labels = parcel->labels;
    parcel->options.details = parcel->details;
    parcel->options.bounds = parcel->bounds;

    int error = message->error;
    while (!error && srg_message_has_more(message))
        error = add_next_stat(registry, message, parcel);
    free(parcel);
    return error;
}

static int merge(struct srg_message *const *messages, size_t count, int ranks,
                 statreg_snapshot *merged)
{
    struct statreg_snapshot_info all = {
        .time_ns = INT64_MIN, .reset = true, .ranks = (uint32_t)ranks};
    statreg_registry *registry = statreg_registry_new();
    int error = registry ? statreg_set_key_limit(registry, SIZE_MAX) : -ENOMEM;

    for (size_t i = 0; i < count && !error; i++) {
        struct statreg_snapshot_info info = {0};
        carry_info(messages[i], &info);
        all.time_ns = MAX(all.time_ns, info.time_ns);
        all.interval_ns = MAX(all.interval_ns, info.interval_ns);
        all.reset &= info.reset;
        error = add_stats(registry, messages[i]);
    }
    if (!error && !(error = statreg_publish(registry, merged, 0)))
        statreg_snapshot_set_info(merged, &all);
    statreg_registry_free(registry);
    return error;
}

static int start(const statreg_snapshot *local, int rank, struct srg_message *own)
{
    (void)rank;
    return pack(local, own);
}

static int combine(struct srg_message *lower, struct srg_message *higher, struct srg_message *both)
{
    statreg_snapshot *merged = statreg_snapshot_new();
    int error = merged ? merge((struct srg_message *[]){lower, higher}, 2, 0, merged) : -ENOMEM;
    if (!error)
        error = pack(merged, both);
    statreg_snapshot_free(merged);
    return error;
}

static int finish(struct srg_message *all, int ranks, void *merged)
{
    return merge(&all, 1, ranks, merged);
}

int statreg_mpi_aggregate(MPI_Comm comm, const statreg_snapshot *local, statreg_snapshot *out)
{
    static const struct srg_reduction reduction = {SRG_LAYOUT_SNAPSHOT, start, combine, finish};
    statreg_snapshot *merged = statreg_snapshot_new();
    int error = !out ? statreg_fail(-EFAULT, "the snapshot to fill is NULL") : merged ? 0 : -ENOMEM;

    if (!(error = srg_reduce(comm, &reduction, local, merged, error)))
        statreg_snapshot_swap(out, merged);
    statreg_snapshot_free(merged);
    return error;
}
