/* What is on the screen, and what the user has chosen. */
#ifndef CLI_TOP_STATE_H
#define CLI_TOP_STATE_H

#include <wchar.h>

#include "top/feed.h"
#include "top/listing.h"

enum {
    FIRST_TABLE_LINE = 2, /* its headings, under the title and the status */
    LINES_OF_TRIM = 4,    /* those three, and the last line */
};

struct state {
    const char *name;
    double stale_after; /* in seconds; 0 to go by the snapshots' period */
    struct status status;
    struct moment *moment; /* NULL until there is one, */
    struct frame *frame;   /* as is this */
    bool frame_is_old;

    enum window window;
    enum view view;
    struct sort sorts[VIEWS];
    char search[256];
    bool selecting, typing, helping, paused, quitting;

    struct listing listing;
    bool listing_is_old;
    size_t first_line;        /* may be too great until the screen is drawn */
    size_t selected;          /* a line of the listing */
    size_t pan, furthest_pan; /* columns of the names that are off to the left */
};

/* `is_function` tells a KEY_ code of curses from a character. */
void press_key(struct state *state, wint_t code, bool is_function);

void draw_screen(struct state *state);
void draw_table(struct state *state);
/* The selected row's history and distribution, under the table. */
void draw_panel(const struct state *state);

bool has_selection(const struct state *state);
/* In lines, without the headings. It is at least 1. */
size_t table_height(const struct state *state);

/* The column that can be sorted by, next to this one in the direction of `step`, 1 or -1. */
enum column next_column(enum view view, enum column column, int step);

#endif
