/* xxHash, inlined. */
#ifndef SRG_XXH_H
#define SRG_XXH_H

#define XXH_INLINE_ALL
/* Reads by memcpy. Its default in some versions breaks strict aliasing on a caller's integers. */
#define XXH_FORCE_MEMORY_ACCESS 0
#include <xxhash.h>

#endif
