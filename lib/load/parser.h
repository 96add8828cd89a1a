/*
 * Has YAJL parse a text piece by piece, and gathers the values that a reader wants. A tree of a
 * whole snapshot would take several times the memory of its text.
 */
#ifndef SRG_LOAD_PARSER_H
#define SRG_LOAD_PARSER_H

#include <setjmp.h>
#include <statreg/load.h>
#include <yajl/yajl_parse.h>

#include "fault.h"
#include "value.h"

/* Either call stops the parser by setting its fault. The outermost value has depth 0. */
struct srg_value_reader {
    /* Gives true to get the value in one piece, with no calls for what it holds. */
    bool (*begin)(void *context, const struct srg_value *value, size_t depth,
                  struct srg_position start);
    /* Gives true to keep the value as an item of its parent. */
    bool (*end)(void *context, const struct srg_value *value, size_t depth);
    void *context;
};

struct srg_parser {
    struct srg_value_reader reader;
    struct srg_fault fault;
    struct srg_position position; /* of the text at `passed` */

    yajl_handle yajl;
    void *blocks[16]; /* YAJL's, of which it has at most 8 */
    jmp_buf starved;

    const char *piece;
    size_t passed; /* bytes of the piece */
    /* The name, scalar or value in one piece that is being read, to which the limit applies. */
    bool in_part;
    struct srg_position part_start;
    size_t part_size;

    char *values; /* those that are open or kept */
    size_t used, room;
    bool has_name; /* for the next value, and already written at `used` */
    size_t depth, open[STATREG_LOAD_MAX_DEPTH];
    size_t whole_depth; /* of the items of the value that is wanted in one piece, or 0 */
};

/* Gives the fault's error. Pieces should not split an escape, or its check may be missed. */
int srg_parser_feed(struct srg_parser *parser, const char *piece, size_t size);

/* The member of the outermost object that is being read, or NULL. */
const char *srg_parser_outer_name(const struct srg_parser *parser);

/* Frees its memory, and readies it for another text. The position stays. */
void srg_parser_clear(struct srg_parser *parser);

#endif
