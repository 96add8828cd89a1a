/* The lines around the table, and the help. */
#include <curses.h>
#include <math.h>
#include <stdlib.h>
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
    "Tab, t           stats, timer tree, timers by name",
    "s or >, S or <   sort by the next or the previous column",
    "r                reverse the order",
    "/                filter: text to find, or to avoid after a !",
    "Esc              drop the filter",
    "↑ ↓, k j         scroll by a line",
    "PgUp PgDn        scroll by a screen; also b and Space",
    "Home End, g G    go to the first or the last line",
    "← →              scroll long names sideways",
    "p                pause, or go on",
    "q                quit",
    "",
    "Rates and trends are of the latest reports. A stat with samples has",
    "their sum as its value, and their number a second as its rate.",
    "All other figures are of the whole time that the input covers.",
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

static void draw_title(const struct state *state)
{
    const struct statreg_snapshot_info *info =
        state->frame ? statreg_snapshot_get_info(state->frame->total) : NULL;
    size_t width = statreg_write_text(state->name, NULL), room = (size_t)COLS / 3;

    move(0, 0);
    use_style(STRONG);
    put_clipped(state->name, width - MIN(width, room), COLS);
    use_style(PLAIN);
    put_and_free(text_of(" · %s", view_names[state->view]));
    if (state->status.living)
        put_and_free(
            text_of(" · %zu worker%s", state->status.living, state->status.living > 1 ? "s" : ""));
    if (info && info->interval_ns)
        put_duration(" · totals of ", (double)info->interval_ns / 1e9, "");
}

static double age_of(const struct frame *frame)
{
    double written = (double)statreg_snapshot_get_info(frame->total)->time_ns / 1e9;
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
    double age = state->frame ? age_of(state->frame) : 0;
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
    size_t end = MIN(state->first_line + (size_t)(LINES - LINES_OF_TRIM), count);

    move(LINES - 1, 0);
    put_and_free(count ? text_of("%zu-%zu of %zu  ", state->first_line + 1, end, count)
                       : text_of("%s", state->frame ? "nothing to list  " : ""));
    if (state->typing || state->search[0]) {
        use_style(STRONG);
        put_and_free(text_of("/%s%s", state->search, state->typing ? "" : "  "));
    }
    use_style(FAINT);
    if (!state->typing)
        put_text("? help  q quit  Tab view  s sort  / filter");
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
            draw_footer(state);
        }
    }
    curs_set(state->typing);
    refresh();
}
