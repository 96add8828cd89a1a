/* Works out a snapshot's ratios from the formulas in its options. */
#include <math.h>
#include <statreg/figures.h>
#include <statreg/ratio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "snapshot/formula.h"
#include "snapshot/kinds.h"
#include "snapshot/snapshot.h"

/* One allocation, which ends in the key. */
struct ratio_item {
    struct statreg_ratio ratio;
    size_t number; /* of ratios with one key, the first to be found stays */
    size_t stats[];
};

struct statreg_ratios {
    struct ratio_item **items;
    size_t count, room;
};

/* The keys of one name that have labels. They are neighbours. */
struct members {
    size_t first, end;
};

struct finder {
    const statreg_snapshot *snapshot;
    statreg_ratios *found;
    struct srg_formula formula;
    struct srg_slice instance; /* with its slash; empty outside a group */
    struct members members[SRG_MOST_TERMS];
    char key[3 * STATREG_MAX_KEY + 1];
};

/* Spells a key in the finder, and gives its length. */
static size_t spell_operand(struct finder *finder, struct srg_slice name, const char *labels)
{
    char *end = mempcpy(finder->key, finder->instance.text, finder->instance.length);
    return (size_t)(stpcpy(mempcpy(end, name.text, name.length), labels) - finder->key);
}

static size_t count_keys_below(const struct srg_catalog *catalog, const char *key)
{
    size_t low = 0;
    for (size_t high = catalog->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(catalog->keys[middle]->text, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct members find_members(struct finder *finder, struct srg_slice name)
{
    size_t length = spell_operand(finder, name, "{");
    size_t first = count_keys_below(finder->snapshot->catalog, finder->key);
    finder->key[length - 1]++;
    return (struct members){first, count_keys_below(finder->snapshot->catalog, finder->key)};
}

/* Where the snapshot has a term's stat with these labels, or SIZE_MAX. */
static size_t find_term(struct finder *finder, size_t term, const char *labels)
{
    size_t length = spell_operand(finder, finder->formula.terms[term], labels);
    return srg_catalog_search(finder->snapshot->catalog, finder->key, length);
}

static const struct statreg_options *options_at(const statreg_snapshot *snapshot, size_t index)
{
    return srg_key_options(snapshot->catalog->keys[index]);
}

/* Whether the term is a family that could have a member with the labels of stat `like`. */
static bool could_have(const struct finder *finder, size_t term, size_t like)
{
    struct members members = finder->members[term];
    if (members.first == members.end)
        return false;
    const struct statreg_options *a = options_at(finder->snapshot, members.first);
    const struct statreg_options *b = options_at(finder->snapshot, like);
    for (size_t i = 0; i < a->label_count && i < b->label_count; i++)
        if (strcmp(a->labels[i].name, b->labels[i].name) != 0)
            return false;
    return a->label_count == b->label_count;
}

static long double total_at(const statreg_snapshot *snapshot, size_t index)
{
    struct statreg_stat stat;
    statreg_snapshot_at(snapshot, index, &stat);
    return statreg_stat_figure(&stat, srg_kind_has(stat.kind, STATREG_FIGURE_VALUE)
                                          ? STATREG_FIGURE_VALUE
                                          : STATREG_FIGURE_SUM);
}

static bool append_ratio(struct finder *finder, struct statreg_ratio ratio, const char *labels)
{
    statreg_ratios *found = finder->found;
    size_t count = ratio.numerator_count + ratio.denominator_count;
    size_t size = spell_operand(finder, finder->formula.name, labels) + 1;
    if (!srg_grow(&found->items, &found->room, found->count + 1, sizeof(struct ratio_item *)))
        return false;
    struct ratio_item *item = malloc(sizeof *item + count * sizeof *item->stats + size);
    if (!item)
        return false;
    ratio.stats = memcpy(item->stats, ratio.stats, count * sizeof *item->stats);
    ratio.key = memcpy(&item->stats[count], finder->key, size);
    item->ratio = ratio;
    item->number = found->count;
    found->items[found->count++] = item;
    return true;
}

/* Adds the ratio with the labels of a term's stat, unless an earlier term has those too. */
static bool add_ratio(struct finder *finder, size_t term, size_t member)
{
    const char *labels = finder->snapshot->catalog->keys[member]->text + finder->instance.length +
                         finder->formula.terms[term].length;
    size_t stats[SRG_MOST_TERMS], counts[2] = {0};
    long double sides[2] = {0};

    for (size_t i = 0; i < finder->formula.count; i++) {
        size_t index = find_term(finder, i, labels), side = i >= finder->formula.numerator_count;
        if (index != SIZE_MAX && i < term)
            return true;
        if (index != SIZE_MAX) {
            stats[counts[0] + counts[1]] = index;
            counts[side]++;
            sides[side] += total_at(finder->snapshot, index);
        } else if (!could_have(finder, i, member)) {
            sides[side] = NAN;
        }
    }
    const struct statreg_ratio ratio = {
        .value = sides[1] != 0 ? (double)(sides[0] / sides[1]) : NAN,
        .numerator = (double)sides[0],
        .denominator = (double)sides[1],
        .stats = stats,
        .numerator_count = counts[0],
        .denominator_count = counts[1],
    };
    return append_ratio(finder, ratio, labels);
}

static bool add_formula(struct finder *finder, const struct statreg_stat *stat)
{
    const char *field = stat->options->field;
    finder->instance =
        (struct srg_slice){stat->name, field ? strlen(stat->name) - strlen(field) : 0};
    srg_formula_parse(&finder->formula, stat->options->ratio);
    for (size_t i = 0; i < finder->formula.count; i++)
        finder->members[i] = find_members(finder, finder->formula.terms[i]);

    for (size_t i = 0; i < finder->formula.count; i++) {
        size_t unlabelled = find_term(finder, i, "");
        if (unlabelled != SIZE_MAX && !add_ratio(finder, i, unlabelled))
            return false;
        for (size_t member = finder->members[i].first; member < finder->members[i].end; member++)
            if (!add_ratio(finder, i, member))
                return false;
    }
    return true;
}

/* The first formula among a family's members holds for them all. */
static bool find_all(struct finder *finder)
{
    const char *last_name = "";
    for (size_t i = 0, count = statreg_snapshot_count(finder->snapshot); i < count; i++) {
        struct statreg_stat stat;
        if (!options_at(finder->snapshot, i)->ratio ||
            statreg_snapshot_at(finder->snapshot, i, &stat) != 0 ||
            strcmp(stat.name, last_name) == 0)
            continue;
        if (!add_formula(finder, &stat))
            return false;
        last_name = stat.name;
    }
    return true;
}

static int ratios_by_key(const void *left, const void *right)
{
    const struct ratio_item *a = *(struct ratio_item *const *)left,
                            *b = *(struct ratio_item *const *)right;
    int order = strcmp(a->ratio.key, b->ratio.key);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

static void sort_without_repeats(statreg_ratios *ratios)
{
    size_t kept = 0;
    if (ratios->count)
        qsort((void *)ratios->items, ratios->count, sizeof(struct ratio_item *), ratios_by_key);
    for (size_t i = 0; i < ratios->count; i++) {
        if (kept && strcmp(ratios->items[kept - 1]->ratio.key, ratios->items[i]->ratio.key) == 0)
            free(ratios->items[i]);
        else
            ratios->items[kept++] = ratios->items[i];
    }
    ratios->count = kept;
}

statreg_ratios *statreg_ratios_new(const statreg_snapshot *snapshot)
{
    if (!snapshot) {
        srg_fail(-EFAULT, "the snapshot is NULL");
        return NULL;
    }
    statreg_ratios *ratios = calloc(1, sizeof *ratios);
    struct finder *finder = ratios ? malloc(sizeof *finder) : NULL;
    if (finder) {
        finder->snapshot = snapshot;
        finder->found = ratios;
    }
    bool found = finder && find_all(finder);
    free(finder);
    if (found) {
        sort_without_repeats(ratios);
        return ratios;
    }
    statreg_ratios_free(ratios);
    srg_no_memory();
    return NULL;
}

void statreg_ratios_free(statreg_ratios *ratios)
{
    if (!ratios)
        return;
    for (size_t i = 0; i < ratios->count; i++)
        free(ratios->items[i]);
    free((void *)ratios->items);
    free(ratios);
}

const struct statreg_ratio *statreg_ratios_at(const statreg_ratios *ratios, size_t index)
{
    return ratios && index < ratios->count ? &ratios->items[index]->ratio : NULL;
}
