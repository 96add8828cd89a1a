/* The table. Columns have fixed widths, so that they stay put while figures change. */
#include <curses.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <statreg/format.h>

#include "common/figure.h"
#include "common/message.h"
#include "top/state.h"
#include "top/terminal.h"

enum {
    NARROWEST_NAME = 24,
    SHORTEST_TREND = 10,
    INDENT = 2,
    DEEPEST_INDENT = 32, /* in levels */
    GAP = 1,
};

/* Where the screen is narrow, the columns with the greatest `rank` go first. */
static const struct {
    const char *title;
    int width, rank;
    bool for_stats, for_timers, sorts;
} columns[COLUMNS] = {
    [NAME] = {"name", 0, 0, true, true, true},
    [VALUE] = {"value", 11, 1, true, false, true},
    [RATE] = {"rate", 11, 2, true, false, true},
    [TREND] = {"trend", SHORTEST_TREND + 1, 3, true, false, false},
    [TOTAL] = {"total", 9, 1, false, true, true},
    [TOTAL_PERCENT] = {"%", 7, 4, false, true, false},
    [SELF] = {"self", 9, 2, false, true, true},
    [SELF_PERCENT] = {"%", 7, 5, false, true, false},
    [COUNT] = {"count", 9, 6, true, true, true},
    [MEAN] = {"mean", 9, 7, true, false, true},
    [P50] = {"p50", 8, 5, true, false, true},
    [P90] = {"p90", 8, 9, true, false, true},
    [P99] = {"p99", 8, 4, true, false, true},
    [MAX] = {"max", 9, 8, true, true, true},
    [THREADS] = {"", 8, 7, false, true, false},
};

/* 0 for a column that is not shown. */
struct layout {
    int widths[COLUMNS];
};

static bool has_column(enum view view, enum column column)
{
    return view == STATS ? columns[column].for_stats : columns[column].for_timers;
}

enum column next_column(enum view view, enum column column, int step)
{
    do
        column = (enum column)(((int)column + COLUMNS + step) % COLUMNS);
    while (!has_column(view, column) || !columns[column].sorts);
    return column;
}

const char *column_title(enum view view, enum column column)
{
    return view == STATS && column == NAME ? "key" : columns[column].title;
}

static struct layout lay_out(enum view view, enum column sorted)
{
    struct layout layout = {0};
    int spare = COLS - 1 - MAX(MIN(NARROWEST_NAME, COLS / 2), COLS / 3 - 2);

    for (int rank = 0; rank < COLUMNS; rank++) {
        for (enum column column = VALUE; column < COLUMNS; column++) {
            int width = columns[column].width + GAP;
            if (has_column(view, column) && (column == sorted ? 0 : columns[column].rank) == rank &&
                width <= spare)
                spare -= layout.widths[column] = width;
        }
    }
    if (layout.widths[TREND])
        layout.widths[TREND] += MIN(spare, TREND_LENGTH - SHORTEST_TREND);
    layout.widths[NAME] = COLS - 1;
    for (enum column column = VALUE; column < COLUMNS; column++)
        layout.widths[NAME] -= layout.widths[column];
    return layout;
}

static void put_right(const char *text, int width)
{
    int spaces = MAX(width - (int)statreg_write_text(text, NULL), GAP);
    printw("%*s", spaces, "");
    put_clipped(text, 0, width - spaces);
}

/* A figure that is too wide loses its last digits, never its magnitude. */
static void put_figure(long double value, const char *unit, const char *suffix, int width)
{
    char figure[STATREG_FIGURE_SIZE], text[2 * STATREG_FIGURE_SIZE];
    int room = width - GAP;

    statreg_format_figure(figure, (double)value, unit);
    const char *symbol = strchr(figure, ' ');
    int size = snprintf(text, sizeof text, "%s%s", figure, suffix);
    long double number = symbol ? strtold(figure, NULL) : value;
    for (int digits = 5; size > room && digits > 0; digits--)
        size =
            snprintf(text, sizeof text, "%.*Lg%s%s", digits, number, symbol ? symbol : "", suffix);
    put_right(text, width);
}

/* The last digits of a rate would only flicker. */
static long double rough(long double rate)
{
    long double scale = rate == 0 ? 1 : fmaxl(1, powl(10, 2 - floorl(log10l(fabsl(rate)))));
    return roundl(rate * scale) / scale;
}

static void put_trend(const struct row *row, int width)
{
    static const char *const bars[TREND_LEVELS + 1] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    printw("%*s", GAP + 1, "");
    use_style(GRAPH);
    for (int i = TREND_LENGTH - (width - GAP - 1); i < TREND_LENGTH; i++)
        addstr(bars[row->trend[i]]);
    use_style(PLAIN);
}

static void put_row_cell(const struct row *row, const struct statreg_stat *stat, enum column column,
                         int width)
{
    if (column == TREND) {
        put_trend(row, width);
        return;
    }
    long double value = row_figure(row, stat, column);
    if (row->ratio) {
        if (column == VALUE || !isnan(value))
            put_figure(value, NULL, "", width);
        return;
    }
    bool counts = column == COUNT || (column == RATE && has_samples(stat));
    const char *unit = counts ? NULL : stat->options->unit;
    if (column == RATE && !isnan(value))
        put_figure(rough(value), unit, "/s", width);
    else if (column == VALUE || !isnan(value))
        put_figure(value, unit, "", width);
}

static void put_node_cell(const struct statreg_tree_node *node, double whole, enum column column,
                          int width)
{
    long double value = node_figure(node, column);
    if (column == THREADS) {
        put_right(node->parallel ? "parallel" : "", width);
    } else if (column == TOTAL_PERCENT || column == SELF_PERCENT) {
        char text[STATREG_FIGURE_SIZE] = "-";
        if (whole > 0)
            snprintf(text, sizeof text, "%.1Lf%%", 100 * value / whole);
        put_right(text, width);
    } else if (!isnan(value)) {
        put_figure(value, column == COUNT ? NULL : "ns", "", width);
    }
}

/* Returns the name's whole width. */
static size_t put_name(const char *name, size_t depth, size_t pan, int width)
{
    char *text = text_of("%*s%s", INDENT * (int)MIN(depth, DEEPEST_INDENT), "", name);
    size_t whole = statreg_write_text(text, NULL);
    put_clipped(text, pan, width);
    free(text);
    return whole;
}

/* Returns the width that its name would need. */
static size_t draw_line(const struct state *state, const struct layout *layout, int y, size_t index)
{
    const statreg_tree *tree = tree_of(state->frame, state->view);
    const struct statreg_tree_node *node = tree ? statreg_tree_at(tree, index) : NULL;
    const struct row *row = &state->frame->rows[node ? 0 : index];
    struct statreg_stat stat = {0};
    const char *name;
    size_t depth;

    if (node) {
        name = node->name;
        depth = node->depth;
    } else if (row->ratio) {
        name = row->ratio->key;
        depth = 0;
    } else {
        statreg_snapshot_at(state->frame->total, row->stat, &stat);
        depth = row->detail != WHOLE_STAT;
        name = depth ? stat.options->details[row->detail] : stat.key;
    }
    move(y, 0);
    int x = layout->widths[NAME];
    size_t needed = put_name(name, depth, state->pan, x);

    for (enum column column = VALUE; column < COLUMNS; x += layout->widths[column++]) {
        move(y, x);
        if (layout->widths[column] && node)
            put_node_cell(node, statreg_tree_at(tree, 0)->total, column, layout->widths[column]);
        else if (layout->widths[column])
            put_row_cell(row, &stat, column, layout->widths[column]);
    }
    return needed;
}

static void draw_headings(const struct state *state, const struct layout *layout)
{
    struct sort sort = state->sorts[state->view];
    const char *arrow = (sort.column == NAME) != sort.reverse ? "↑" : "↓";

    mvchgat(FIRST_TABLE_LINE, 0, -1, A_REVERSE, 0, NULL);
    int x = 0;
    for (enum column column = NAME; column < COLUMNS; x += layout->widths[column++]) {
        if (!layout->widths[column])
            continue;
        bool sorted = column == sort.column;
        char *title = text_of("%s%s", column_title(state->view, column), sorted ? arrow : "");
        use_style(sorted ? SORTED_HEADING : HEADING);
        move(FIRST_TABLE_LINE, x);
        if (column == NAME)
            put_clipped(title, 0, layout->widths[NAME]);
        else
            put_right(title, layout->widths[column]);
        free(title);
    }
    use_style(PLAIN);
}

void draw_table(struct state *state)
{
    const struct listing *listing = &state->listing;
    struct layout layout = lay_out(state->view, state->sorts[state->view].column);
    size_t shown = MIN((size_t)(LINES - LINES_OF_TRIM), listing->count), widest = 0;

    draw_headings(state, &layout);
    state->first_line = MIN(state->first_line, listing->count - shown);
    for (size_t i = 0; i < shown; i++) {
        size_t needed = draw_line(state, &layout, FIRST_TABLE_LINE + 1 + (int)i,
                                  listing->lines[state->first_line + i]);
        widest = MAX(widest, needed);
    }
    state->furthest_pan = widest - MIN(widest, (size_t)layout.widths[NAME]);
}
