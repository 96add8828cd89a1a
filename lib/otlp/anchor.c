/* Draws every function out of the archive for weak references. See private/stub.h. */
#include <statreg/otlp.h>

STATREG_API const void *statreg_otlp_anchor_(void);

const void *statreg_otlp_anchor_(void)
{
    typedef void any(void);
    /* clang-format off */
    static any *const functions[] = {
        (any *)statreg_otlp_flush,
        (any *)statreg_otlp_start,
        (any *)statreg_otlp_stop,
    };
    /* clang-format on */
    return functions;
}
