#include "gzip.h"

#include <limits.h>
#include <stdlib.h>

#include <zlib.h>

enum {
    GZIP_WINDOW_BITS = MAX_WBITS + 16,
    MEMORY_LEVEL = 8,
};

/* At the fastest level: other clients wait meanwhile, and the pages repeat themselves a lot. */
bool srg_gzip(char **body, size_t *size)
{
    z_stream stream = {.next_in = (Bytef *)*body, .avail_in = (uInt)*size};
    if (*size > INT_MAX || deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS,
                                        MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        return false;
    stream.avail_out = (uInt)deflateBound(&stream, *size);
    Bytef *packed = stream.next_out = malloc(stream.avail_out);
    bool done = packed && deflate(&stream, Z_FINISH) == Z_STREAM_END;
    deflateEnd(&stream);
    if (!done) {
        free(packed);
        return false;
    }
    free(*body);
    *body = (char *)packed;
    *size = stream.total_out;
    return true;
}
