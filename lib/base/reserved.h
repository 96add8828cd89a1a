/* Checking the `reserved` words of a struct that the user has filled in. */
#ifndef SRG_RESERVED_H
#define SRG_RESERVED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/error.h"

#define SRG_HAS_RESERVED(given) (!srg_all_zero((given)->reserved, sizeof(given)->reserved))

static inline bool srg_all_zero(const void *bytes, size_t size)
{
    /* The first is 0, and each equals the next. */
    return size == 0 ||
           (!*(const char *)bytes && memcmp(bytes, (const char *)bytes + 1, size - 1) == 0);
}

static inline int srg_unknown_option(void)
{
    return srg_fail(-EINVAL, "an option is set that this version of statreg does not know");
}

#endif
