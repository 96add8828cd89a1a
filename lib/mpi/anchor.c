/* Draws every function out of the archive for weak references. See private/stub.h. */
#include <statreg/mpi.h>

STATREG_API const void *statreg_mpi_anchor_(void);

const void *statreg_mpi_anchor_(void)
{
    typedef void any(void);
    /* clang-format off */
    static any *const functions[] = {
        (any *)statreg_mpi_aggregate,
        (any *)statreg_mpi_report_at,
        (any *)statreg_mpi_report_find,
        (any *)statreg_mpi_report_free,
        (any *)statreg_mpi_report_new,
        (any *)statreg_mpi_report_ranks,
        (any *)statreg_mpi_report_write,
    };
    /* clang-format on */
    return functions;
}
