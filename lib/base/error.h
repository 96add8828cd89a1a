#ifndef SRG_ERROR_H
#define SRG_ERROR_H

#include <errno.h>

/* Keeps `reason`, a literal or a thread-local string, for statreg_last_error. */
__attribute__((cold)) void srg_explain(int error, const char *reason);

static inline int srg_fail(int error, const char *reason)
{
    srg_explain(error, reason);
    return error;
}

static inline int srg_no_memory(void)
{
    return srg_fail(-ENOMEM, "out of memory");
}

static inline int srg_no_registry(void)
{
    return srg_fail(-EFAULT, "the registry is NULL");
}

#endif
