/* Follows JSON's strings and brackets, to find where a value ends without parsing it. */
#ifndef SRG_LOAD_SCAN_H
#define SRG_LOAD_SCAN_H

#include <stdbool.h>
#include <stddef.h>

struct srg_scan {
    size_t depth;
    bool in_string, escaped;
};

static inline bool srg_is_blank(int byte)
{
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

/* A brace differs from a square bracket in one bit, and so does '|' from a backslash. */
static inline bool srg_is_bracket_or_escape(int byte)
{
    return (unsigned)((byte | 0x20) - '{') <= '}' - '{';
}

/* No string holds a newline, so a stray quote misleads the scan for one line at most. */
static inline void srg_scan_byte(struct srg_scan *scan, int byte)
{
    if (scan->in_string) {
        scan->in_string = byte != '\n' && (scan->escaped || byte != '"');
        scan->escaped = !scan->escaped && byte == '\\';
    } else if (byte == '"') {
        scan->in_string = true;
    } else if (byte == '{' || byte == '[') {
        scan->depth++;
    } else if (byte == '}' || byte == ']') {
        scan->depth--;
    }
}

#endif
