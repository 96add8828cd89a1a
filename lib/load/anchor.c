/* Draws every function out of the archive for weak references. See private/stub.h. */
#include <statreg/load.h>
#include <statreg/sum.h>

STATREG_API const void *statreg_load_anchor_(void);

const void *statreg_load_anchor_(void)
{
    typedef void any(void);
    /* clang-format off */
    static any *const functions[] = {
        (any *)statreg_load,
        (any *)statreg_log_close,
        (any *)statreg_log_has_ended,
        (any *)statreg_log_next,
        (any *)statreg_log_open,
        (any *)statreg_log_total,
        (any *)statreg_log_warning,
        (any *)statreg_source_open_live,
        (any *)statreg_source_type_of,
        (any *)statreg_sum_add,
        (any *)statreg_sum_add_directory,
        (any *)statreg_sum_finish,
        (any *)statreg_sum_free,
        (any *)statreg_sum_new,
    };
    /* clang-format on */
    return functions;
}
