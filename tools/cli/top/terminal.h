/* Taking over the terminal, writing on it, and giving it back. */
#ifndef CLI_TOP_TERMINAL_H
#define CLI_TOP_TERMINAL_H

#include <stdbool.h>
#include <stddef.h>

enum style {
    PLAIN,
    FAINT,
    STRONG,
    HEADING,
    SORTED_HEADING,
    SELECTED,
    GRAPH,
    TYPICAL_GRAPH,
    TAIL_GRAPH,
    GOOD,
    DOUBTFUL,
    BAD,
};

/* False after a complaint. */
bool terminal_open(void);
/* If a signal ended the wait, it is raised again. */
void terminal_close(void);

/* Waits a while for a key or for `fd`. False once the terminal is gone or a signal says to end. */
bool terminal_wait(int fd);

void use_style(enum style style);
/* Of the first `width` columns, which are already written. */
void restyle_line(int y, int width, enum style style);

/*
 * Writes escaped text at the cursor, in at most `room` columns and never past the line's end. The
 * first `skip` columns are left out. An ellipsis marks each end that is cut.
 */
void put_clipped(const char *text, size_t skip, int room);
void put_text(const char *text);

#endif
