/* The lines around the table, and the help. */
#include <curses.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <statreg/format.h>

#include "common/message.h"
#include "top/state.h"
#include "top/terminal.h"

enum {
    NARROWEST_SCREEN = 20,
    /* Data is stale after this many periods, each of the reporter's default until one is seen. */
    MISSED_SNAPSHOTS = 3,
    DEFAULT_PERIOD_S = 10,
    SOONEST_STALE_S = 2,
};

static const char *const view_names[VIEWS] = {"stats", "timer tree", "timers by name"};

static const char *const help_lines[] = {
    "w, W             a longer or a shorter window, or the whole run",
    "Enter            select a stat, for its history and distribution",
    "Tab, t           stats, timer tree, timers by name",
    "s or >, S or <   sort by the next or the previous column",
    "r                reverse the order",
    "/                filter: text to find, or to avoid after a !",
    "Esc              drop the selection, or else the filter",
    "↑ ↓, k j         scroll, or move the selection, by a line",
    "PgUp PgDn        scroll by a screen; also b and Space",
    "Home End, g G    go to the first or the last line",
    "← →              scroll long names sideways",
    "p                pause, or go on",
    "q                quit",
    "",
    "Figures are of the time that the first line names. A stat with samples",
    "has their sum as its value, and their number a second as its rate.",
};

static void put_and_free(char *text)
{
    put_text(text);
    free(text);
}

static void put_duration(const char *before, double seconds, const char *after)
{
    put_text(before);
    put_and_free(duration_text(seconds));
    put_text(after);
}

static void put_window(const struct frame *frame)
{
    double seconds = frame->seconds < 1 ? frame->seconds : round(frame->seconds * 10) / 10;
    put_text(" · ");
    use_style(STRONG);
    if (!frame->is_whole_run)
        put_duration("last ", seconds < 10 ? seconds : round(seconds), "");
    else if (seconds > 0)
        put_duration("whole run, ", seconds, "");
    else
        put_text("whole run");
    use_style(PLAIN);
}

/* At the right end of the line, if there is room. */
static void put_window_choices(enum window chosen)
{
    int width = 0;
    for (enum window window = 0; window < WINDOWS; window++)
        width += (int)strlen(window_names[window]) + 2;
    if (getcurx(stdscr) + width >= COLS - 1)
        return;
    move(0, COLS - 1 - width);
    for (enum window window = 0; window < WINDOWS; window++) {
        use_style(window == chosen ? STRONG : FAINT);
        put_and_free(text_of(window == chosen ? "[%s]" : " %s ", window_names[window]));
    }
}

static void draw_title(const struct state *state)
{
    size_t width = statreg_write_text(state->name, NULL), room = (size_t)COLS / 3;

    move(0, 0);
    use_style(STRONG);
    put_clipped(state->name, width - MIN(width, room), COLS);
    use_style(PLAIN);
    if (state->frame)
        put_window(state->frame);
    put_and_free(text_of(" · %s", view_names[state->view]));
    if (state->status.living)
        put_and_free(
            text_of(" · %zu worker%s", state->status.living, state->status.living > 1 ? "s" : ""));
    put_window_choices(state->window);
}

static double age_of(const struct moment *moment)
{
    double written = (double)statreg_snapshot_get_info(moment->windows[WHOLE_RUN])->time_ns / 1e9;
    return fmax(seconds_on(CLOCK_REALTIME) - written, 0);
}

static bool is_stale(const struct state *state, double age)
{
    double period = state->status.period > 0 ? state->status.period : DEFAULT_PERIOD_S;
    return age > (state->stale_after > 0 ? state->stale_after
                                         : fmax(MISSED_SNAPSHOTS * period, SOONEST_STALE_S));
}

static void draw_status(const struct state *state)
{
    static const struct label {
        const char *word, *gloss;
        enum style style;
    } labels[] =
        {
            [READING] = {" READING ", "", DOUBTFUL},
            [EMPTY] = {" WAITING ", "there is no report yet", DOUBTFUL},
            [MISSING] = {" MISSING ", "", BAD},
            [UNREADABLE] = {" UNREADABLE ", "", BAD},
            [ALL_ENDED] = {" ENDED ", "no worker is running", DOUBTFUL},
            [UP_TO_DATE] = {"live", "", GOOD},
        },
      stale = {" STALE ", "", DOUBTFUL}, paused = {" PAUSED ", "p goes on", DOUBTFUL};
    const struct status *status = &state->status;
    double age = state->frame ? age_of(state->moment) : 0;
    const struct label *label = state->paused ? &paused
                                : status->condition == UP_TO_DATE && is_stale(state, age)
                                    ? &stale
                                    : &labels[status->condition];
    const char *message = status->message[0] ? status->message : label->gloss;

    move(1, 0);
    use_style(label->style);
    put_text(label->word);
    use_style(PLAIN);
    if (state->frame)
        put_duration(" last report ", floor(age), *message ? " ago ·" : " ago");
    put_text(" ");

    /* The cause comes last in a message, and matters most. */
    size_t width = statreg_write_text(message, NULL);
    put_clipped(message, width - MIN(width, (size_t)(COLS - 1 - getcurx(stdscr))), COLS);
}

static void draw_footer(const struct state *state)
{
    size_t count = state->listing.count;
    size_t end = MIN(state->first_line + table_height(state), count);

    move(LINES - 1, 0);
    put_and_free(count ? text_of("%zu-%zu of %zu  ", state->first_line + 1, end, count)
                       : text_of("%s", state->frame ? "nothing to list  " : ""));
    if (state->typing || state->search[0]) {
        use_style(STRONG);
        put_and_free(text_of("/%s%s", state->search, state->typing ? "" : "  "));
    }
    use_style(FAINT);
    if (!state->typing)
        put_and_free(text_of("? help  q quit  w window  %sTab view  s sort  / filter",
                             state->view == STATS ? "Enter select  " : ""));
}

static void draw_help(void)
{
    for (int i = 0; i < (int)(sizeof help_lines / sizeof *help_lines) && i + 4 < LINES; i++) {
        move(FIRST_TABLE_LINE + 1 + i, 2);
        put_text(help_lines[i]);
    }
    move(LINES - 1, 0);
    use_style(FAINT);
    put_text("Any key closes this help.");
}

void draw_screen(struct state *state)
{
    erase();
    use_style(PLAIN);
    if (LINES <= LINES_OF_TRIM || COLS < NARROWEST_SCREEN) {
        put_text("Too small");
    } else {
        draw_title(state);
        draw_status(state);
        if (state->helping) {
            draw_help();
        } else {
            draw_table(state);
            if (has_selection(state))
                draw_panel(state);
            draw_footer(state);
        }
    }
    curs_set(state->typing);
    refresh();
}
