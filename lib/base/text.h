#ifndef SRG_TEXT_H
#define SRG_TEXT_H

#include <stddef.h>
#include <stdint.h>

/*
 * Decodes the character at the start of a NUL-terminated string and returns its length in bytes,
 * or 0 if it is not UTF-8. libc can do this only in a UTF-8 locale.
 */
size_t srg_utf8_decode(const char *text, uint32_t *character);

/* Checks a name that the user gave: not NULL, not empty, within STATREG_MAX_KEY, and UTF-8. */
int srg_check_text(const char *text);

#endif
