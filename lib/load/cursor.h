/*
 * Walks the large arrays and objects of a text, and has Jansson parse their items one at a time.
 * A tree of a whole snapshot would take ten times the memory of its text.
 */
#ifndef SRG_LOAD_CURSOR_H
#define SRG_LOAD_CURSOR_H

#include <jansson.h>
#include <stdbool.h>

#include "fault.h"

/* The strings that stand in for Python's Infinity and for numbers beyond a double. */
#define SRG_INFINITY "Inf"
#define SRG_MINUS_INFINITY "-Inf"

struct srg_cursor {
    char *text; /* numbers that Jansson cannot hold may be respelt in place */
    size_t size, at;
    bool respelt;
    bool ran_out; /* the only fault found is that the text ends */
    struct srg_fault fault;
};

/* Moves past blanks, and gives the byte there or EOF. */
int srg_cursor_peek(struct srg_cursor *cursor);

/* Parses the next value, for the caller to free. `flags` are Jansson's. */
int srg_cursor_take(struct srg_cursor *cursor, size_t flags, json_t **value);

/* Must move the cursor past one value. `name` is NULL in an array. */
typedef int srg_item_reader(void *context, const char *name);

/* Reads each item of the array or object that is next. */
int srg_cursor_each(struct srg_cursor *cursor, srg_item_reader *read, void *context);

/* Moves past the next value, of any size, and checks its syntax. */
int srg_cursor_check(struct srg_cursor *cursor);

/* Moves past the array or object that is next, many times faster, and checks nothing. */
void srg_cursor_leap(struct srg_cursor *cursor);

#endif
