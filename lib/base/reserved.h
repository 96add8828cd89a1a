/* Checking the `reserved` words of a struct that the user has filled in. */
#ifndef SRG_RESERVED_H
#define SRG_RESERVED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define SRG_HAS_RESERVED(given) (!srg_all_zero((given)->reserved, sizeof(given)->reserved))

static inline bool srg_all_zero(const void *bytes, size_t size)
{
    unsigned char any = 0;
    for (size_t i = 0; i < size; i++)
        any |= ((const unsigned char *)bytes)[i];
    return !any;
}

static inline int srg_unknown_option(void)
{
    return srg_fail(-EINVAL, "an option is set that this version of statreg does not know");
}

#endif
