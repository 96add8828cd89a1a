/*
 * Users' text, kept from acting as anything else. Control characters (C0, DEL, C1, line separators
 * and bidirectional controls) are escaped, and a byte that is not UTF-8 is written as \ufffd.
 */
#ifndef SRG_EXPORT_TEXT_H
#define SRG_EXPORT_TEXT_H

#include "export/output.h"

/* Of ASCII, whatever the locale. */
static inline bool srg_is_letter(char byte)
{
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

static inline bool srg_is_alphanumeric(char byte)
{
    return srg_is_letter(byte) || (byte >= '0' && byte <= '9');
}

/* A JSON string, with its quotes. `<` is escaped too, so that it is safe in a <script> element. */
void srg_put_json_string(struct srg_output *out, const char *text);

/* Text for a terminal. Returns its width in columns; with `out` NULL it only measures. */
size_t srg_put_terminal_text(struct srg_output *out, const char *text);
/* Its first use does this, which takes over 4 KiB of stack. So a caller in deep frames goes first.
 */
void srg_load_widths(void);
/* How much of the start of `text` that would write as it is, one column to a byte. */
size_t srg_plain_size(const char *text);

/* The same escapes, and one for the semicolon that ends a frame of a folded stack. */
void srg_put_frame_text(struct srg_output *out, const char *text);

/* A CSV field, with its quotes. Controls stay as they are, and no spreadsheet sees a formula. */
void srg_put_csv_text(struct srg_output *out, const char *text);

#endif
