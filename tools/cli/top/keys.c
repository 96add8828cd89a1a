#include <curses.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <wctype.h>

#include "top/state.h"

/* Codes of curses overlap with characters, so here they are negated. */
#define FUNCTION(code) (-(code))
#define CONTROL(letter) ((letter)&0x1f)

enum {
    ESCAPE = 0x1b,
    DELETE = 0x7f,
    PAN_STEP = 8,
};

static void list_afresh(struct state *state)
{
    state->listing_is_old = true;
    state->first_line = state->selected = 0;
}

static void erase_character(char *text)
{
    size_t length = strlen(text);
    while (length > 0 && (text[--length] & 0xc0) == 0x80)
        continue;
    text[length] = '\0';
}

static void edit_search(struct state *state, int key)
{
    size_t length = strlen(state->search);
    if (key == '\n' || key == FUNCTION(KEY_ENTER)) {
        state->typing = false;
        return;
    }
    if (key == ESCAPE || key == CONTROL('u')) {
        state->search[0] = '\0';
        state->typing = key != ESCAPE;
    } else if (key == FUNCTION(KEY_BACKSPACE) || key == DELETE || key == '\b') {
        erase_character(state->search);
    } else if (key > 0 && iswprint((wint_t)key) && length + MB_LEN_MAX < sizeof state->search) {
        snprintf(state->search + length, sizeof state->search - length, "%lc", (wint_t)key);
    }
    list_afresh(state);
}

/* Returns whether the key is one that moves. */
static bool move_view(struct state *state, int key)
{
    size_t page = table_height(state), count = state->listing.count;
    bool selects = state->selecting && state->view == STATS;
    size_t *line = selects ? &state->selected : &state->first_line;
    size_t last = state->listing_is_old ? SIZE_MAX / 2 : count - MIN(selects ? 1 : page, count);

    if (key == FUNCTION(KEY_UP) || key == 'k')
        *line -= MIN(*line, 1);
    else if (key == FUNCTION(KEY_DOWN) || key == 'j')
        *line = MIN(*line + 1, last);
    else if (key == FUNCTION(KEY_PPAGE) || key == 'b')
        *line -= MIN(*line, page);
    else if (key == FUNCTION(KEY_NPAGE) || key == ' ')
        *line = MIN(*line + page, last);
    else if (key == FUNCTION(KEY_HOME) || key == 'g')
        *line = 0;
    else if (key == FUNCTION(KEY_END) || key == 'G')
        *line = last;
    else if (key == FUNCTION(KEY_LEFT))
        state->pan -= MIN(state->pan, PAN_STEP);
    else if (key == FUNCTION(KEY_RIGHT))
        state->pan += state->pan < state->furthest_pan ? PAN_STEP : 0;
    else
        return false;
    return true;
}

static void obey(struct state *state, int key)
{
    struct sort *sort = &state->sorts[state->view];
    switch (key) {
    case 'q':
        state->quitting = true;
        return;
    case '?':
    case 'h':
    case FUNCTION(KEY_F(1)):
        state->helping = true;
        return;
    case 'p':
        state->paused = !state->paused;
        return;
    case '/':
        state->typing = true;
        return;
    case 'w':
    case 'W':
        state->window = (state->window + (key == 'w' ? 1 : WINDOWS - 1)) % WINDOWS;
        state->frame_is_old = true;
        return;
    case '\n':
    case FUNCTION(KEY_ENTER):
        if (state->view == STATS) {
            state->selecting = !state->selecting;
            state->selected = state->first_line;
        }
        return;
    case ESCAPE:
        if (has_selection(state)) {
            state->selecting = false;
            return;
        }
        state->search[0] = '\0';
        break;
    case '\t':
    case 't':
        state->view = (state->view + 1) % VIEWS;
        state->pan = 0;
        break;
    case 's':
    case '>':
    case 'S':
    case '<':
        *sort = (struct sort){
            .column = next_column(state->view, sort->column, key == 's' || key == '>' ? 1 : -1)};
        break;
    case 'r':
        sort->reverse = !sort->reverse;
        break;
    default:
        return;
    }
    list_afresh(state);
}

void press_key(struct state *state, wint_t code, bool is_function)
{
    int key = is_function ? FUNCTION((int)code) : (int)code;
    if (key == FUNCTION(KEY_RESIZE))
        return;
    if (key == CONTROL('l'))
        clearok(curscr, TRUE);
    else if (state->helping)
        state->helping = false;
    else if (state->typing)
        edit_search(state, key);
    else if (!move_view(state, key))
        obey(state, key);
}
