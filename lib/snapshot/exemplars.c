#include "snapshot/exemplars.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/array.h"
#include "snapshot/buckets.h"
#include "snapshot/kinds.h"

/* These ranges end where scrapes' buckets do: at 0, then at 1, 2.5 and 5 of each power of ten. */
static size_t round_range(int64_t value, int64_t last_bound)
{
    size_t range = value > 0;
    for (int64_t power = 1; power < value && power <= last_bound; power *= 10)
        range += 1U + (value > power * 5 / 2) + (value > power * 5);
    return range;
}

size_t srg_exemplar_range(const struct statreg_options *options, int64_t value)
{
    /* Comparing every bound would be too slow for an update. */
    size_t last = STATREG_ROUND_BOUND_COUNT_ - 1;
    if (options->bound_count == last + 1 && options->bounds[last] == statreg_round_bounds_[last])
        return round_range(value, options->bounds[last]);
    if (options->bound_count)
        return srg_bucket_of(options, value) * STATREG_MAX_EXEMPLARS /
               MAX(options->bound_count + 1, STATREG_MAX_EXEMPLARS);
    size_t range = value < 2 ? (size_t)value : 65 - (size_t)__builtin_clzll((uint64_t)value - 1);
    return MIN(range, STATREG_MAX_EXEMPLARS - 1);
}

bool srg_is_id(const char *text, size_t limit)
{
    size_t length = 0;
    while (length < limit && text[length] >= ' ' && text[length] <= '~')
        length++;
    return !text[length];
}

const char *srg_exemplar_fault(const struct statreg_stat *stat)
{
    if (stat->exemplar_count && !srg_kind_has(stat->kind, STATREG_FIGURE_BUCKETS))
        return "only a histogram has exemplars";
    if (stat->exemplar_count > STATREG_MAX_EXEMPLARS || (stat->exemplar_count && !stat->exemplars))
        return "the exemplars are NULL, or more than 64";
    for (size_t i = 0; i < stat->exemplar_count; i++) {
        const struct statreg_exemplar *exemplar = &stat->exemplars[i];
        if (exemplar->value < 0 || exemplar->time_ns < 0)
            return "an exemplar's value or time is negative";
        if (!*exemplar->trace_id || !srg_is_id(exemplar->trace_id, STATREG_MAX_TRACE_ID) ||
            !srg_is_id(exemplar->span_id, STATREG_MAX_SPAN_ID))
            return "an exemplar's id is empty, too long or not printable ASCII";
    }
    return NULL;
}

bool srg_exemplar_fits(const struct statreg_exemplar *exemplar, const struct statreg_stat *stat)
{
    return exemplar->value >= stat->min && exemplar->value <= stat->max &&
           statreg_stat_bin(stat, srg_bucket_of(stat->options, exemplar->value));
}

/* Ties are broken, so that a merge does not depend on its order. */
static bool is_later(const struct statreg_exemplar *a, const struct statreg_exemplar *b)
{
    if (a->time_ns != b->time_ns)
        return a->time_ns > b->time_ns;
    if (a->value != b->value)
        return a->value > b->value;
    int order = strcmp(a->trace_id, b->trace_id);
    return (order ? order : strcmp(a->span_id, b->span_id)) > 0;
}

const struct statreg_exemplar *statreg_stat_exemplar(const struct statreg_stat *stat, int64_t above,
                                                     int64_t up_to)
{
    const struct statreg_exemplar *latest = NULL;
    for (size_t i = 0; stat && i < stat->exemplar_count; i++) {
        const struct statreg_exemplar *exemplar = &stat->exemplars[i];
        if (exemplar->value > above && exemplar->value <= up_to &&
            (!latest || is_later(exemplar, latest)))
            latest = exemplar;
    }
    return latest;
}

bool srg_exemplars_reserve(struct srg_exemplars *all, size_t record, size_t more)
{
    if (!more)
        return true;
    if (!srg_grow(&all->by_record, &all->room, record + 1, sizeof *all->by_record))
        return false;
    struct srg_exemplar_list *list = &all->by_record[record];
    return srg_grow(&list->items, &list->room, MIN(list->count + more, STATREG_MAX_EXEMPLARS),
                    sizeof *list->items);
}

static void add_one(struct srg_exemplar_list *list, const struct statreg_options *options,
                    const struct statreg_exemplar *exemplar)
{
    size_t range = srg_exemplar_range(options, exemplar->value), at = list->count;
    while (at && srg_exemplar_range(options, list->items[at - 1].value) >= range)
        at--;
    struct statreg_exemplar *item = &list->items[at];
    if (at == list->count || srg_exemplar_range(options, item->value) != range)
        memmove(item + 1, item, (list->count++ - at) * sizeof *item);
    else if (!is_later(exemplar, item))
        return;
    *item = *exemplar;
}

void srg_exemplars_add(struct srg_exemplars *all, size_t record, const struct statreg_stat *stat)
{
    for (size_t i = 0; i < stat->exemplar_count; i++)
        add_one(&all->by_record[record], stat->options, &stat->exemplars[i]);
}

void srg_exemplars_subtract(struct srg_exemplars *all, size_t record,
                            const struct statreg_stat *interval, const struct statreg_stat *earlier)
{
    if (record >= all->room)
        return;
    struct srg_exemplar_list *list = &all->by_record[record];
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        const struct statreg_exemplar *item = &list->items[i];
        const struct statreg_exemplar *old =
            statreg_stat_exemplar(earlier, item->value - 1, item->value);
        if (srg_exemplar_fits(item, interval) && (!old || old->time_ns != item->time_ns))
            list->items[kept++] = *item;
    }
    list->count = kept;
}

bool srg_exemplars_copy(struct srg_exemplars *into, const struct srg_exemplars *from)
{
    for (size_t i = 0; i < from->room; i++)
        if (!srg_exemplars_reserve(into, i, from->by_record[i].count))
            return false;
    srg_exemplars_clear(into);
    for (size_t i = 0; i < from->room; i++) {
        const struct srg_exemplar_list *list = &from->by_record[i];
        if (list->count) {
            memcpy(into->by_record[i].items, list->items, list->count * sizeof *list->items);
            into->by_record[i].count = list->count;
        }
    }
    return true;
}

void srg_exemplars_clear(struct srg_exemplars *all)
{
    for (size_t i = 0; i < all->room; i++)
        all->by_record[i].count = 0;
}

void srg_exemplars_free(struct srg_exemplars *all)
{
    for (size_t i = 0; i < all->room; i++)
        free(all->by_record[i].items);
    free(all->by_record);
}
