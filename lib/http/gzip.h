#ifndef SRG_HTTP_GZIP_H
#define SRG_HTTP_GZIP_H

#include <stdbool.h>
#include <stddef.h>

/* Replaces a body from malloc. False, with the body as it was, if it cannot. */
bool srg_gzip(char **body, size_t *size);

#endif
