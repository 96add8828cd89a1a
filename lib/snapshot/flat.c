#include "snapshot/flat.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "snapshot/kinds.h"
#include "snapshot/moments.h"
#include "snapshot/snapshot.h"

/* What follows "key/" for each figure, in the order of the view. The details come after them. */
static const struct {
    const char *name;
    enum statreg_figure figure;
} flats[] = {
    {"", STATREG_FIGURE_VALUE},
    {"sum", STATREG_FIGURE_SUM},
    {"min", STATREG_FIGURE_MIN},
    {"max", STATREG_FIGURE_MAX},
    {"count", STATREG_FIGURE_COUNT},
    {"sumoffset", STATREG_FIGURE_OFFSET},
    {"sumsqoffset", STATREG_FIGURE_SQUARES},
    {"warmups", STATREG_FIGURE_WARMUPS},
    {"work", STATREG_FIGURE_WORK},
};

enum {
    FIRST_DETAIL = sizeof flats / sizeof *flats
};

/* The name of a stat's first flat key from number *at on, to which it moves *at. NULL at the end.
 */
static const char *next_name(enum statreg_kind kind, const struct statreg_options *options,
                             size_t *at)
{
    uint64_t figures = srg_figures_of(kind, options);
    if (!srg_kinds[kind].is_gauge)
        figures &= ~(SRG_FIGURE(MIN) | SRG_FIGURE(MAX));
    for (; *at < FIRST_DETAIL; ++*at)
        if (figures & STATREG_FIGURE_BIT(flats[*at].figure))
            return flats[*at].name;
    return *at - FIRST_DETAIL < options->detail_count ? options->details[*at - FIRST_DETAIL] : NULL;
}

/* SIZE_MAX if the stat has no flat key of that name. */
static size_t number_of(enum statreg_kind kind, const struct statreg_options *options,
                        const char *name)
{
    const char *own;
    for (size_t at = 0; (own = next_name(kind, options, &at)); at++)
        if (strcmp(own, name) == 0)
            return at;
    return SIZE_MAX;
}

/* The nearest whole number to figure / 10^decimals; halves go away from 0. */
static struct srg_wide without_decimals(struct srg_wide figure, unsigned decimals)
{
    bool negative = srg_wide_negative(figure);
    struct srg_wide size = negative ? srg_wide_subtract(srg_wide_of(0), figure) : figure;
    uint64_t digit = 0;
    while (decimals--) {
        digit = 0;
        for (size_t i = sizeof size.words / sizeof *size.words; i-- > 0;) {
            __uint128_t part = (__uint128_t)digit << 64 | size.words[i];
            size.words[i] = (uint64_t)(part / 10);
            digit = (uint64_t)(part % 10);
        }
    }
    size = srg_wide_add(size, srg_wide_of(digit >= 5));
    return negative ? srg_wide_subtract(srg_wide_of(0), size) : size;
}

static bool narrow_wide(struct srg_wide figure, unsigned decimals, int64_t *value)
{
    if (decimals)
        figure = without_decimals(figure, decimals);
    struct srg_wide narrowed = srg_wide_of(*value = (int64_t)figure.words[0]);
    return memcmp(&narrowed, &figure, sizeof figure) == 0;
}

/* False if the figure is unknown, or if int64 cannot hold it. */
static bool value_of(const struct statreg_stat *stat, size_t number, int64_t *value)
{
    if (number >= FIRST_DETAIL)
        return srg_narrow((int64_t)statreg_stat_bin(stat, number - FIRST_DETAIL), value);
    enum statreg_figure figure = flats[number].figure;
    unsigned decimals = statreg_stat_decimals(stat);
    if (figure == STATREG_FIGURE_VALUE && !srg_kinds[stat->kind].is_real)
        return narrow_wide(srg_wide_of(stat->value), decimals, value);
    if (figure == STATREG_FIGURE_SUM)
        return narrow_wide(srg_wide_of(srg_from_int128(stat->sum)), decimals, value);
    if (figure == STATREG_FIGURE_SQUARES)
        return narrow_wide(srg_centred_products(stat, stat->offset, stat->offset), 2 * decimals,
                           value);
    if (figure == STATREG_FIGURE_OFFSET)
        return narrow_wide(srg_wide_subtract(srg_wide_of(srg_from_int128(stat->sum)),
                                             srg_wide_of((__int128_t)stat->count * stat->offset)),
                           decimals, value);
    if (figure == STATREG_FIGURE_COUNT)
        return srg_narrow(stat->count, value);
    if (stat->count == 0 && (figure == STATREG_FIGURE_MIN || figure == STATREG_FIGURE_MAX))
        return srg_narrow(0, value);
    long double rounded = roundl(statreg_stat_figure(stat, figure));
    return rounded >= -0x1p63L && rounded < 0x1p63L && srg_narrow((int64_t)rounded, value);
}

/* Returns its length. */
static size_t spell_flat_key(char *flat_key, const char *key, const char *name)
{
    char *end = stpcpy(flat_key, key);
    return (size_t)((*name ? stpcpy(stpcpy(end, "/"), name) : end) - flat_key);
}

/*
 * A flat key is some stat's key, alone or with a slash and a name. This steps `length` down through
 * the possible keys, starting from SIZE_MAX, and gives the name for each; NULL after the last.
 */
static const char *next_split(const char *flat_key, size_t *length)
{
    if (*length == SIZE_MAX)
        return flat_key + (*length = strlen(flat_key));
    for (const char *slash; *length > 1 && (slash = memrchr(flat_key + 1, '/', *length - 1));) {
        *length = (size_t)(slash - flat_key);
        if (slash[1])
            return slash + 1;
    }
    return NULL;
}

static const struct srg_key *find_prefix(const struct srg_key_set *set, size_t length,
                                         const struct statreg_options **options)
{
    char separator = set->scratch[length];
    set->scratch[length] = '\0';
    const struct srg_key *key = set->find(set->context, set->scratch, length, options);
    set->scratch[length] = separator;
    return key;
}

int srg_check_flat_keys(const struct srg_key_set *set, const char *key, enum statreg_kind kind,
                        const struct statreg_options *options)
{
    /* The shorter keys are the same for every name. Most stats have none, so look only once. */
    size_t own_length = strlen(key), shortest = 0;
    const char *name, *rest;
    for (size_t at = 0; (name = next_name(kind, options, &at)); at++) {
        size_t found = own_length;
        spell_flat_key(set->scratch, key, name);
        for (size_t length = SIZE_MAX;
             (rest = next_split(set->scratch, &length)) && length >= shortest;) {
            const struct statreg_options *theirs;
            const struct srg_key *other =
                length == own_length ? NULL : find_prefix(set, length, &theirs);
            if (other && number_of(other->kind, theirs, rest) != SIZE_MAX)
                return SRG_FAIL_WITH(-EEXIST,
                                     "the flat keys of '%.100s' and '%.100s' would collide", key,
                                     other->text);
            found = other && length < found ? length : found;
        }
        shortest = *name ? found : 0;
    }
    return 0;
}

int statreg_snapshot_get(const statreg_snapshot *snapshot, const char *flat_key, int64_t *value)
{
    if (!snapshot || !flat_key || !value)
        return srg_fail(-EFAULT, "the snapshot, key or result is NULL");
    const char *name;
    for (size_t length = SIZE_MAX; (name = next_split(flat_key, &length));) {
        struct statreg_stat stat;
        size_t at = srg_catalog_search(snapshot->catalog, flat_key, length);
        if (at == SIZE_MAX || statreg_snapshot_at(snapshot, at, &stat) != 0)
            continue;
        size_t number = number_of(stat.kind, stat.options, name);
        int64_t figure;
        if (number == SIZE_MAX)
            continue;
        if (!value_of(&stat, number, &figure))
            return srg_fail(-ERANGE, "the figure is unknown, or does not fit in an int64");
        *value = figure;
        return 0;
    }
    return srg_fail(-ENOENT, "the snapshot has no such flat key");
}

/* Not inlined, so that the stack holds one flat key at a time, and no more room than it needs. */
static __attribute__((noinline)) int visit_one(const struct statreg_stat *stat, size_t number,
                                               const char *name, statreg_flat_visitor *visit,
                                               void *context)
{
    char *flat_key = __builtin_alloca(strlen(stat->key) + strlen(name) + sizeof "/");
    int64_t value;
    spell_flat_key(flat_key, stat->key, name);
    return visit(context, flat_key, value_of(stat, number, &value) ? &value : NULL);
}

int statreg_snapshot_each_flat(const statreg_snapshot *snapshot, statreg_flat_visitor *visit,
                               void *context)
{
    struct statreg_stat stat;
    const char *name;
    int result = 0;
    for (size_t i = 0; !result && statreg_snapshot_at(snapshot, i, &stat) == 0; i++)
        for (size_t at = 0; !result && (name = next_name(stat.kind, stat.options, &at)); at++)
            result = visit_one(&stat, at, name, visit, context);
    return result;
}
