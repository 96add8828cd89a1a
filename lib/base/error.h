#ifndef SRG_ERROR_H
#define SRG_ERROR_H

#include <errno.h>
#include <stdbool.h>

/* Keeps `reason`, a literal or a thread-local string, for statreg_last_error. */
__attribute__((cold)) void srg_explain(int error, const char *reason);

/* The same for a reason of up to 255 bytes that quotes users' text, whose controls become '?'. */
__attribute__((cold, format(printf, 2, 3))) void srg_explain_with(int error, const char *format,
                                                                  ...);

static inline int srg_fail(int error, const char *reason)
{
    srg_explain(error, reason);
    return error;
}

#define SRG_FAIL_WITH(error, ...) (srg_explain_with(error, __VA_ARGS__), error)

static inline int srg_no_memory(void)
{
    return srg_fail(-ENOMEM, "out of memory");
}

static inline int srg_no_registry(void)
{
    return srg_fail(-EFAULT, "the registry is NULL");
}

/* What an update must leave as it found it, whatever fails on its way. */
struct srg_saved_errors {
    const char *reason;
    int code, system_code;
    bool text_was_kept;
};

struct srg_saved_errors srg_save_errors(void);
void srg_restore_errors(const struct srg_saved_errors *saved);

/* Puts errno and statreg_last_error back at the end of the block. */
#define SRG_KEEP_ERRORS                                  \
    __attribute__((cleanup(srg_restore_errors), unused)) \
    const struct srg_saved_errors saved_errors = srg_save_errors()

static inline void srg_restore_errno(const int *saved)
{
    errno = *saved;
}

/* The same for errno alone, in a call that explains its failures. */
#define SRG_KEEP_ERRNO \
    __attribute__((cleanup(srg_restore_errno), unused)) const int saved_errno = errno

#endif
