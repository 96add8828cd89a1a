/* Draws every function out of the archive for weak references. See private/stub.h. */
#include <statreg/http.h>

STATREG_API const void *statreg_http_anchor_(void);

const void *statreg_http_anchor_(void)
{
    typedef void any(void);
    /* clang-format off */
    static any *const functions[] = {
        (any *)statreg_http_keep_window,
        (any *)statreg_http_port,
        (any *)statreg_http_start,
        (any *)statreg_http_start_on_socket,
        (any *)statreg_http_stop,
    };
    /* clang-format on */
    return functions;
}
