#include "common/total.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <statreg/combine.h>
#include <statreg/registry.h>

#include "common/figure.h"
#include "common/message.h"

enum {
    MOST_COMPLAINTS = 10
};

/* For complaints: a source, or a key that came with it. The first source's keys go unlisted. */
struct entry {
    struct entry *earlier;
    bool is_source;
    char name[];
};

struct total {
    statreg_builder *builder;
    statreg_snapshot *time; /* the info alone; NULL until a source has any */
    const struct gauge_rules *gauges;
    const char *source;
    bool ended;
    struct entry *newest;
    size_t sources, keys, refusals;
};

struct total *total_new(const struct gauge_rules *gauges)
{
    struct total *total = allocated(calloc(1, sizeof *total));
    total->builder = allocated(statreg_builder_new());
    total->gauges = gauges;
    return total;
}

void total_free(struct total *total)
{
    if (!total)
        return;
    for (struct entry *entry; (entry = total->newest); free(entry))
        total->newest = entry->earlier;
    statreg_builder_free(total->builder);
    statreg_snapshot_free(total->time);
    free(total);
}

static const char *add_entry(struct total *total, const char *name, bool is_source)
{
    size_t size = strlen(name) + 1;
    struct entry *entry = allocated(malloc(sizeof *entry + size));
    *entry = (struct entry){total->newest, is_source};
    total->newest = entry;
    return memcpy(entry->name, name, size);
}

void total_begin(struct total *total, const char *name, const struct statreg_snapshot_info *info,
                 bool ended)
{
    total->source = add_entry(total, name, true);
    total->sources++;
    total->ended = ended;
    if (!info)
        return;
    statreg_snapshot *time = allocated(statreg_snapshot_new());
    statreg_snapshot_set_info(time, info);
    if (total->time)
        expect_success(statreg_snapshot_merge(time, total->time));
    statreg_snapshot_free(total->time);
    total->time = time;
}

static bool extends(const char *key, const char *start)
{
    return strncmp(key, start, strlen(start)) == 0 && key[strlen(start)] == '/';
}

/* Flat keys collide only where one key is a folder of the other, which is then no counter. */
static const char *find_collision(const struct total *total, const char *key)
{
    const char *found = NULL;
    struct statreg_stat other;
    for (const struct entry *entry = total->newest; entry; entry = entry->earlier) {
        if (entry->is_source || statreg_builder_find(total->builder, entry->name, &other) != 0)
            continue;
        if (extends(key, entry->name) && other.kind != STATREG_COUNTER)
            return entry->name;
        if (extends(entry->name, key))
            found = entry->name;
    }
    return found;
}

static const char *source_of(const struct total *total, const char *key)
{
    bool passed = false;
    const struct entry *entry = total->newest;
    for (; entry->earlier && !(passed && entry->is_source); entry = entry->earlier)
        passed |= !entry->is_source && strcmp(entry->name, key) == 0;
    return entry->name;
}

static const char *unit_of(const struct statreg_stat *stat)
{
    return stat->options->unit ? stat->options->unit : "";
}

/* Unlike the library's message, this says which file has what. */
static bool explain_mismatch(const struct statreg_stat *old, const char *there,
                             const struct statreg_stat *stat, const char *here)
{
    bool had_range = old->options->range;
    if (old->kind != stat->kind)
        return complain("'%s' is of kind %s in %s, but %s in %s", stat->key,
                        statreg_kind_name(old->kind), there, statreg_kind_name(stat->kind), here);
    if (had_range != stat->options->range)
        return complain("'%s' has a range in %s, but none in %s", stat->key,
                        had_range ? there : here, had_range ? here : there);
    if (strcmp(unit_of(old), unit_of(stat)) != 0)
        return complain("'%s' has the unit '%s' in %s, but '%s' in %s", stat->key, unit_of(old),
                        there, unit_of(stat), here);
    return complain("'%s' has other buckets in %s than in %s", stat->key, here, there);
}

/* `old` has no key if the stat's is new. */
static bool refuse(struct total *total, const struct statreg_stat *old,
                   const struct statreg_stat *stat, int error)
{
    const char *here = total->source;
    expect_success(error == -ENOMEM);
    if (total->refusals++ >= MOST_COMPLAINTS)
        return total->refusals == MOST_COMPLAINTS + 1 && complain("more stats do not match");
    if (error == -EPROTOTYPE && old->key)
        return explain_mismatch(old, source_of(total, old->key), stat, here);
    const char *other = !old->key && error == -EEXIST ? find_collision(total, stat->key) : old->key;
    if (other)
        return complain("'%s' in %s cannot join '%s' in %s: %s", stat->key, here, other,
                        source_of(total, other), statreg_last_error());
    return complain("'%s' in %s cannot join the stats of %s: %s", stat->key, here,
                    source_of(total, ""), statreg_last_error());
}

bool total_add(struct total *total, const struct statreg_stat *stat)
{
    if (is_gauge(stat) && total->ended && !stat->options->range)
        return true;
    struct statreg_stat old = {0}, combined = *stat;
    bool known = statreg_builder_find(total->builder, stat->key, &old) == 0;
    if (is_gauge(stat) && total->ended) {
        combined.value = old.value;
        combined.real = old.real;
    } else if (is_gauge(stat) && known) {
        gauges_combine(total->gauges, &old, &combined);
    }
    int error = known || total->keys < STATREG_DEFAULT_KEY_LIMIT
                    ? statreg_builder_merge(total->builder, &combined)
                    : statreg_fail(-ENOSPC, "a snapshot with more keys could not be read back");
    if (error)
        return refuse(total, &old, stat, error);
    if (!known && total->sources > 1)
        add_entry(total, stat->key, false);
    total->keys += !known;
    return true;
}

void total_finish(struct total *total, statreg_snapshot *out)
{
    expect_success(statreg_builder_finish(total->builder, out));
    if (total->time)
        statreg_snapshot_set_info(out, statreg_snapshot_get_info(total->time));
}
