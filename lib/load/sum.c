#include "sum.h"

#include <statreg/combine.h>
#include <statreg/figures.h>
#include <statreg/registry.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "fault.h"

enum {
    MOST_WARNINGS = 10
};

/* For warnings: a source, or a key that came with it. The first source's keys go unlisted. */
struct entry {
    struct entry *earlier;
    bool is_source;
    char name[];
};

struct statreg_sum {
    struct statreg_sum_options options;
    statreg_builder *builder;
    struct statreg_snapshot_info info;
    struct entry *newest;
    size_t sources, keys, refusals;
};

statreg_sum *statreg_sum_new(const struct statreg_sum_options *options)
{
    static const struct statreg_sum_options defaults;

    if (options && memcmp(options->reserved, defaults.reserved, sizeof defaults.reserved) != 0) {
        statreg_fail(-EINVAL, "a reserved member of the options is not zero");
        return NULL;
    }
    statreg_sum *sum = calloc(1, sizeof *sum);
    if (sum && (sum->builder = statreg_builder_new())) {
        sum->options = options ? *options : defaults;
        return sum;
    }
    free(sum);
    srg_load_no_memory();
    return NULL;
}

static void forget_sources(statreg_sum *sum)
{
    for (struct entry *entry; (entry = sum->newest); free(entry))
        sum->newest = entry->earlier;
    *sum = (statreg_sum){.options = sum->options, .builder = sum->builder};
}

void statreg_sum_free(statreg_sum *sum)
{
    if (!sum)
        return;
    forget_sources(sum);
    statreg_builder_free(sum->builder);
    free(sum);
}

const struct statreg_sum_options *srg_sum_options(const statreg_sum *sum)
{
    return &sum->options;
}

void srg_sum_warn(const statreg_sum *sum, const char *format, ...)
{
    if (!sum->options.warn)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *message = srg_safe_line(format, arguments);
    va_end(arguments);
    sum->options.warn(sum->options.context, message ? message : "out of memory for a warning");
    free(message);
}

static int add_entry(statreg_sum *sum, const char *name, bool is_source)
{
    size_t size = strlen(name) + 1;
    struct entry *entry = malloc(sizeof *entry + size);
    if (!entry)
        return srg_load_no_memory();
    *entry = (struct entry){sum->newest, is_source};
    memcpy(entry->name, name, size);
    sum->newest = entry;
    return 0;
}

/* The rules for the info are a merge's, so two snapshots without stats are merged. */
static int add_info(statreg_sum *sum, const struct statreg_snapshot_info *info)
{
    statreg_snapshot *both = statreg_snapshot_new(), *before = statreg_snapshot_new();
    int error = both && before ? 0 : srg_load_no_memory();

    if (!error) {
        statreg_snapshot_set_info(both, info);
        statreg_snapshot_set_info(before, &sum->info);
        if (sum->sources++ == 0 || !(error = statreg_snapshot_merge(both, before)))
            sum->info = *statreg_snapshot_get_info(both);
    }
    statreg_snapshot_free(both);
    statreg_snapshot_free(before);
    return error;
}

static bool extends(const char *key, const char *start)
{
    return strncmp(key, start, strlen(start)) == 0 && key[strlen(start)] == '/';
}

/* Flat keys collide only where one key is a folder of the other, which is then no counter. */
static const char *find_collision(const statreg_sum *sum, const char *key)
{
    const char *found = NULL;
    struct statreg_stat other;
    for (const struct entry *entry = sum->newest; entry; entry = entry->earlier) {
        if (entry->is_source || statreg_builder_find(sum->builder, entry->name, &other) != 0)
            continue;
        if (extends(key, entry->name) &&
            statreg_kind_get_info(other.kind)->stored_as != STATREG_COUNTER)
            return entry->name;
        if (extends(entry->name, key))
            found = entry->name;
    }
    return found;
}

static const char *source_of(const statreg_sum *sum, const char *key)
{
    bool passed = false;
    const struct entry *entry = sum->newest;
    for (; entry->earlier && !(passed && entry->is_source); entry = entry->earlier)
        passed |= !entry->is_source && strcmp(entry->name, key) == 0;
    return entry->name;
}

static const char *unit_of(const struct statreg_stat *stat)
{
    return stat->options->unit ? stat->options->unit : "";
}

/* Unlike the core's message, this says which file has what. */
static void explain_mismatch(const statreg_sum *sum, const struct statreg_stat *old,
                             const struct statreg_stat *stat, const char *here)
{
    const char *there = source_of(sum, old->key);
    bool had_range = old->options->range;

    if (old->kind != stat->kind)
        srg_sum_warn(sum, "'%s' is of kind %s in %s, but %s in %s", stat->key,
                     statreg_kind_name(old->kind), there, statreg_kind_name(stat->kind), here);
    else if (had_range != stat->options->range)
        srg_sum_warn(sum, "'%s' has a range in %s, but none in %s", stat->key,
                     had_range ? there : here, had_range ? here : there);
    else if (strcmp(unit_of(old), unit_of(stat)) != 0)
        srg_sum_warn(sum, "'%s' has the unit '%s' in %s, but '%s' in %s", stat->key, unit_of(old),
                     there, unit_of(stat), here);
    else if (statreg_stat_decimals(old) != statreg_stat_decimals(stat))
        srg_sum_warn(sum, "'%s' has %u decimals in %s, but %u in %s", stat->key,
                     statreg_stat_decimals(old), there, statreg_stat_decimals(stat), here);
    else
        srg_sum_warn(sum, "'%s' has other buckets in %s than in %s", stat->key, here, there);
}

/* `old` has no key if the stat's is new. */
static void explain(const statreg_sum *sum, const struct statreg_stat *old,
                    const struct statreg_stat *stat, const char *here, int error)
{
    const char *other = !old->key && error == -EEXIST ? find_collision(sum, stat->key) : old->key;

    if (error == -EPROTOTYPE && old->key)
        explain_mismatch(sum, old, stat, here);
    else if (other)
        srg_sum_warn(sum, "'%s' in %s cannot join '%s' in %s: %s", stat->key, here, other,
                     source_of(sum, other), statreg_last_error());
    else
        srg_sum_warn(sum, "'%s' in %s cannot join the stats of %s: %s", stat->key, here,
                     source_of(sum, ""), statreg_last_error());
}

/* Gives a gauge the value that it has in the sum. False if it has nothing to add. */
static bool settle_gauge(const statreg_sum *sum, const struct statreg_stat *old,
                         struct statreg_stat *stat, enum srg_gauge_values values)
{
    if (values != SRG_CURRENT_VALUES && strcmp(stat->key, SRG_INCOMPLETE_KEY) != 0) {
        if (values == SRG_LAST_VALUES && !old->key)
            return true;
        stat->value = old->value;
        stat->real = old->real;
        return stat->options->range;
    }
    if (old->key && sum->options.combine_gauge) {
        sum->options.combine_gauge(sum->options.context, old, stat);
    } else if (old->key && strcmp(stat->key, "process_start_time_seconds") == 0) {
        stat->value = MIN(old->value, stat->value);
        stat->real = MIN(old->real, stat->real);
    } else if (old->key) {
        stat->value = (int64_t)((uint64_t)old->value + (uint64_t)stat->value);
        stat->real += old->real;
    }
    return true;
}

/* Returns 1 if the stat is left out. */
static int add_stat_to_sum(statreg_sum *sum, const char *source, struct statreg_stat *stat,
                           enum srg_gauge_values values)
{
    struct statreg_stat old = {0};
    bool known = statreg_builder_find(sum->builder, stat->key, &old) == 0;

    if ((stat->kind == STATREG_GAUGE || stat->kind == STATREG_REAL_GAUGE) &&
        !settle_gauge(sum, &old, stat, values))
        return 0;
    int error = known || sum->keys < STATREG_DEFAULT_KEY_LIMIT
                    ? statreg_builder_merge(sum->builder, stat)
                    : statreg_fail(-ENOSPC, "a snapshot with more keys could not be read back");
    if (!error) {
        sum->keys += !known;
        return !known && sum->sources > 1 ? add_entry(sum, stat->key, false) : 0;
    }
    if (error == -ENOMEM)
        return error;
    if (sum->refusals < MOST_WARNINGS)
        explain(sum, &old, stat, source, error);
    else if (sum->refusals == MOST_WARNINGS)
        srg_sum_warn(sum, "more stats do not match");
    sum->refusals++;
    return 1;
}

static int begin_source(statreg_sum *sum, const char *name, const statreg_snapshot *snapshot)
{
    int error = add_entry(sum, name, true);
    return error ? error : add_info(sum, statreg_snapshot_get_info(snapshot));
}

int srg_sum_add(statreg_sum *sum, statreg_sum *archive, const char *name,
                const statreg_snapshot *snapshot, enum srg_gauge_values values)
{
    int result = begin_source(sum, name, snapshot), left_out = 0;
    struct statreg_stat stat;

    if (result == 0 && archive)
        result = begin_source(archive, name, snapshot);
    for (size_t i = 0; result >= 0 && statreg_snapshot_at(snapshot, i, &stat) == 0; i++) {
        struct statreg_stat for_archive = stat;
        result = add_stat_to_sum(sum, name, &stat, values);
        if (result == 0 && archive)
            result = add_stat_to_sum(archive, name, &for_archive, SRG_NO_VALUES);
        left_out += result > 0;
    }
    return result < 0 ? result : left_out;
}

int statreg_sum_add(statreg_sum *sum, const char *name, const statreg_snapshot *snapshot)
{
    if (!sum || !name || !snapshot)
        return statreg_fail(-EFAULT, "the sum, the name or the snapshot is NULL");
    return srg_sum_add(sum, NULL, name, snapshot, SRG_CURRENT_VALUES);
}

int statreg_sum_finish(statreg_sum *sum, statreg_snapshot *out)
{
    if (!sum || !out)
        return statreg_fail(-EFAULT, "the sum or the snapshot is NULL");
    int error = statreg_builder_finish(sum->builder, out);
    if (error)
        return error;
    statreg_snapshot_set_info(out, &sum->info);
    forget_sources(sum);
    return 0;
}
