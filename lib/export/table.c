/* The table for people. One pass measures the columns and a second prints, so no row is stored. */
#include <math.h>
#include <sys/param.h>

#include "base/error.h"
#include "export/grid.h"
#include "export/tree.h"
#include "export/units.h"
#include "export/writers.h"

enum column {
    KEY,
    VALUE,
    UNIT,
    SHARE,
    SELF,
    SELF_SHARE,
    COUNT,
    MEAN,
    STDDEV,
    MIN,
    P50,
    P90,
    P99,
    MAX,
    WARMUPS,
    WORK,
    RATE,
    MARK,
    COLUMNS
};

enum {
    INDENT = 2,
    DEEPEST_INDENT = 32 /* in levels. Deeper nodes are numbered, or every row would be as wide. */
};

struct row {
    const char *prefix;        /* of the key, or NULL */
    const char *text[COLUMNS]; /* NULL where the kind lacks the figure */
    const struct srg_unit *unit;
    char (*scratch)[SRG_NUMBER_MAX]; /* room for each column's number */
};

_Static_assert((int)COLUMNS <= SRG_GRID_COLUMNS, "the grid holds every column");

static const char *const headings[COLUMNS] = {
    [SHARE] = "%",   [SELF] = "self",     [SELF_SHARE] = "%", [COUNT] = "count",
    [MEAN] = "mean", [STDDEV] = "stddev", [MIN] = "min",      [P50] = "p50",
    [P90] = "p90",   [P99] = "p99",       [MAX] = "max",      [WARMUPS] = "warm-ups",
    [WORK] = "work", [RATE] = "work/s",
};

static const char undefined[] = "-", parallel[] = "parallel";

/* Takes the end of what was just formatted into the column's scratch. */
static void set_text(struct row *row, enum column column, char *end)
{
    *end = '\0';
    row->text[column] = row->scratch[column];
}

static void set_real(struct row *row, enum column column, double value)
{
    set_text(row, column, srg_format_readable(row->scratch[column], value, row->unit));
}

static void set_integer(struct row *row, enum column column, int64_t value)
{
    if (row->unit)
        set_real(row, column, (double)value);
    else
        set_text(row, column, srg_format_int(row->scratch[column], value));
}

static void set_derived(struct row *row, enum column column, double value)
{
    if (isnan(value))
        row->text[column] = undefined;
    else
        set_real(row, column, value);
}

/* A total stays exact, with its readable form beside it. */
static void set_total(struct row *row, int64_t total)
{
    set_text(row, VALUE, srg_format_int(row->scratch[VALUE], total));
    if (row->unit) {
        row->scratch[UNIT][0] = '(';
        char *end = srg_format_readable(row->scratch[UNIT] + 1, (double)total, row->unit);
        *end = ')';
        set_text(row, UNIT, end + 1);
    }
}

static void set_count(struct row *row, const struct statreg_stat *stat)
{
    set_text(row, COUNT, srg_format_uint(row->scratch[COUNT], stat->count));
}

static void set_samples(struct row *row, const struct statreg_stat *stat)
{
    if (stat->count == 0 && statreg_stat_sum(stat) == 0)
        row->text[VALUE] = undefined;
    else if (row->unit)
        set_real(row, VALUE, statreg_stat_sum(stat));
    else
        set_text(row, VALUE, srg_format_int128(row->scratch[VALUE], stat->sum));
    set_count(row, stat);
    set_derived(row, MEAN, statreg_stat_mean(stat));
}

static void set_extremes(struct row *row, const struct statreg_stat *stat)
{
    if (stat->count == 0) {
        row->text[MIN] = row->text[MAX] = undefined;
    } else if (stat->kind == STATREG_REAL_GAUGE) {
        set_real(row, MIN, stat->real_min);
        set_real(row, MAX, stat->real_max);
    } else {
        set_integer(row, MIN, stat->min);
        set_integer(row, MAX, stat->max);
    }
}

static void set_figures(struct row *row, const struct statreg_stat *stat)
{
    switch (stat->kind) {
    case STATREG_COUNTER:
    case STATREG_DETAILED:
        set_total(row, stat->value);
        return;
    case STATREG_GAUGE:
        set_integer(row, VALUE, stat->value);
        break;
    case STATREG_REAL_GAUGE:
        set_real(row, VALUE, stat->real);
        break;
    case STATREG_AVG:
        set_samples(row, stat);
        return;
    case STATREG_STDDEV:
        set_samples(row, stat);
        set_extremes(row, stat);
        set_derived(row, STDDEV, statreg_stat_stddev(stat));
        return;
    case STATREG_TIMER:
        set_samples(row, stat);
        set_extremes(row, stat);
        row->text[MARK] = stat->parallel ? parallel : NULL;
        return;
    case STATREG_REGION:
        set_samples(row, stat);
        set_extremes(row, stat);
        set_text(row, WARMUPS, srg_format_uint(row->scratch[WARMUPS], stat->warmups));
        set_text(row, WORK, srg_format_uint(row->scratch[WORK], stat->work));
        row->unit = NULL; /* a rate is not a time */
        set_derived(row, RATE, statreg_stat_rate(stat));
        return;
    case STATREG_HISTOGRAM:
        set_samples(row, stat);
        set_extremes(row, stat);
        set_derived(row, P50, statreg_stat_quantile(stat, 0.5));
        set_derived(row, P90, statreg_stat_quantile(stat, 0.9));
        set_derived(row, P99, statreg_stat_quantile(stat, 0.99));
        return;
    }
    if (stat->options->range) {
        set_count(row, stat);
        set_extremes(row, stat);
    }
}

static void add_row(struct srg_grid *grid, const struct row *row)
{
    srg_grid_add(grid, row->prefix ? row->prefix : "", row->text, COLUMNS);
}

static void add_stat(struct srg_grid *grid, const struct statreg_stat *stat)
{
    const struct statreg_options *options = stat->options;
    char scratch[COLUMNS][SRG_NUMBER_MAX];
    struct row row = {.unit = srg_unit_find(options->unit), .scratch = scratch};

    row.text[KEY] = stat->key;
    row.text[UNIT] = row.unit ? NULL : options->unit;
    set_figures(&row, stat);
    add_row(grid, &row);

    row.prefix = "  ";
    for (size_t i = 0; stat->kind == STATREG_DETAILED && i < options->detail_count; i++) {
        row.text[KEY] = options->details[i];
        set_total(&row, (int64_t)statreg_stat_bin(stat, i));
        add_row(grid, &row);
    }
}

static void set_share(struct row *row, enum column column, double part, double whole)
{
    set_text(row, column, srg_format_share(row->scratch[column], part, whole));
}

static void add_node(struct srg_grid *grid, const struct statreg_tree_node *node, double whole,
                     bool indented)
{
    char scratch[COLUMNS][SRG_NUMBER_MAX];
    char prefix[INDENT * (DEEPEST_INDENT + 1) + SRG_NUMBER_MAX] = "";
    size_t indent = indented ? INDENT * MIN(node->depth, DEEPEST_INDENT + 1) : 0;
    struct row row = {.unit = srg_unit_find("ns"), .scratch = scratch};
    const struct statreg_stat calls = {
        .kind = STATREG_TIMER, .count = node->count, .min = node->min, .max = node->max};

    row.text[KEY] = node->name;
    row.prefix = memset(prefix, ' ', indent);
    if (node->depth > DEEPEST_INDENT)
        stpcpy(srg_format_uint(stpcpy(prefix + indent, "["), node->depth), "] ");
    set_real(&row, VALUE, node->total);
    set_share(&row, SHARE, node->total, whole);
    set_real(&row, SELF, node->self);
    set_share(&row, SELF_SHARE, node->self, whole);
    set_count(&row, &calls);
    set_extremes(&row, &calls);
    if (node->max == 0 && node->total > 0) /* an ML-Agents file has no extremes */
        row.text[MIN] = row.text[MAX] = undefined;
    row.text[MARK] = node->parallel ? parallel : NULL;
    add_row(grid, &row);
}

/* What one table lists: a tree, or else stats. */
struct listing {
    const char *key_heading, *value_heading;
    const statreg_tree *tree;
    bool indented;
    const statreg_snapshot *snapshot;
    size_t count;
    const size_t *order;                    /* NULL for that of the keys */
    bool (*wanted)(enum statreg_kind kind); /* NULL for all */
};

static void add_rows(struct srg_grid *grid, const struct listing *listing)
{
    const struct statreg_tree_node *root = statreg_tree_at(listing->tree, 0), *node;
    struct statreg_stat stat;

    for (size_t i = 0; root && (node = statreg_tree_at(listing->tree, i)); i++)
        add_node(grid, node, root->total, listing->indented);
    for (size_t i = 0; i < listing->count; i++) {
        statreg_snapshot_at(listing->snapshot, listing->order ? listing->order[i] : i, &stat);
        if (!listing->wanted || listing->wanted(stat.kind))
            add_stat(grid, &stat);
    }
}

/* Without rows it writes nothing, and returns false. */
static bool put_table(struct srg_output *out, const struct listing *listing, bool follows_another)
{
    struct srg_grid grid = {.columns = {[KEY].is_text = true, [UNIT].is_text = true}};
    struct row heading = {.text = {[KEY] = listing->key_heading, [VALUE] = listing->value_heading}};

    add_rows(&grid, listing);
    if (grid.columns[VALUE].width == 0)
        return false;
    for (enum column column = UNIT; column < COLUMNS; column++)
        if (grid.columns[column].width > 0)
            heading.text[column] = headings[column];
    add_row(&grid, &heading);

    grid.out = out;
    if (follows_another)
        srg_put_char(out, '\n');
    add_row(&grid, &heading);
    add_rows(&grid, listing);
    return true;
}

void srg_write_table(struct srg_output *out, const statreg_snapshot *snapshot, const size_t *order,
                     size_t count)
{
    const struct listing chosen = {"key", "value", .snapshot = snapshot, .count = count,
                                   .order = order};

    if (!put_table(out, &chosen, false))
        srg_put(out, "key  value\n");
}

static bool is_plain(enum statreg_kind kind)
{
    return kind != STATREG_TIMER && kind != STATREG_REGION;
}

static bool is_region(enum statreg_kind kind)
{
    return kind == STATREG_REGION;
}

int srg_write_tables(struct srg_output *out, const statreg_snapshot *snapshot)
{
    size_t count = statreg_snapshot_count(snapshot);
    statreg_tree tree;
    const struct listing listings[] = {
        {"key", "value", .snapshot = snapshot, .count = count, .wanted = is_plain},
        {"region", "total", .snapshot = snapshot, .count = count, .wanted = is_region},
        {"timer", "total", .tree = &tree, .indented = true},
    };
    bool written = false;

    if (!srg_tree_fill(&tree, snapshot, STATREG_BY_PATH))
        return srg_no_memory();
    for (size_t i = 0; i < sizeof listings / sizeof *listings; i++)
        written |= put_table(out, &listings[i], written);
    if (!written)
        srg_write_table(out, snapshot, NULL, 0);
    srg_tree_clear(&tree);
    return 0;
}

int srg_write_timers_flat(struct srg_output *out, const statreg_snapshot *snapshot)
{
    statreg_tree tree;

    if (!srg_tree_fill(&tree, snapshot, STATREG_BY_NAME))
        return srg_no_memory();
    if (!put_table(out, &(struct listing){"name", "total", .tree = &tree}, false))
        srg_put(out, "name  total\n");
    srg_tree_clear(&tree);
    return 0;
}
