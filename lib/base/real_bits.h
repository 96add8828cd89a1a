#ifndef SRG_REAL_BITS_H
#define SRG_REAL_BITS_H

#include <stdint.h>
#include <string.h>

/* The double that a word holds. */
static inline double srg_real_of(int64_t bits)
{
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

#endif
