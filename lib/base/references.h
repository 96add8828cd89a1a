#ifndef SRG_REFERENCES_H
#define SRG_REFERENCES_H

#include <stdbool.h>
#include <stdint.h>

#include "base/tsan.h"

/* Gives up one reference. True for the last holder, who frees the object. */
static inline bool srg_drop_reference(uint32_t *references)
{
    SRG_HAND_OVER(references);
    /* Acquire and release: every holder's reads precede the last holder's free. */
    if (__atomic_sub_fetch(references, 1, __ATOMIC_ACQ_REL) != 0)
        return false;
    SRG_TAKE_OVER(references);
    return true;
}

#endif
