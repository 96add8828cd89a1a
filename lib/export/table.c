/* The table for people. One pass measures the columns and a second prints, so no row is stored. */
#include <statreg/ratio.h>
#include <sys/param.h>

#include "base/error.h"
#include "export/grid.h"
#include "export/text.h"
#include "export/tree.h"
#include "export/writers.h"
#include "snapshot/snapshot.h"

enum column {
    KEY,
    VALUE,
    UNIT,
    PERCENT,
    SELF,
    SELF_PERCENT,
    CPU_TIME,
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

_Static_assert((int)COLUMNS <= SRG_GRID_COLUMNS, "the grid holds every column");

/* A column without a `figure` is filled by name. */
static const struct {
    const char *heading;
    enum statreg_figure figure;
} table_columns[COLUMNS] = {
    [PERCENT] = {.heading = "%"},           [SELF] = {.heading = "self"},
    [SELF_PERCENT] = {.heading = "%"},      [COUNT] = {"count", STATREG_FIGURE_COUNT},
    [MEAN] = {"mean", STATREG_FIGURE_MEAN}, [STDDEV] = {"stddev", STATREG_FIGURE_STDDEV},
    [MIN] = {"min", STATREG_FIGURE_MIN},    [P50] = {"p50", STATREG_FIGURE_P50},
    [P90] = {"p90", STATREG_FIGURE_P90},    [P99] = {"p99", STATREG_FIGURE_P99},
    [MAX] = {"max", STATREG_FIGURE_MAX},    [WARMUPS] = {"warm-ups", STATREG_FIGURE_WARMUPS},
    [WORK] = {"work", STATREG_FIGURE_WORK}, [RATE] = {"work/s", STATREG_FIGURE_RATE},
    [CPU_TIME] = {.heading = "cpu"},
};

/* A total stays exact, with its readable form beside it. */
static void set_total(struct srg_row *row, struct srg_value total, const struct srg_unit *unit)
{
    srg_row_set(row, VALUE, total, NULL);
    if (unit) {
        stpcpy(srg_format_readable(stpcpy(row->numbers[UNIT], "("), srg_value_real(total), unit),
               ")");
        row->cells[UNIT] = row->numbers[UNIT];
    }
}

static void set_figures(struct srg_row *row, const struct statreg_stat *stat, uint64_t figures,
                        const struct srg_unit *unit)
{
    for (enum column column = COUNT; column < MARK; column++) {
        enum statreg_figure figure = table_columns[column].figure;
        if (figures & STATREG_FIGURE_BIT(figure))
            srg_row_set(row, column, srg_value_of(stat, figure),
                        statreg_figure_get_info(figure)->has_unit ? unit : NULL);
    }
    row->cells[MARK] = stat->parallel ? "parallel" : NULL;
}

static void add_stat_row(struct srg_grid *grid, const struct statreg_stat *stat)
{
    const struct statreg_options *options = stat->options;
    const struct srg_unit *unit = srg_unit_find(options->unit);
    uint64_t figures = statreg_stat_figures(stat);
    struct srg_row row;

    srg_row_start(&row, "", stat->key);
    row.cells[UNIT] = unit ? NULL : options->unit;
    if (srg_kinds[stat->kind].is_gauge)
        srg_row_set(&row, VALUE, srg_value_of(stat, STATREG_FIGURE_VALUE), unit);
    else if (figures & SRG_FIGURE(VALUE))
        set_total(&row, srg_steps(stat, stat->value), unit);
    else if (stat->count || srg_from_int128(stat->sum))
        srg_row_set(&row, VALUE, srg_value_of(stat, STATREG_FIGURE_SUM), unit);
    else
        row.cells[VALUE] = "-";
    set_figures(&row, stat, figures, unit);
    srg_grid_add_row(grid, &row);

    row.prefix = "  ";
    for (size_t i = 0; i < options->detail_count; i++) {
        row.cells[KEY] = options->details[i];
        set_total(&row, srg_whole((int64_t)statreg_stat_bin(stat, i)), unit);
        srg_grid_add_row(grid, &row);
    }
}

static void add_node_row(struct srg_grid *grid, const struct statreg_tree_node *node, double whole,
                         bool indented)
{
    const struct srg_unit *ns = srg_unit_find("ns");
    struct statreg_stat calls = {.kind = STATREG_TIMER,
                                 .count = node->count,
                                 .min = node->min,
                                 .max = node->max,
                                 .parallel = node->parallel,
                                 .unknown = node->unknown};
    char prefix[INDENT * (DEEPEST_INDENT + 1) + SRG_NUMBER_MAX] = "";
    size_t indent = indented ? INDENT * MIN(node->depth, DEEPEST_INDENT + 1) : 0;
    struct srg_row row;

    srg_row_start(&row, memset(prefix, ' ', indent), node->name);
    if (node->depth > DEEPEST_INDENT)
        stpcpy(srg_format_uint(stpcpy(prefix + indent, "["), node->depth), "] ");
    srg_row_set(&row, VALUE, srg_derived(node->total), ns);
    srg_row_set_percent(&row, PERCENT, node->total, whole);
    srg_row_set(&row, SELF, srg_derived(node->self), ns);
    srg_row_set_percent(&row, SELF_PERCENT, node->self, whole);
    if (node->cpu_count)
        srg_row_set(&row, CPU_TIME, srg_derived(node->cpu), ns);
    if (node->max == 0 && node->total > 0) /* an ML-Agents file has no extremes */
        calls.unknown = (struct statreg_unknown){true, true};
    set_figures(&row, &calls, SRG_FIGURE(COUNT) | SRG_FIGURE(MIN) | SRG_FIGURE(MAX), ns);
    srg_grid_add_row(grid, &row);
}

/* What one table lists: a tree, or else stats. */
struct listing {
    const char *key_heading, *value_heading;
    const statreg_tree *tree;
    bool indented;
    const statreg_snapshot *snapshot;
    size_t count;
    const size_t *order;                       /* NULL for that of the keys */
    bool (*wanted)(const struct srg_key *key); /* NULL for all */
};

static void add_listing_rows(struct srg_grid *grid, const struct listing *listing)
{
    const struct statreg_tree_node *root = statreg_tree_at(listing->tree, 0), *node;
    struct statreg_stat stat;

    for (size_t i = 0; root && (node = statreg_tree_at(listing->tree, i)); i++)
        add_node_row(grid, node, root->total, listing->indented);
    for (size_t i = 0; i < listing->count; i++) {
        size_t index = listing->order ? listing->order[i] : i;
        if ((!listing->wanted || listing->wanted(listing->snapshot->catalog->keys[index])) &&
            statreg_snapshot_at(listing->snapshot, index, &stat) == 0)
            add_stat_row(grid, &stat);
    }
}

/* Without rows it writes nothing, and returns false. */
static bool put_stat_table(struct srg_output *out, const struct listing *listing,
                           bool follows_another)
{
    struct srg_grid grid = {.columns = {[KEY].is_text = true, [UNIT].is_text = true}};
    const char *headings[COLUMNS] = {listing->key_heading, listing->value_heading};

    srg_load_widths();
    add_listing_rows(&grid, listing);
    if (grid.columns[VALUE].width == 0)
        return false;
    for (enum column column = UNIT; column < COLUMNS; column++)
        if (grid.columns[column].width > 0)
            headings[column] = table_columns[column].heading;
    srg_grid_add(&grid, "", headings, COLUMNS);

    grid.out = out;
    if (follows_another)
        srg_put_char(out, '\n');
    srg_grid_add(&grid, "", headings, COLUMNS);
    add_listing_rows(&grid, listing);
    return true;
}

void srg_write_table(struct srg_output *out, const statreg_snapshot *snapshot, const size_t *order,
                     size_t count)
{
    const struct listing chosen = {"key", "value", .snapshot = snapshot, .count = count,
                                   .order = order};

    if (!put_stat_table(out, &chosen, false))
        srg_put(out, "key  value\n");
}

static void add_ratios(struct srg_grid *grid, const statreg_ratios *ratios)
{
    static const char *const headings[] = {"ratio", "value", "numerator", "denominator"};
    const struct statreg_ratio *ratio;
    struct srg_row row;

    srg_grid_add(grid, "", headings, sizeof headings / sizeof *headings);
    for (size_t i = 0; (ratio = statreg_ratios_at(ratios, i)); i++) {
        srg_row_start(&row, "", ratio->key);
        srg_row_set(&row, 1, srg_derived(ratio->value), NULL);
        srg_row_set(&row, 2, srg_derived(ratio->numerator), NULL);
        srg_row_set(&row, 3, srg_derived(ratio->denominator), NULL);
        srg_grid_add_row(grid, &row);
    }
}

/* It always follows another table, which has the ratios' stats. */
static void put_ratios(struct srg_output *out, const statreg_ratios *ratios)
{
    struct srg_grid grid = {.columns = {[KEY].is_text = true}};

    add_ratios(&grid, ratios);
    grid.out = out;
    srg_put_char(out, '\n');
    add_ratios(&grid, ratios);
}

static bool is_plain(const struct srg_key *key)
{
    return !srg_kinds[key->kind].is_profile;
}

/* The tree shows the CPU times. */
static bool is_plain_beside_tree(const struct srg_key *key)
{
    return is_plain(key) && !srg_is_scope_cpu(key->kind, key->text);
}

static bool is_region(const struct srg_key *key)
{
    return srg_kinds[key->kind].is_profile && key->kind != STATREG_TIMER;
}

int srg_write_tables(struct srg_output *out, const statreg_snapshot *snapshot)
{
    size_t count = statreg_snapshot_count(snapshot);
    statreg_tree tree;
    bool written = false;
    statreg_ratios *ratios = statreg_ratios_new(snapshot);

    if (!ratios || !srg_tree_fill(&tree, snapshot, STATREG_BY_PATH)) {
        statreg_ratios_free(ratios);
        return srg_no_memory();
    }
    const struct listing listings[] = {
        {"key", "value", .snapshot = snapshot, .count = count,
         .wanted = tree.count ? is_plain_beside_tree : is_plain},
        {"region", "total", .snapshot = snapshot, .count = count, .wanted = is_region},
        {"timer", "total", .tree = &tree, .indented = true},
    };
    for (size_t i = 0; i < sizeof listings / sizeof *listings; i++)
        written |= put_stat_table(out, &listings[i], written);
    if (!written)
        srg_write_table(out, snapshot, NULL, 0);
    if (statreg_ratios_at(ratios, 0))
        put_ratios(out, ratios);
    statreg_ratios_free(ratios);
    srg_tree_clear(&tree);
    return 0;
}

int srg_write_timers_flat(struct srg_output *out, const statreg_snapshot *snapshot)
{
    statreg_tree tree;

    if (!srg_tree_fill(&tree, snapshot, STATREG_BY_NAME))
        return srg_no_memory();
    if (!put_stat_table(out, &(struct listing){"name", "total", .tree = &tree}, false))
        srg_put(out, "name  total\n");
    srg_tree_clear(&tree);
    return 0;
}
