/* Fitting a long key into a narrow column. */
#ifndef CLI_TOP_SHORTEN_H
#define CLI_TOP_SHORTEN_H

#include <stddef.h>

/* Writes the key in at most `room` columns. What sets it apart from the others is left out last. */
void put_shortened(const char *key, const char *const *others, size_t count, int room);

#endif
