#ifndef SRG_TEXT_H
#define SRG_TEXT_H

#include <string.h>

#include "base/utf8.h"

/* Checks a name that the user gave: not NULL, not empty, within STATREG_MAX_KEY, and UTF-8. */
int srg_check_text(const char *text);

/* NULL is the same as empty. */
static inline bool srg_same_text(const char *a, const char *b)
{
    return a == b || strcmp(a ? a : "", b ? b : "") == 0;
}

#endif
