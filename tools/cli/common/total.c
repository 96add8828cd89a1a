#include "common/total.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <statreg/reader.h>
#include <statreg/registry.h>

#include "common/message.h"

enum {
    MOST_COMPLAINTS = 10
};

struct source {
    struct source *earlier;
    char *name;
    bool ended;
};

/* How a key first appeared. */
struct origin {
    struct origin *earlier;
    const char *source, *unit;
    enum statreg_kind kind;
    bool range, has_value;
    struct gauge_value value;
    char key[]; /* and then the unit */
};

struct total {
    statreg_registry *registry;
    const struct gauge_rules *gauges;
    struct source *source;
    struct origin *newest;
    void *keys; /* a tsearch(3) tree of the origins' keys */
    size_t refusals;
    bool has_info;
    struct statreg_snapshot_info info;
};

struct total *total_new(const struct gauge_rules *gauges)
{
    struct total *total = allocated(calloc(1, sizeof *total));
    total->registry = allocated(statreg_registry_new());
    total->gauges = gauges;
    return total;
}

static struct origin *origin_of(void *key)
{
    return (struct origin *)((char *)key - offsetof(struct origin, key));
}

static void free_origin(void *key)
{
    free(origin_of(key));
}

void total_free(struct total *total)
{
    if (!total)
        return;
    tdestroy(total->keys, free_origin);
    for (struct source *source; (source = total->source); free(source)) {
        total->source = source->earlier;
        free(source->name);
    }
    statreg_registry_free(total->registry);
    free(total);
}

/* A time of 0 is unknown, so it says nothing of how far apart the two are. */
static void add_info(struct statreg_snapshot_info *sum, const struct statreg_snapshot_info *more)
{
    __int128_t span = MAX(sum->interval_ns, more->interval_ns);
    int64_t end = MAX(sum->time_ns, more->time_ns);
    if (sum->time_ns && more->time_ns)
        span = end - MIN((__int128_t)sum->time_ns - sum->interval_ns,
                         (__int128_t)more->time_ns - more->interval_ns);
    sum->time_ns = end;
    sum->interval_ns = (uint64_t)MIN(span, UINT64_MAX);
    sum->reset &= more->reset;
    sum->ranks = (uint32_t)MIN((uint64_t)sum->ranks + more->ranks, UINT32_MAX);
}

void total_begin(struct total *total, const char *name, const struct statreg_snapshot_info *info,
                 bool ended)
{
    struct source *source = allocated(malloc(sizeof *source));
    *source = (struct source){total->source, allocated(strdup(name)), ended};
    total->source = source;

    if (info && total->has_info)
        add_info(&total->info, info);
    else if (info)
        total->info = *info;
    total->has_info |= info != NULL;
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(a, b);
}

static const char *unit_of(const struct statreg_stat *stat)
{
    return stat->options->unit ? stat->options->unit : "";
}

static struct origin *add_origin(struct total *total, const struct statreg_stat *stat)
{
    size_t size = strlen(stat->key) + 1, unit_size = strlen(unit_of(stat)) + 1;
    struct origin *origin = allocated(calloc(1, sizeof *origin + size + unit_size));
    origin->unit = memcpy(origin->key + size, unit_of(stat), unit_size);
    origin->earlier = total->newest;
    origin->source = total->source->name;
    origin->kind = stat->kind;
    origin->range = stat->options->range;
    allocated(tsearch(memcpy(origin->key, stat->key, size), &total->keys, compare_keys));
    return total->newest = origin;
}

/* The library checks the rest. It would let a unit differ, and a range in one order. */
static bool matches(const struct origin *origin, const struct statreg_stat *stat)
{
    return origin->range == stat->options->range && strcmp(origin->unit, unit_of(stat)) == 0;
}

static bool extends(const char *key, const char *start)
{
    return strncmp(key, start, strlen(start)) == 0 && key[strlen(start)] == '/';
}

/* Flat keys collide only where one key is a folder of the other. */
static const struct origin *find_collision(const struct total *total, const char *key)
{
    const struct origin *found = NULL;
    for (const struct origin *other = total->newest; other; other = other->earlier) {
        if (extends(key, other->key) && other->kind != STATREG_COUNTER)
            return other;
        if (extends(other->key, key))
            found = other;
    }
    return found;
}

static bool explain_mismatch(const struct origin *origin, const struct statreg_stat *stat,
                             const char *here)
{
    const char *there = origin->source;
    if (origin->kind != stat->kind)
        return complain("'%s' is of kind %s in %s, but %s in %s", stat->key,
                        statreg_kind_name(origin->kind), there, statreg_kind_name(stat->kind),
                        here);
    if (origin->range != stat->options->range)
        return complain("'%s' has a range in %s, but none in %s", stat->key,
                        origin->range ? there : here, origin->range ? here : there);
    if (strcmp(origin->unit, unit_of(stat)) != 0)
        return complain("'%s' has the unit '%s' in %s, but '%s' in %s", stat->key, origin->unit,
                        there, unit_of(stat), here);
    return complain("'%s' has other buckets in %s than in %s", stat->key, here, there);
}

static bool refuse(struct total *total, const struct origin *origin,
                   const struct statreg_stat *stat, int error)
{
    const char *here = total->source->name;
    if (error == -ENOMEM)
        allocated(NULL);
    if (total->refusals++ >= MOST_COMPLAINTS)
        return total->refusals == MOST_COMPLAINTS + 1 && complain("more stats do not match");
    if (error == -EPROTOTYPE && origin)
        return explain_mismatch(origin, stat, here);
    if (error == -EEXIST && !origin)
        origin = find_collision(total, stat->key);
    if (origin)
        return complain("'%s' in %s cannot join '%s' in %s: %s", stat->key, here, origin->key,
                        origin->source, statreg_last_error());
    return complain("'%s' in %s cannot be added: %s", stat->key, here, statreg_last_error());
}

bool total_add(struct total *total, const struct statreg_stat *stat)
{
    bool gauge = stat->kind == STATREG_GAUGE || stat->kind == STATREG_REAL_GAUGE;
    bool ended = total->source->ended;
    if (gauge && ended && !stat->options->range)
        return true;

    void **found = tfind(stat->key, &total->keys, compare_keys);
    struct origin *origin = found ? origin_of(*found) : NULL;
    if (origin && !matches(origin, stat))
        return refuse(total, origin, stat, -EPROTOTYPE);

    struct gauge_value value = {stat->value, stat->real};
    if (gauge && ended)
        value = origin ? origin->value : (struct gauge_value){0};
    else if (gauge && origin && origin->has_value)
        value = gauges_combine(total->gauges, origin->value, stat);
    struct statreg_stat combined = *stat;
    combined.value = value.whole;
    combined.real = value.real;
    int error = statreg_update_stat(total->registry, &combined);
    if (error)
        return refuse(total, origin, stat, error);

    if (!origin)
        origin = add_origin(total, stat);
    origin->value = value;
    origin->has_value |= !ended;
    return true;
}

bool total_add_all(struct total *total, const char *name, const statreg_snapshot *snapshot,
                   const struct filter *filter)
{
    struct statreg_stat stat;
    bool whole = true;
    total_begin(total, name, statreg_snapshot_get_info(snapshot), false);
    for (size_t i = 0; statreg_snapshot_at(snapshot, i, &stat) == 0; i++)
        if (filter_passes(filter, stat.key))
            whole &= total_add(total, &stat);
    return whole;
}

void total_publish(const struct total *total, statreg_snapshot *out)
{
    allocated(statreg_publish(total->registry, out, 0) == 0 ? out : NULL);
    if (total->has_info)
        statreg_snapshot_set_info(out, &total->info);
}
