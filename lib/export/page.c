#include "export/page.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/array.h"
#include "snapshot/round.h"
#include "snapshot/snapshot.h"

static void free_page(struct srg_attachment *attachment)
{
    struct srg_page *page = (struct srg_page *)attachment;
    srg_output_free(&page->text);
    free(page->series);
    free(page->families);
    free(page);
}

static bool list_series(struct srg_page *page, const statreg_snapshot *snapshot)
{
    size_t count = statreg_snapshot_count(snapshot), room = 0;
    const struct srg_part *part;
    struct statreg_stat stat;

    for (uint32_t i = 0; i < count && statreg_snapshot_at(snapshot, i, &stat) == 0; i++) {
        for (uint64_t figures = statreg_stat_figures(&stat);
             (part = srg_take_part(stat.kind, &figures));) {
            if (!srg_grow(&page->series, &room, MAX(count, page->series_count + 1),
                          sizeof *page->series))
                return false;
            unsigned decimals = srg_base_unit(&stat, part).decimals;
            page->series[page->series_count++] = (struct srg_series){
                .part = part,
                .stat = i,
                .decimals = (uint8_t)decimals,
                .bare_counter = stat.kind == STATREG_COUNTER && decimals == 0,
            };
        }
    }
    return true;
}

static int compare_name(const char *name, size_t length, const struct srg_series *series)
{
    int order = memcmp(name, series->text, MIN(length, series->name_length));
    return order ? order : (int)length - series->name_length;
}

/* Equal if the two would write the same sample. Only a gauge's sample has its family's name. */
static int compare_series(const void *left, const void *right)
{
    const struct srg_series *a = left, *b = right;
    int order = compare_name(a->text, a->name_length, b);
    if (order == 0)
        order = (a->part->type == STATREG_METRIC_GAUGE) - (b->part->type == STATREG_METRIC_GAUGE);
    return order ? order : strcmp(a->text + a->name_length, b->text + b->name_length);
}

static bool name_and_sort(struct srg_page *page, const statreg_snapshot *snapshot)
{
    struct statreg_stat stat;

    page->text.next = page->text.start;
    for (size_t i = 0; i < page->series_count; i++) {
        statreg_snapshot_at(snapshot, page->series[i].stat, &stat);
        srg_put_series(&page->text, &stat, page->series[i].part, page->series[i].keyed);
        srg_put_char(&page->text, '\0');
    }
    if (page->text.error)
        return false;
    const char *text = page->text.start;
    for (size_t i = 0; i < page->series_count; i++) {
        struct srg_series *series = &page->series[i];
        series->text = text;
        series->length = (uint32_t)strlen(text);
        series->name_length = (uint16_t)strcspn(text, "{");
        text += series->length + 1;
    }
    qsort(page->series, page->series_count, sizeof *page->series, compare_series);
    return true;
}

/* Both twins get their key: if one kept the plain series, it might go on with another's figures. */
static bool mark_twins(struct srg_page *page)
{
    bool found = false;
    for (size_t i = 1; i < page->series_count; i++)
        if (compare_series(&page->series[i - 1], &page->series[i]) == 0)
            found = page->series[i - 1].keyed = page->series[i].keyed = true;
    return found;
}

static const char *agreed(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0 ? a : NULL;
}

static void describe_family(struct srg_page_family *family, const statreg_snapshot *snapshot)
{
    const struct srg_series *first = family->first;
    bool has_help = false;
    struct statreg_stat stat;

    family->steady =
        first->part->type == STATREG_METRIC_COUNTER || first->part->type == STATREG_METRIC_GAUGE;
    family->fine = first->part->type == STATREG_METRIC_HISTOGRAM;
    for (const struct srg_series *series = first; series < family->end; series++) {
        statreg_snapshot_at(snapshot, series->stat, &stat);
        const struct statreg_options *options = stat.options;
        const char *unit = srg_base_unit(&stat, series->part).name;
        const char *odd_unit = unit || srg_is_tally(series->part) ? NULL : options->unit;

        family->unit = series == first ? unit : agreed(family->unit, unit);
        family->odd_unit = series == first ? odd_unit : agreed(family->odd_unit, odd_unit);
        family->mixed |= series->part->type != first->part->type;
        family->steady &= !family->mixed && series->part->figure != STATREG_FIGURE_DETAILS;
        family->fine &= !family->mixed && srg_has_fine_buckets(options);
        const char *help = stat.kind == STATREG_TIMER ? "Time in a scope" : options->help;
        if (series == first || (help && !has_help)) {
            has_help = help;
            family->help = has_help ? help : options->field ? options->field : stat.name;
            family->note = series->part->note;
        }
    }
    size_t length = first->name_length;
    srg_strip_word(first->text, &length, "total");
    if (family->unit && !srg_strip_word(first->text, &length, family->unit))
        family->unit = NULL;
}

struct name {
    const char *text;
    size_t length;
    const char *ending; /* follows those bytes */
};

static int compare_family(const void *key, const void *family)
{
    const struct name *name = key;
    struct srg_series rest = *((const struct srg_page_family *)family)->first;
    int order = memcmp(name->text, rest.text, MIN(name->length, rest.name_length));

    if (order || name->length > rest.name_length)
        return order ? order : 1;
    rest.text += name->length;
    rest.name_length = (uint16_t)(rest.name_length - name->length);
    return compare_name(name->ending, strlen(name->ending), &rest);
}

static const struct srg_page_family *find_family(const struct srg_page *page, struct name name)
{
    return bsearch(&name, page->families, page->family_count, sizeof *page->families,
                   compare_family);
}

/* OpenMetrics drops _total from a counter's family name, and reserves x_created beside any x. */
static bool is_shadowed(const struct srg_page *page, const struct srg_series *counter)
{
    struct name name = {counter->text, counter->name_length, ""};

    srg_strip_word(name.text, &name.length, "total");
    if (find_family(page, name))
        return true;
    const char *word = srg_strip_sample_word(name.text, &name.length);
    if (!word || strcmp(word, "total") == 0)
        return false;
    const struct srg_page_family *owner = find_family(page, name);
    if (owner && owner->first->part->type != STATREG_METRIC_GAUGE)
        return true;
    name.ending = "_total";
    return strcmp(word, "created") == 0 && find_family(page, name);
}

static bool list_families(struct srg_page *page, const statreg_snapshot *snapshot)
{
    const struct srg_series *next = page->series, *end = next + page->series_count;

    for (size_t room = 0; next < end;) {
        if (!srg_grow(&page->families, &room, page->family_count + 1, sizeof *page->families))
            return false;
        struct srg_page_family *family = &page->families[page->family_count++];
        family->first = next;
        while (next < end && compare_name(next->text, next->name_length, family->first) == 0)
            next++;
        family->end = next;
        describe_family(family, snapshot);
    }
    for (size_t i = 0; i < page->family_count; i++)
        if (page->families[i].first->part->type == STATREG_METRIC_COUNTER)
            page->families[i].shadowed = is_shadowed(page, page->families[i].first);
    return true;
}

static bool fill_page(struct srg_page *page, const statreg_snapshot *snapshot)
{
    if (!list_series(page, snapshot))
        return false;
    if (page->series_count == 0)
        return true;
    return name_and_sort(page, snapshot) && (!mark_twins(page) || name_and_sort(page, snapshot)) &&
           list_families(page, snapshot);
}

const struct srg_page *srg_page_of(const statreg_snapshot *snapshot)
{
    static const struct srg_page empty;
    static uint64_t editions;

    if (!snapshot->catalog)
        return &empty;
    struct srg_attachment *attached = srg_catalog_attachment(snapshot->catalog);
    if (attached)
        return (const struct srg_page *)attached;

    struct srg_page *page = calloc(1, sizeof *page);
    if (!page)
        return NULL;
    page->attachment.destroy = free_page;
    page->edition = __atomic_add_fetch(&editions, 1, __ATOMIC_RELAXED);
    srg_output_start(&page->text, NULL);
    if (!fill_page(page, snapshot)) {
        free_page(&page->attachment);
        return NULL;
    }
    return (const struct srg_page *)srg_catalog_attach(snapshot->catalog, &page->attachment);
}
