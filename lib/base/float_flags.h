#ifndef SRG_FLOAT_FLAGS_H
#define SRG_FLOAT_FLAGS_H

#include <fenv.h>

static inline void srg_restore_float_flags(const int *saved)
{
    int raised = fetestexcept(FE_ALL_EXCEPT) & ~*saved;
    if (raised)
        feclearexcept(raised);
}

/*
 * Clears, at the end of the block, the floating-point exceptions that it raised. Compilers move
 * arithmetic past calls, so the block must take an operand from a volatile and leave its result in
 * one.
 */
#define SRG_KEEP_FLOAT_FLAGS                                                                \
    __attribute__((cleanup(srg_restore_float_flags), unused)) const int saved_float_flags = \
        fetestexcept(FE_ALL_EXCEPT)

#endif
