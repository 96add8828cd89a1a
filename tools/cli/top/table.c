/* The table. Columns have fixed widths, so that they stay put while figures change. */
#include <curses.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include <statreg/format.h>

#include "common/figure.h"
#include "common/message.h"
#include "top/drawing.h"
#include "top/shorten.h"
#include "top/state.h"
#include "top/terminal.h"

enum {
    NARROWEST_NAME = 24,
    LONG_KEY_PERCENT = 45, /* of the screen, which long keys may take from the figures */
    SHORTEST_TREND = 10,
    LONGEST_TREND = 20,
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
    [TREND] = {"trend", SHORTEST_TREND + 1, 5, true, false, false},
    [TOTAL] = {"total", 9, 1, false, true, true},
    [TOTAL_PERCENT] = {"%", 7, 4, false, true, false},
    [SELF] = {"self", 9, 2, false, true, true},
    [SELF_PERCENT] = {"%", 7, 5, false, true, false},
    [COUNT] = {"count", 9, 6, true, true, true},
    [MEAN] = {"mean", 9, 7, true, false, true},
    [P50] = {"p50", 8, 4, true, false, true},
    [P90] = {"p90", 8, 9, true, false, true},
    [P99] = {"p99", 8, 3, true, false, true},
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

static const char *column_title(enum view view, enum column column)
{
    return view == STATS && column == NAME ? "key" : columns[column].title;
}

static struct layout lay_out(const struct state *state)
{
    enum view view = state->view;
    enum column sorted = state->sorts[view].column;
    int longest = state->frame && view == STATS ? (int)state->frame->longest_key : 0;
    int names = MAX(MIN(NARROWEST_NAME, COLS / 2), COLS / 3 - 2);
    int spare = COLS - 1 - MAX(names, MIN(longest, COLS * LONG_KEY_PERCENT / 100));
    struct layout layout = {0};

    for (int rank = 0; rank < COLUMNS; rank++) {
        for (enum column column = VALUE; column < COLUMNS; column++) {
            int width = columns[column].width + GAP;
            if (has_column(view, column) && (column == sorted ? 0 : columns[column].rank) == rank &&
                width <= spare)
                spare -= layout.widths[column] = width;
        }
    }
    if (layout.widths[TREND])
        layout.widths[TREND] += MIN(spare, LONGEST_TREND - SHORTEST_TREND);
    layout.widths[NAME] = COLS - 1;
    for (enum column column = VALUE; column < COLUMNS; column++)
        layout.widths[NAME] -= layout.widths[column];
    return layout;
}

static void put_trend(const struct past *past, struct subject subject, int width)
{
    double values[LONGEST_TREND];
    size_t count = (size_t)(width - GAP - 1);
    past_values(past, subject, MAIN_CURVE, values, count);
    printw("%*s", GAP + 1, "");
    put_columns(values, count, 1, GRAPH);
}

static void put_row_cell(const struct row *row, const struct statreg_stat *stat, enum column column,
                         int width)
{
    long double value = row_figure(row, stat, column);
    if (row->ratio) {
        if (column == VALUE || !isnan(value))
            put_figure(value, NULL, "", width);
        return;
    }
    bool counts = column == COUNT || (column == RATE && has_samples(stat));
    const char *unit = counts ? NULL : stat->options->unit;
    if (column == RATE && !isnan(value))
        put_rate(value, unit, width);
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

struct line_name {
    const char *text;
    size_t depth;
};

static struct line_name name_of_line(const struct state *state, size_t line)
{
    const statreg_tree *tree = tree_of(state->frame, state->view);
    size_t index = state->listing.lines[line];
    if (tree)
        return (struct line_name){statreg_tree_at(tree, index)->name,
                                  statreg_tree_at(tree, index)->depth};
    struct statreg_stat stat;
    struct subject subject = subject_of(state->frame, &state->frame->rows[index], &stat);
    if (subject.detail != WHOLE_STAT)
        return (struct line_name){stat.options->details[subject.detail], 1};
    return (struct line_name){subject.stat ? stat.key : subject.ratio, 0};
}

/* Returns the width of the widest. */
static size_t draw_names(const struct state *state, size_t count, int width)
{
    char **names = allocated(calloc(count + 1, sizeof *names));
    size_t widest = 0;
    for (size_t i = 0; i < count; i++) {
        struct line_name name = name_of_line(state, state->first_line + i);
        names[i] = text_of("%*s%s", INDENT * (int)MIN(name.depth, DEEPEST_INDENT), "", name.text);
    }
    for (size_t i = 0; i < count; i++) {
        size_t needed = statreg_write_text(names[i], NULL);
        widest = MAX(widest, needed);
        move(FIRST_TABLE_LINE + 1 + (int)i, 0);
        if (state->view == STATS && !state->pan && needed > (size_t)width)
            put_shortened(names[i], (const char *const *)names, count, width);
        else
            put_clipped(names[i], state->pan, width);
    }
    for (size_t i = 0; i < count; i++)
        free(names[i]);
    free(names);
    return widest;
}

static void draw_cells(const struct state *state, const struct layout *layout, int y, size_t index)
{
    const statreg_tree *tree = tree_of(state->frame, state->view);
    const struct row *row = &state->frame->rows[tree ? 0 : index];
    struct statreg_stat stat = {0};
    struct subject subject = tree ? (struct subject){0} : subject_of(state->frame, row, &stat);

    int x = layout->widths[NAME];
    for (enum column column = VALUE; column < COLUMNS; x += layout->widths[column++]) {
        int width = layout->widths[column];
        if (!width)
            continue;
        move(y, x);
        if (tree)
            put_node_cell(statreg_tree_at(tree, index), statreg_tree_at(tree, 0)->total, column,
                          width);
        else if (column == TREND)
            put_trend(&state->moment->past, subject, width);
        else
            put_row_cell(row, &stat, column, width);
    }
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
    struct layout layout = lay_out(state);
    size_t shown = MIN(table_height(state), listing->count);

    draw_headings(state, &layout);
    state->first_line = MIN(state->first_line, listing->count - shown);
    if (has_selection(state) && state->selected >= state->first_line + shown)
        state->first_line = state->selected + 1 - shown;
    if (has_selection(state))
        state->first_line = MIN(state->first_line, state->selected);

    size_t widest = draw_names(state, shown, layout.widths[NAME]);
    state->furthest_pan = widest - MIN(widest, (size_t)layout.widths[NAME]);
    for (size_t i = 0; i < shown; i++) {
        int y = FIRST_TABLE_LINE + 1 + (int)i;
        draw_cells(state, &layout, y, listing->lines[state->first_line + i]);
        if (has_selection(state) && state->first_line + i == state->selected)
            restyle_line(y, layout.widths[NAME], SELECTED);
    }
}
