#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t srg_hash(const char *text, size_t length)
{
    return XXH3_64bits(text, length);
}
