#include "base/hash.h"

#include "base/xxh.h"

uint64_t srg_hash(const char *text, size_t length)
{
    return XXH3_64bits(text, length);
}
