#include "stat.h"

#include <inttypes.h>
#include <statreg/figures.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "member.h"

static bool has_at_most(struct srg_object object, const struct srg_value *items, size_t limit)
{
    if (items && items->count > limit && !object.fault->error)
        srg_refuse(object.fault, "there are more than %zu %s", limit, items->name);
    return items && !object.fault->error;
}

static void read_labels(struct srg_stats *reading, struct srg_object object)
{
    const struct srg_value *labels = srg_get_optional(object, "labels", SRG_OBJECT);

    if (!has_at_most(object, labels, STATREG_MAX_LABELS))
        return;
    reading->options.labels = reading->labels;
    for (const struct srg_value *label = NULL; (label = srg_next_item(labels, label));) {
        const char *name = srg_name_of(label, object.fault);
        const char *text = srg_text_of(label, name, object.fault);
        if (text && *text)
            reading->labels[reading->options.label_count++] = (struct statreg_label){name, text};
    }
    if (object.fault->error)
        srg_fault_within(object.fault, "labels");
}

static void read_bounds(struct srg_stats *reading, struct srg_object object)
{
    const struct srg_value *plains = srg_get_optional(object, "bounds", SRG_ARRAY), *plain = NULL;
    const struct srg_value *exacts = srg_get_optional(object, "bounds_exact", SRG_ARRAY),
                           *exact = NULL;
    const struct srg_value *bounds = exacts ? exacts : plains;

    if (plains && plains->count != bounds->count)
        srg_refuse(object.fault, "\"bounds\" disagrees with its _exact sibling");
    if (!has_at_most(object, bounds, STATREG_MAX_BUCKETS - 1))
        return;
    for (size_t i = 0; i < bounds->count; i++) {
        plain = plains ? srg_next_item(plains, plain) : NULL;
        exact = exacts ? srg_next_item(exacts, exact) : NULL;
        reading->bounds[i] = srg_int_of(plain, exact, "bounds", object);
    }
    reading->options.bounds = reading->bounds;
    reading->options.bound_count = bounds->count;
}

/* The file has to say: a default would make its meaning depend on the reader. */
static void read_decimals(struct srg_stats *reading, struct srg_object object)
{
    uint64_t decimals = srg_get_uint(object, "decimals");

    if (decimals >= 1 && decimals <= STATREG_MAX_DECIMALS)
        reading->options.decimals = decimals;
    else if (!object.fault->error)
        srg_refuse(object.fault, "\"decimals\" is not from 1 to %d", STATREG_MAX_DECIMALS);
}

static void read_options(struct srg_stats *reading, struct srg_object object)
{
    const char *name = srg_get_optional_text(object, "name");

    reading->stat.name = name ? name : reading->stat.key;
    reading->options.help = srg_get_optional_text(object, "help");
    reading->options.unit = srg_get_optional_text(object, "unit");
    reading->options.group = srg_get_optional_text(object, "group");
    reading->options.field = srg_get_optional_text(object, "field");
    reading->options.ratio = srg_get_optional_text(object, "ratio");
    reading->options.range = srg_get_flag(object, "range");
    read_labels(reading, object);
    if (statreg_kind_get_info(reading->stat.kind)->has_decimals)
        read_decimals(reading, object);
    read_bounds(reading, srg_in_steps(object, statreg_stat_decimals(&reading->stat)));
}

static void read_level(const struct statreg_stat *stat, struct srg_object object, const char *name,
                       int64_t *integer, double *real)
{
    if (statreg_kind_get_info(stat->kind)->is_real)
        *real = srg_get_real(object, name);
    else
        *integer = srg_get_int(object, name);
}

/* Gives whether the extreme is unknown, and only its bound was read. */
static bool read_extreme(const struct statreg_stat *stat, struct srg_object object,
                         const char *name, const char *bound, int64_t *integer, double *real)
{
    bool known = srg_has(object, name), has_bound = !known && srg_has(object, bound);

    if (stat->count > 0)
        read_level(stat, object, has_bound ? bound : name, integer, real);
    else if (known)
        srg_refuse(object.fault, "\"count\" is 0, but there is a \"%s\"", name);
    return stat->count > 0 && has_bound;
}

static void read_details(struct srg_stats *reading, struct srg_object object)
{
    const struct srg_value *details = srg_get_array(object, "details"), *item = NULL;

    if (!has_at_most(object, details, STATREG_MAX_BUCKETS))
        return;
    for (size_t i = 0; !object.fault->error && (item = srg_next_item(details, item)); i++) {
        struct srg_object detail = srg_object_of(item, object.fault);
        reading->details[i] = srg_get_text(detail, "name");
        reading->bins[i] = (uint64_t)srg_get_int(detail, "value");
        if (object.fault->error)
            srg_fault_within(object.fault, "details[%zu]", i);
    }
    reading->options.details = reading->details;
    reading->options.detail_count = reading->stat.bin_count = details->count;
    reading->stat.bins = reading->bins;
}

/* Widens the stat's bins, which lie at their own indexes in `reading->bins`, to hold `index`. */
static void cover_bin(struct srg_stats *reading, size_t index)
{
    struct statreg_stat *stat = &reading->stat;
    size_t old_first = stat->bin_count ? stat->first_bin : index;
    size_t old_end = old_first + stat->bin_count;
    size_t first = MIN(old_first, index), end = MAX(old_end, index + 1);

    memset(&reading->bins[first], 0, (old_first - first) * sizeof *reading->bins);
    memset(&reading->bins[old_end], 0, (end - old_end) * sizeof *reading->bins);
    stat->bins = &reading->bins[first];
    stat->first_bin = first;
    stat->bin_count = end - first;
}

/* Gives the bucket's count. */
static uint64_t read_bucket(struct srg_stats *reading, struct srg_object bucket)
{
    uint64_t index = srg_get_uint(bucket, "index"), count = srg_get_uint(bucket, "count");
    size_t bounds = reading->options.bound_count;
    int64_t bound = statreg_stat_bucket_bound(&reading->stat, index);
    int64_t given =
        srg_get_int_or(srg_in_steps(bucket, statreg_stat_decimals(&reading->stat)), "le", bound);

    if (bucket.fault->error)
        return 0;
    if (index >= (bounds ? bounds + 1 : SRG_MOST_ITEMS)) {
        srg_refuse(bucket.fault, "the histogram has no bucket %" PRIu64, index);
    } else if (given != bound && reading->options.decimals) {
        srg_refuse(bucket.fault, "\"le\" is not where bucket %" PRIu64 " ends", index);
    } else if (given != bound) {
        srg_refuse(bucket.fault, "\"le\" is %" PRId64 ", but bucket %" PRIu64 " ends at %" PRId64,
                   given, index, bound);
    } else if (statreg_stat_bin(&reading->stat, index) != 0) {
        srg_refuse(bucket.fault, "bucket %" PRIu64 " appears twice", index);
    } else if (count > 0) {
        cover_bin(reading, index);
        reading->bins[index] = count;
    }
    return count;
}

static void read_buckets(struct srg_stats *reading, struct srg_object object)
{
    const struct srg_value *buckets = srg_get_array(object, "buckets"), *item = NULL;
    __uint128_t total = 0;

    if (!has_at_most(object, buckets, SRG_MOST_ITEMS))
        return;
    for (size_t i = 0; !object.fault->error && (item = srg_next_item(buckets, item)); i++) {
        total += read_bucket(reading, srg_object_of(item, object.fault));
        if (object.fault->error)
            srg_fault_within(object.fault, "buckets[%zu]", i);
    }
    if (!object.fault->error && total != reading->stat.count)
        srg_refuse(object.fault, "the buckets do not add up to \"count\", which is %" PRIu64,
                   reading->stat.count);
}

static void copy_id(char *to, size_t size, const char *id, struct srg_fault *fault)
{
    if ((size_t)snprintf(to, size, "%s", id ? id : "") >= size)
        srg_refuse(fault, "an id is longer than %zu characters", size - 1);
}

static void read_exemplars(struct srg_stats *reading, struct srg_object object)
{
    const struct srg_value *exemplars = srg_get_optional(object, "exemplars", SRG_ARRAY);
    const struct srg_value *item = NULL;

    if (!has_at_most(object, exemplars, STATREG_MAX_EXEMPLARS))
        return;
    for (size_t i = 0; !object.fault->error && (item = srg_next_item(exemplars, item)); i++) {
        struct srg_object from = srg_object_of(item, object.fault);
        struct statreg_exemplar *to = &reading->exemplars[i];
        copy_id(to->trace_id, sizeof to->trace_id, srg_get_text(from, "trace_id"), from.fault);
        copy_id(to->span_id, sizeof to->span_id, srg_get_optional_text(from, "span_id"),
                from.fault);
        to->value = srg_get_int(srg_in_steps(from, statreg_stat_decimals(&reading->stat)), "value");
        to->time_ns = srg_get_int_or(from, "time_ns", 0);
        if (object.fault->error)
            srg_fault_within(object.fault, "exemplars[%zu]", i);
    }
    reading->stat.exemplars = reading->exemplars;
    reading->stat.exemplar_count = exemplars->count;
}

static void read_figure(struct srg_stats *reading, struct srg_object object,
                        enum statreg_figure figure)
{
    const struct statreg_figure_info *info = statreg_figure_get_info(figure);
    struct statreg_stat *stat = &reading->stat;
    const char *name = info->name;

    if (info->has_unit)
        object = srg_in_steps(object, statreg_stat_decimals(stat));
    switch (figure) {
    case STATREG_FIGURE_VALUE:
        read_level(stat, object, name, &stat->value, &stat->real);
        break;
    case STATREG_FIGURE_COUNT:
        stat->count = srg_get_uint(object, name);
        break;
    case STATREG_FIGURE_SUM:
        stat->sum = srg_get_int128(object, name);
        break;
    case STATREG_FIGURE_MIN:
        stat->unknown.min =
            read_extreme(stat, object, name, "min_bound", &stat->min, &stat->real_min);
        break;
    case STATREG_FIGURE_MAX:
        stat->unknown.max =
            read_extreme(stat, object, name, "max_bound", &stat->max, &stat->real_max);
        break;
    case STATREG_FIGURE_SQUARES:
        srg_get_uint192(srg_in_steps(object, 2 * statreg_stat_decimals(stat)), name, stat->squares);
        break;
    case STATREG_FIGURE_OFFSET:
        stat->offset = srg_get_int(object, name);
        break;
    case STATREG_FIGURE_DETAILS:
        read_details(reading, object);
        break;
    case STATREG_FIGURE_BUCKETS:
        read_buckets(reading, object);
        read_exemplars(reading, object);
        break;
    case STATREG_FIGURE_PARALLEL:
        stat->parallel = srg_get_flag(object, name);
        break;
    case STATREG_FIGURE_WARMUPS:
        stat->warmups = srg_get_uint(object, name);
        break;
    case STATREG_FIGURE_WORK:
        stat->work = srg_get_uint(object, name);
        break;
    default:
        /* The core that is linked may be newer. */
        if (!info->is_derived)
            srg_refuse_as(object.fault, -ENOTSUP, "the figure \"%s\" is unknown to this loader",
                          name);
    }
}

static enum statreg_kind read_kind(struct srg_object object)
{
    const char *name = srg_get_text(object, "kind");
    const struct statreg_kind_info *info;

    for (enum statreg_kind kind = 0; name && (info = statreg_kind_get_info(kind)); kind++)
        if (strcmp(name, info->name) == 0)
            return kind;
    if (name)
        srg_refuse_as(object.fault, -ENOTSUP, "the kind \"%.60s\" is unknown to statreg %s", name,
                      statreg_version());
    return STATREG_COUNTER;
}

void srg_read_stat(struct srg_stats *reading, const struct srg_value *value)
{
    struct srg_store *store = &reading->store;
    struct srg_object object = srg_object_of(value, &store->fault);
    const char *key = srg_get_text(object, "key");

    reading->options = (struct statreg_options){0};
    reading->stat =
        (struct statreg_stat){.key = key, .kind = read_kind(object), .options = &reading->options};
    read_options(reading, object);
    for (uint64_t left = statreg_stat_figures(&reading->stat); left && !store->fault.error;
         left &= left - 1)
        read_figure(reading, object, (enum statreg_figure)__builtin_ctzll(left));
    if (srg_store_add(store, &reading->stat) == 0)
        return;
    if (key)
        srg_fault_within(&store->fault, "stats[%zu] \"%.120s\"", store->count, key);
    else
        srg_fault_within(&store->fault, "stats[%zu]", store->count);
}
