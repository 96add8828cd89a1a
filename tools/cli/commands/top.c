/* statreg top */
#include <curses.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands/command.h"
#include "common/arguments.h"
#include "common/message.h"
#include "common/operand.h"
#include "top/state.h"
#include "top/terminal.h"

static const char top_help[] =
    "Usage: statreg top [OPTION]... FILE\n"
    "Follow a process, a directory, a URL or a reporter's file, in the terminal.\n"
    "Press ? for the keys, and q to quit.\n"
    "\n" FILTER_HELP
    "  -w, --window=WINDOW    start with the figures of the last 1s, 10s, 1m or 5m,\n"
    "                         or of all the run; the default is 10s\n"
    "      --stale=SECONDS    call the data stale at this age; the default is three\n"
    "                         of the reporter's intervals\n"
    "  -h, --help             print this\n";

static void read_top_options(struct state *state, struct filter *filter, int argc, char **argv)
{
    static const struct option options[] = {
        {"key", required_argument, NULL, 'k'},
        {"window", required_argument, NULL, 'w'},
        {"stale", required_argument, NULL, 'S'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int option; (option = next_option(argc, argv, ":k:w:h", options, top_help)) != -1;) {
        if (option == 'k')
            filter_add(filter, optarg);
        else if (option == 'w')
            state->window = (enum window)choice_argument("--window", optarg, window_names, WINDOWS);
        else
            state->stale_after = real_argument("--stale", optarg, 0.1, 1e9);
    }
    expect_operands(argc, argv, 1, 1, "file");
    if (is_standard_input(argv[optind]) && isatty(STDIN_FILENO))
        usage_error("standard input is the keyboard, so it cannot hold the data");
}

/* Every key that waits is taken before the next listing, which is slow with many stats. */
static void take_keys(struct state *state)
{
    wint_t key;
    for (int kind; !state->quitting && (kind = get_wch(&key)) != ERR;)
        press_key(state, key, kind == KEY_CODE_YES);
}

static void take_news(struct state *state)
{
    struct moment *moment = feed_take(&state->status);
    if (!moment)
        return;
    moment_free(state->moment);
    state->moment = moment;
    state->frame_is_old = true;
}

static char *key_on_line(const struct state *state, size_t line)
{
    return row_key(state->frame, &state->frame->rows[state->listing.lines[line]]);
}

static void select_key(struct state *state, const char *wanted)
{
    bool found = false;
    for (size_t line = 0; !found && line < state->listing.count; line++) {
        char *key = key_on_line(state, line);
        if ((found = strcmp(key, wanted) == 0))
            state->selected = line;
        free(key);
    }
}

/* New figures may move the selected row, and the selection goes with it. */
static void bring_up_to_date(struct state *state)
{
    char *selected = NULL;
    if (state->frame_is_old && state->moment) {
        if (!state->listing_is_old && has_selection(state))
            selected = key_on_line(state, state->selected);
        frame_free(state->frame);
        state->frame = frame_new(state->moment, state->window);
        state->listing_is_old = true;
    }
    if (state->listing_is_old)
        list_lines(&state->listing, state->frame, state->view, state->sorts[state->view],
                   state->search);
    state->frame_is_old = state->listing_is_old = false;
    if (selected)
        select_key(state, selected);
    if (state->selected >= state->listing.count)
        state->selected = state->listing.count ? state->listing.count - 1 : 0;
    free(selected);
}

static void run_screen(struct state *state, int news)
{
    do {
        if (!state->paused)
            take_news(state);
        bring_up_to_date(state);
        draw_screen(state);
        if (!terminal_wait(state->paused ? -1 : news))
            return;
        take_keys(state);
    } while (!state->quitting);
}

int top_main(int argc, char **argv)
{
    struct state state = {
        .window = LAST_TEN_SECONDS,
        .sorts = {[TIMER_TREE] = {.column = TOTAL}, [TIMER_NAMES] = {.column = SELF}}};
    static struct filter filter;
    read_top_options(&state, &filter, argc, argv);
    state.name = operand_name(argv[optind]);

    if (!terminal_open())
        return EXIT_TROUBLE;
    int input_flags = fcntl(STDIN_FILENO, F_GETFL); /* which the next reader of a pipe inherits */
    int news = feed_start(argv[optind], filter);
    if (news >= 0)
        run_screen(&state, news);
    fcntl(STDIN_FILENO, F_SETFL, input_flags);
    terminal_close();
    if (news < 0)
        complain("cannot start to read: %s", strerror(-news));
    frame_free(state.frame);
    moment_free(state.moment);
    free(state.listing.lines);
    return news < 0 ? EXIT_TROUBLE : EXIT_SUCCESS;
}
