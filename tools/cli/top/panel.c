/* The selected row's history, and beside it the distribution of its samples or details. */
#include <curses.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/figure.h"
#include "common/message.h"
#include "top/drawing.h"
#include "top/state.h"
#include "top/terminal.h"

enum {
    PANEL_TRIM = 3, /* the key, the figures and the captions */
    SHORTEST_PANEL = PANEL_TRIM + CURVES,
    TALLEST_PANEL = PANEL_TRIM + 18,
    SHORTEST_TABLE = 3,
    NARROWEST_PANEL = 30,
    NARROWEST_PAIR = 64, /* of a history and a distribution */
    CURVE_NAME_WIDTH = 5,
    LABEL_WIDTH = 11,
    PERCENT_WIDTH = 7,
};

static const enum style curve_styles[CURVES] = {GRAPH, TYPICAL_GRAPH, TAIL_GRAPH};

struct area {
    int y, x, height, width;
};

bool has_selection(const struct state *state)
{
    return state->selecting && state->view == STATS && state->selected < state->listing.count;
}

/* It takes what a short table leaves. 0 if the screen is too small for it. */
static int panel_height(const struct state *state)
{
    int lines = LINES - LINES_OF_TRIM;
    if (!has_selection(state) || lines < SHORTEST_PANEL + SHORTEST_TABLE || COLS < NARROWEST_PANEL)
        return 0;
    int table = (int)MIN(state->listing.count + 1, (size_t)MAX(lines * 2 / 5, SHORTEST_TABLE));
    return MIN(lines - table, TALLEST_PANEL);
}

size_t table_height(const struct state *state)
{
    return (size_t)MAX(LINES - LINES_OF_TRIM - panel_height(state), 1);
}

static void draw_panel_title(const struct state *state, const struct row *row,
                             struct subject subject, int y)
{
    char *key = row_key(state->frame, row);
    size_t width = statreg_write_text(key, NULL), room = (size_t)COLS - 4;
    const char *help = subject.stat ? subject.stat->options->help : NULL;

    move(y, 0);
    use_style(FAINT);
    put_text("─ ");
    use_style(STRONG);
    put_clipped(key, width - MIN(width, room), COLS);
    use_style(FAINT);
    put_text(" ");
    if (help && *help) {
        put_text("· ");
        put_text(help);
        put_text(" ");
    }
    for (int x = getcurx(stdscr); x < COLS - 1; x++)
        addstr("─");
    free(key);
}

/* Left out, unless it fits whole. */
static void put_named_figure(const char *name, double value, const char *unit)
{
    char figure[STATREG_FIGURE_SIZE];
    statreg_format_figure(figure, value, unit);
    size_t width = statreg_write_text(name, NULL) + statreg_write_text(figure, NULL) + 3;
    if (isnan(value) || getcurx(stdscr) + (int)width >= COLS)
        return;
    use_style(FAINT);
    printw("  %s ", name);
    use_style(PLAIN);
    put_text(figure);
}

static void draw_panel_figures(const struct row *row, struct subject subject, int y)
{
    static const enum statreg_figure figures[] = {
        STATREG_FIGURE_VALUE, STATREG_FIGURE_COUNT, STATREG_FIGURE_MEAN,
        STATREG_FIGURE_P50,   STATREG_FIGURE_P90,   STATREG_FIGURE_P99,
        STATREG_FIGURE_MAX,   STATREG_FIGURE_MIN,   STATREG_FIGURE_STDDEV,
    };
    const struct statreg_stat *stat = subject.stat;

    move(y, 0);
    if (!stat) {
        put_named_figure("ratio", row->ratio->value, NULL);
        put_named_figure("numerator", row->ratio->numerator, NULL);
        put_named_figure("denominator", row->ratio->denominator, NULL);
    } else if (subject.detail != WHOLE_STAT) {
        put_named_figure("value", (double)row_figure(row, stat, VALUE), stat->options->unit);
    } else {
        for (size_t i = 0; i < sizeof figures / sizeof *figures; i++)
            put_named_figure(statreg_figure_get_info(figures[i])->name,
                             (double)statreg_stat_figure(stat, figures[i]),
                             figure_unit(stat, figures[i]));
    }
}

static void draw_curve(const struct past *past, struct subject subject, enum curve curve,
                       struct area area)
{
    const struct statreg_stat *stat = subject.stat;
    bool is_rate = curve == MAIN_CURVE && stat && !is_gauge(stat);
    const char *unit = !stat || (is_rate && has_samples(stat)) ? NULL : stat->options->unit;
    double values[LONGEST_PAST];
    past_values(past, subject, curve, values, (size_t)area.width);
    struct scale scale = scale_of(values, (size_t)area.width);

    move(area.y, 0);
    use_style(STRONG);
    put_text(is_rate               ? "rate"
             : curve == MAIN_CURVE ? "value"
             : curve == TAIL_CURVE ? "p99"
             : has_buckets(stat)   ? "p50"
                                   : "mean");
    use_style(PLAIN);
    for (int line = 0; line < area.height; line++) {
        bool is_end = line == 0 || (line == area.height - 1 && scale.low < 0);
        double end = line == 0 ? scale.high : scale.low;
        move(area.y + line, CURVE_NAME_WIDTH);
        if (is_end && is_rate)
            put_rate(end, unit, LABEL_WIDTH);
        else if (is_end)
            put_figure(end, unit, "", LABEL_WIDTH);
        use_style(FAINT);
        mvaddstr(area.y + line, area.x - 1, is_end ? "┤" : "│");
        use_style(PLAIN);
    }
    move(area.y, area.x);
    put_columns(values, (size_t)area.width, area.height, curve_styles[curve]);
}

static void draw_history(const struct past *past, struct subject subject, struct area area)
{
    const struct statreg_stat *stat = subject.stat;
    int curves = !stat || !has_samples(stat) ? 1 : has_buckets(stat) ? CURVES : TAIL_CURVE;
    area.x = CURVE_NAME_WIDTH + LABEL_WIDTH + 2;
    area.width = MIN(area.width - area.x, LONGEST_PAST);

    struct area strip = area;
    for (int left = curves; left > 0; left--, strip.y += strip.height) {
        strip.height = (area.y + area.height - strip.y + left - 1) / left;
        draw_curve(past, subject, (enum curve)(left - 1), strip);
    }
    char *span = duration_text(round(past_seconds(past, (size_t)area.width) * 10) / 10);
    char *caption = text_of("history of %s", span);
    move(strip.y, area.x - 1);
    use_style(FAINT);
    put_right(caption, area.width + 1);
    use_style(PLAIN);
    free(caption);
    free(span);
}

/* Some buckets in a row, or a detail. */
struct panel_bar {
    size_t bin; /* the last */
    double amount;
};

/* Whole buckets go to each bar, so its count is exact. */
static size_t gather_buckets(const struct statreg_stat *stat, struct panel_bar *bars, size_t most)
{
    size_t first = stat->first_bin, end = first + stat->bin_count;
    while (first < end && !statreg_stat_bin(stat, first))
        first++;
    while (first < end && !statreg_stat_bin(stat, end - 1))
        end--;
    size_t count = MIN(most, end - first);
    for (size_t i = 0; i < end - first; i++) {
        struct panel_bar *bar = &bars[i * count / (end - first)];
        bar->bin = first + i;
        bar->amount += (double)statreg_stat_bin(stat, first + i);
    }
    return count;
}

static int greatest_bar_first(const void *left, const void *right)
{
    const struct panel_bar *a = left, *b = right;
    if (a->amount != b->amount)
        return a->amount < b->amount ? 1 : -1;
    return (a->bin > b->bin) - (a->bin < b->bin);
}

static size_t gather_details(const struct statreg_stat *stat, struct panel_bar *bars)
{
    size_t count = 0;
    for (size_t i = 0; i < stat->options->detail_count; i++)
        if ((int64_t)statreg_stat_bin(stat, i) > 0)
            bars[count++] = (struct panel_bar){i, (double)statreg_stat_bin(stat, i)};
    qsort(bars, count, sizeof *bars, greatest_bar_first);
    return count;
}

static void put_bar_label(const struct statreg_stat *stat, size_t bin)
{
    if (!has_buckets(stat)) {
        put_right(stat->options->details[bin], LABEL_WIDTH + 1);
        return;
    }
    int64_t bound = statreg_stat_bucket_bound(stat, bin);
    bool is_open = bound == INT64_MAX && bin > 0;
    if (is_open)
        bound = statreg_stat_bucket_bound(stat, bin - 1);
    use_style(FAINT);
    put_text(is_open ? " >" : " ≤");
    use_style(PLAIN);
    put_figure(bound / powl(10, statreg_stat_decimals(stat)), stat->options->unit, "",
               LABEL_WIDTH - 1);
}

static void draw_distribution(const struct statreg_stat *stat, struct area area)
{
    size_t most = (size_t)area.height;
    struct panel_bar *bars = allocated(calloc(most + stat->options->detail_count, sizeof *bars));
    size_t count =
        has_buckets(stat) ? gather_buckets(stat, bars, most) : gather_details(stat, bars);
    double whole = 0, greatest = 0;
    for (size_t i = 0; i < count; i++) {
        whole += bars[i].amount;
        greatest = fmax(greatest, bars[i].amount);
    }

    for (size_t i = 0; i < MIN(count, most); i++) {
        char text[STATREG_FIGURE_SIZE];
        double percent = 100 * bars[i].amount / whole;
        snprintf(text, sizeof text, "%.1f%%", percent);
        move(area.y + (int)i, area.x);
        put_bar_label(stat, bars[i].bin);
        put_right(percent == 0 ? "" : percent < 0.1 ? "<0.1%" : text, PERCENT_WIDTH);
        put_text(" ");
        put_bar(bars[i].amount / greatest, area.x + area.width - getcurx(stdscr));
    }
    move(area.y + area.height, area.x + 1);
    use_style(FAINT);
    put_text(count ? "distribution in this window" : "nothing in this window");
    use_style(PLAIN);
    free(bars);
}

void draw_panel(const struct state *state)
{
    int height = panel_height(state), y = LINES - 1 - height;
    if (!height)
        return;
    const struct row *row = &state->frame->rows[state->listing.lines[state->selected]];
    struct statreg_stat stat;
    struct subject subject = subject_of(state->frame, row, &stat);
    struct area area = {y + 2, 0, height - PANEL_TRIM, COLS - 1};

    draw_panel_title(state, row, subject, y);
    draw_panel_figures(row, subject, y + 1);
    if (subject.stat && (has_buckets(&stat) || stat.options->detail_count) &&
        COLS >= NARROWEST_PAIR) {
        int width = MAX(COLS * 2 / 5, NARROWEST_PAIR / 2);
        area.width -= width + 1;
        draw_distribution(&stat, (struct area){area.y, area.width + 1, area.height, width});
    }
    draw_history(&state->moment->past, subject, area);
}
