#include "base/error.h"

#include "lane/lane.h"

void srg_explain(int error, const char *reason)
{
    srg_this_thread()->last_error_code = error;
    srg_this_thread()->last_error = reason;
}

const char *statreg_last_error(void)
{
    const char *reason = srg_this_thread()->last_error;
    return reason ? reason : "";
}

int statreg_last_error_code(void)
{
    return srg_this_thread()->last_error_code;
}

int statreg_fail(int error, const char *reason)
{
    return srg_fail(error, reason);
}
