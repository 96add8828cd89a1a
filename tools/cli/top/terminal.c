#include "top/terminal.h"

#include <curses.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>
#include <wchar.h>

#include <statreg/format.h>

#include "common/message.h"

enum {
    WAIT_MS = 250,
    ESCAPE_DELAY_MS = 50,
};

static const struct {
    attr_t attributes;
    short colour; /* 0 for the terminal's own */
} styles[] = {
    [PLAIN] = {A_NORMAL, 0},
    [FAINT] = {A_DIM, 0},
    [STRONG] = {A_BOLD, 0},
    [HEADING] = {A_REVERSE, 0},
    [SORTED_HEADING] = {A_REVERSE | A_BOLD, COLOR_CYAN},
    [SELECTED] = {A_REVERSE, COLOR_CYAN},
    [GRAPH] = {A_NORMAL, COLOR_CYAN},
    [TYPICAL_GRAPH] = {A_NORMAL, COLOR_GREEN},
    [TAIL_GRAPH] = {A_NORMAL, COLOR_YELLOW},
    [GOOD] = {A_BOLD, COLOR_GREEN},
    [DOUBTFUL] = {A_REVERSE | A_BOLD, COLOR_YELLOW},
    [BAD] = {A_REVERSE | A_BOLD, COLOR_RED},
};

static FILE *keyboard;
static bool coloured;
static volatile sig_atomic_t ending_signal;

static void note_signal(int number)
{
    ending_signal = number;
}

static void catch_ending_signals(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (signal(numbers[i], note_signal) == SIG_IGN)
            signal(numbers[i], SIG_IGN);
}

static void restore(void)
{
    if (!isendwin())
        endwin();
}

static bool start_curses(void)
{
    const char *type = getenv("TERM");
    if (!newterm(NULL, stdout, keyboard))
        return complain("top does not know the terminal type TERM='%s'", type ? type : "");
    if (tigetstr("cup"))
        return true;
    endwin();
    return complain("top needs to move the cursor, which TERM='%s' cannot", type);
}

bool terminal_open(void)
{
    /* Standard input may be the data. */
    keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "r");
    if (!isatty(STDOUT_FILENO) || !keyboard)
        return complain("top needs a terminal; for a pipe or a file there is 'statreg show'");
    /* Like the table, the screen is UTF-8 whatever the user's locale. */
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        return complain("top needs the locale C.UTF-8");

    catch_ending_signals();
    if (!start_curses())
        return false;
    atexit(restore);
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    set_escdelay(ESCAPE_DELAY_MS);
    coloured = output_has_colour() && has_colors() && !start_color() && !use_default_colors();
    for (short colour = COLOR_RED; coloured && colour <= COLOR_WHITE; colour++)
        init_pair(colour, colour, -1);
    return true;
}

void terminal_close(void)
{
    restore();
    if (ending_signal) {
        signal(ending_signal, SIG_DFL);
        raise(ending_signal);
    }
}

bool terminal_wait(int fd)
{
    struct pollfd waits[] = {{fileno(keyboard), POLLIN, 0}, {fd, POLLIN, 0}};
    poll(waits, 2, WAIT_MS);
    return !ending_signal && !(waits[0].revents & (POLLHUP | POLLERR | POLLNVAL));
}

void use_style(enum style style)
{
    attr_set(styles[style].attributes, (short)(coloured ? styles[style].colour : 0), NULL);
}

void restyle_line(int y, int width, enum style style)
{
    mvchgat(y, 0, width, styles[style].attributes, (short)(coloured ? styles[style].colour : 0),
            NULL);
}

void put_clipped(const char *text, size_t skip, int room)
{
    /* Curses would go on to the next line after the last column. */
    room = MIN(room, COLS - 1 - getcurx(stdscr));
    if (room <= 0)
        return;
    char *shown = shown_text(text);
    size_t width = statreg_write_text(text, NULL), column = 0, end = skip + (size_t)room;
    bool cut = width > end;
    if (skip && width && room > 1) {
        addstr("…");
        skip++;
    }

    wchar_t letter;
    for (const char *next = shown; *next;) {
        int size = mbtowc(&letter, next, MB_CUR_MAX);
        if (size < 0)
            break;
        size_t after = column + (size_t)wcwidth(letter);
        if (after > end - cut)
            break;
        /* A combining character belongs to the one before it. */
        if (column >= skip && after > skip)
            addnwstr(&letter, 1);
        else if (after > skip)
            addch(' ');
        column = after;
        next += size;
    }
    if (cut)
        addstr("…");
    free(shown);
}

void put_text(const char *text)
{
    put_clipped(text, 0, COLS);
}
