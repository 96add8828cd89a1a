/*
 * A fork is the first letter at which a key differs from another. Two keys that both show their
 * fork look different, so letters are kept in the order of their distance from one.
 */
#include "top/shorten.h"

#include <curses.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>

#include "common/message.h"

enum {
    OTHER_WORD_COST = 12 /* so that a word with a fork stays whole, unless it is long */
};

/* With any marks that combine with it. */
struct letter {
    size_t start, end; /* in bytes */
    int width;
    size_t cost;
    bool is_separator, is_kept;
};

static size_t split_letters(const char *text, struct letter *letters)
{
    size_t count = 0;
    wchar_t code;
    for (int at = 0, size; (size = mbtowc(&code, text + at, MB_CUR_MAX)) > 0; at += size) {
        if (wcwidth(code) > 0 || !count) {
            letters[count] = (struct letter){.start = (size_t)at,
                                             .width = MAX(wcwidth(code), 0),
                                             .cost = OTHER_WORD_COST + count,
                                             .is_separator = wcschr(L"/{},=\"", code) != NULL};
            count++;
        }
        letters[count - 1].end = (size_t)at + (size_t)size;
    }
    return count;
}

static size_t start_of_word(const struct letter *letters, size_t index)
{
    while (index > 0 && !letters[index - 1].is_separator)
        index--;
    return index;
}

static void favour_fork(struct letter *letters, size_t count, size_t byte)
{
    size_t fork = 0;
    while (fork + 1 < count && letters[fork].end <= byte)
        fork++;
    size_t first = start_of_word(letters, fork), last = fork, before = first;
    while (last + 1 < count && !letters[last].is_separator)
        last++;
    /* The word before a label's value is its name. */
    while (before > 0 && letters[before - 1].is_separator)
        before--;
    for (size_t i = start_of_word(letters, before); i <= last; i++) {
        size_t distance = i < fork ? fork - i : i - fork;
        letters[i].cost = MIN(letters[i].cost, distance + (i < first ? OTHER_WORD_COST : 0));
    }
}

/* Of equals the later comes first, as labels end a key. */
static int cheapest_first(const void *left, const void *right, void *context)
{
    const struct letter *letters = context;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    if (letters[a].cost != letters[b].cost)
        return letters[a].cost < letters[b].cost ? -1 : 1;
    return (a < b) - (a > b);
}

static void keep_letters(struct letter *letters, size_t count, int room)
{
    size_t *order = allocated(calloc(count + 1, sizeof *order));
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, cheapest_first, letters);

    /* Each run of letters that are left out takes an ellipsis. */
    int used = 1;
    for (size_t n = 0; n < count; n++) {
        size_t i = order[n];
        int runs = (i > 0 && !letters[i - 1].is_kept) + (i + 1 < count && !letters[i + 1].is_kept);
        int more = letters[i].width + runs - 1;
        letters[i].is_kept = used + more <= room;
        used += letters[i].is_kept ? more : 0;
    }
    free(order);
}

void put_shortened(const char *key, const char *const *others, size_t count, int room)
{
    char *text = shown_text(key);
    struct letter *letters = allocated(calloc(strlen(text) + 1, sizeof *letters));
    size_t length = split_letters(text, letters);

    for (size_t i = 0; i < count; i++) {
        char *other = shown_text(others[i]);
        size_t same = 0;
        while (text[same] && text[same] == other[same])
            same++;
        if (text[same] != other[same])
            favour_fork(letters, length, same);
        free(other);
    }
    keep_letters(letters, length, room);
    for (size_t i = 0; i < length; i++) {
        if (letters[i].is_kept)
            addnstr(text + letters[i].start, (int)(letters[i].end - letters[i].start));
        else if (i == 0 || letters[i - 1].is_kept)
            addstr("…");
    }
    free(letters);
    free(text);
}
