#include "stat.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "member.h"

enum {
    MOST_BINS = 4096 /* more than automatic buckets, bounds or details can need */
};

/* One stat, and room for its arrays. Its strings belong to the JSON value. */
struct reading {
    struct srg_cursor *cursor;
    struct srg_store *store;
    size_t index;

    struct statreg_stat stat;
    struct statreg_options options;
    struct statreg_label labels[STATREG_MAX_LABELS];
    const char *details[STATREG_MAX_BUCKETS];
    int64_t bounds[STATREG_MAX_BUCKETS - 1];
    uint64_t bins[MOST_BINS];
};

static bool has_at_most(struct srg_object object, const char *name, size_t count, size_t limit)
{
    if (count > limit)
        srg_refuse(object.fault, "there are more than %zu %s", limit, name);
    return !object.fault->error;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct statreg_label *)a)->name, ((const struct statreg_label *)b)->name);
}

static void read_labels(struct reading *reading, struct srg_object object)
{
    json_t *labels = (json_t *)srg_get_optional(object, "labels", JSON_OBJECT), *value;
    const char *name;
    size_t count = 0;

    if (!labels || !has_at_most(object, "labels", json_object_size(labels), STATREG_MAX_LABELS))
        return;
    json_object_foreach(labels, name, value)
    {
        const char *text = srg_text_of(value, name, object.fault);
        if (text && *text)
            reading->labels[count++] = (struct statreg_label){name, text};
    }
    if (object.fault->error)
        srg_fault_within(object.fault, "labels");
    qsort(reading->labels, count, sizeof *reading->labels, by_name);
    reading->options.labels = reading->labels;
    reading->options.label_count = count;
}

static void read_bounds(struct reading *reading, struct srg_object object)
{
    const json_t *plain = srg_get_optional(object, "bounds", JSON_ARRAY);
    const json_t *exact = srg_get_optional(object, "bounds_exact", JSON_ARRAY);
    size_t count = json_array_size(exact ? exact : plain);

    if (plain && exact && json_array_size(plain) != count)
        srg_refuse(object.fault, "\"bounds\" disagrees with its _exact sibling");
    if (!has_at_most(object, "bounds", count, STATREG_MAX_BUCKETS - 1))
        return;
    for (size_t i = 0; i < count; i++)
        reading->bounds[i] =
            srg_int_of(json_array_get(plain, i), json_array_get(exact, i), "bounds", object.fault);
    reading->options.bounds = reading->bounds;
    reading->options.bound_count = count;
}

static void read_options(struct reading *reading, struct srg_object object)
{
    const char *name = srg_get_optional_text(object, "name");

    reading->stat.name = name ? name : reading->stat.key;
    reading->options.help = srg_get_optional_text(object, "help");
    reading->options.unit = srg_get_optional_text(object, "unit");
    reading->options.group = srg_get_optional_text(object, "group");
    reading->options.field = srg_get_optional_text(object, "field");
    reading->options.range = srg_get_flag(object, "range");
    read_labels(reading, object);
    read_bounds(reading, object);
}

static void read_extremes(struct statreg_stat *stat, struct srg_object object)
{
    if (stat->count == 0) {
        if (srg_has(object, "min") || srg_has(object, "max"))
            srg_refuse(object.fault, "\"count\" is 0, but there is a \"min\" or a \"max\"");
    } else if (stat->kind == STATREG_REAL_GAUGE) {
        stat->real_min = srg_get_real(object, "min");
        stat->real_max = srg_get_real(object, "max");
    } else {
        stat->min = srg_get_int(object, "min");
        stat->max = srg_get_int(object, "max");
    }
}

static void read_range(struct statreg_stat *stat, struct srg_object object)
{
    if (stat->options->range) {
        stat->count = srg_get_uint(object, "count");
        read_extremes(stat, object);
    }
}

static void read_samples(struct statreg_stat *stat, struct srg_object object)
{
    stat->count = srg_get_uint(object, "count");
    stat->sum = srg_get_int128(object, "sum");
    if (stat->kind != STATREG_AVG)
        read_extremes(stat, object);
}

static void read_details(struct reading *reading, struct srg_object object)
{
    const json_t *details = srg_get_array(object, "details");
    size_t count = json_array_size(details);

    if (!has_at_most(object, "details", count, STATREG_MAX_BUCKETS))
        return;
    for (size_t i = 0; i < count && !object.fault->error; i++) {
        struct srg_object detail = srg_object_of(json_array_get(details, i), object.fault);
        reading->details[i] = srg_get_text(detail, "name");
        reading->bins[i] = (uint64_t)srg_get_int(detail, "value");
        if (object.fault->error)
            srg_fault_within(object.fault, "details[%zu]", i);
    }
    reading->options.details = reading->details;
    reading->options.detail_count = reading->stat.bin_count = count;
    reading->stat.bins = reading->bins;
}

/* Widens the stat's bins, which lie at their own indexes in `reading->bins`, to hold `index`. */
static void cover_bin(struct reading *reading, size_t index)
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
static uint64_t read_bucket(struct reading *reading, struct srg_object bucket)
{
    uint64_t index = srg_get_uint(bucket, "index"), count = srg_get_uint(bucket, "count");
    size_t bounds = reading->options.bound_count;
    int64_t bound = statreg_stat_bucket_bound(&reading->stat, index);
    int64_t given = srg_has(bucket, "le") ? srg_get_int(bucket, "le") : bound;

    if (bucket.fault->error)
        return 0;
    if (index >= (bounds ? bounds + 1 : MOST_BINS)) {
        srg_refuse(bucket.fault, "the histogram has no bucket %" PRIu64, index);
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

static void read_buckets(struct reading *reading, struct srg_object object)
{
    const json_t *buckets = srg_get_array(object, "buckets");
    __uint128_t total = 0;

    for (size_t i = 0; i < json_array_size(buckets) && !object.fault->error; i++) {
        total += read_bucket(reading, srg_object_of(json_array_get(buckets, i), object.fault));
        if (object.fault->error)
            srg_fault_within(object.fault, "buckets[%zu]", i);
    }
    if (!object.fault->error && total != reading->stat.count)
        srg_refuse(object.fault, "the buckets do not add up to \"count\", which is %" PRIu64,
                   reading->stat.count);
}

static void read_figures(struct reading *reading, struct srg_object object)
{
    struct statreg_stat *stat = &reading->stat;

    switch (stat->kind) {
    case STATREG_COUNTER:
        stat->value = srg_get_int(object, "value");
        break;
    case STATREG_GAUGE:
        stat->value = srg_get_int(object, "value");
        read_range(stat, object);
        break;
    case STATREG_REAL_GAUGE:
        stat->real = srg_get_real(object, "value");
        read_range(stat, object);
        break;
    case STATREG_AVG:
        read_samples(stat, object);
        break;
    case STATREG_STDDEV:
        read_samples(stat, object);
        srg_get_uint192(object, "squares", stat->squares);
        stat->offset = srg_get_int(object, "offset");
        break;
    case STATREG_DETAILED:
        stat->value = srg_get_int(object, "value");
        read_details(reading, object);
        break;
    case STATREG_HISTOGRAM:
        read_samples(stat, object);
        read_buckets(reading, object);
        break;
    case STATREG_TIMER:
        read_samples(stat, object);
        stat->parallel = srg_get_flag(object, "parallel");
        break;
    case STATREG_REGION:
        read_samples(stat, object);
        stat->warmups = srg_get_uint(object, "warmups");
        stat->work = srg_get_uint(object, "work");
        break;
    }
}

static enum statreg_kind read_kind(struct srg_object object)
{
    const char *name = srg_get_text(object, "kind");

    /* The core that is linked may know more kinds than read_figures does. */
    for (enum statreg_kind kind = STATREG_COUNTER; name && kind <= STATREG_REGION; kind++)
        if (strcmp(name, statreg_kind_name(kind)) == 0)
            return kind;
    if (name)
        srg_refuse_as(object.fault, -ENOTSUP, "the kind \"%.60s\" is unknown to statreg %s", name,
                      statreg_version());
    return STATREG_COUNTER;
}

/* jq writes -0.0 as -0, whose sign is lost if Jansson takes it for an integer. */
static int take_stat(struct srg_cursor *cursor, json_t **json)
{
    size_t start = cursor->at;
    int error = srg_cursor_take(cursor, 0, json);
    const char *kind = json_string_value(json_object_get(*json, "kind"));

    if (!kind || strcmp(kind, statreg_kind_name(STATREG_REAL_GAUGE)) != 0 ||
        !memmem(cursor->text + start, cursor->at - start, "-0", 2))
        return error;
    json_decref(*json);
    cursor->at = start;
    return srg_cursor_take(cursor, JSON_DECODE_INT_AS_REAL, json);
}

static int read_stat(void *context, const char *no_name)
{
    struct reading *reading = context;
    struct srg_fault *fault = &reading->cursor->fault;
    json_t *json;

    (void)no_name;
    fault->offset = reading->cursor->at;
    if (take_stat(reading->cursor, &json) != 0)
        return fault->error;

    struct srg_object object = srg_object_of(json, fault);
    const char *key = srg_get_text(object, "key");
    reading->options = (struct statreg_options){0};
    reading->stat =
        (struct statreg_stat){.key = key, .kind = read_kind(object), .options = &reading->options};
    read_options(reading, object);
    read_figures(reading, object);
    if (fault->error || srg_store_add(reading->store, &reading->stat) != 0) {
        if (key)
            srg_fault_within(fault, "stats[%zu] \"%.120s\"", reading->index, key);
        else
            srg_fault_within(fault, "stats[%zu]", reading->index);
    }
    json_decref(json);
    reading->index++;
    return fault->error;
}

int srg_read_stats(struct srg_cursor *cursor, struct srg_store *store)
{
    struct reading *reading = malloc(sizeof *reading);
    if (!reading)
        return srg_out_of_memory(&cursor->fault);
    reading->cursor = cursor;
    reading->store = store;
    reading->index = 0;
    int error = srg_cursor_each(cursor, read_stat, reading);
    free(reading);
    return error;
}
