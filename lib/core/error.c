#include "core/error.h"

#include "core/lane.h"

void srg_explain(const char *reason)
{
    srg_this_thread()->last_error = reason;
}

const char *statreg_last_error(void)
{
    const char *reason = srg_this_thread()->last_error;
    return reason ? reason : "";
}

int statreg_fail(int error, const char *reason)
{
    return srg_fail(error, reason);
}
