#include "base/error.h"

#include <statreg/base.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"

static _Thread_local struct {
    const char *reason;
    int code;
    bool text_is_kept; /* by SRG_KEEP_ERRORS, which saves only a pointer to it */
    char text[256];
} last_error;

void srg_explain(int error, const char *reason)
{
    last_error.code = error;
    last_error.reason = reason;
}

void srg_explain_with(int error, const char *format, ...)
{
    if (last_error.text_is_kept) {
        srg_explain(error, "an update failed");
        return;
    }
    char text[sizeof last_error.text]; /* an argument may be the last reason */
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    char *to = last_error.text;
    for (const char *from = text; *from;) {
        uint32_t character;
        size_t length = srg_utf8_decode(from, &character);
        if (length == 0 || srg_is_control(character))
            *to++ = '?';
        else
            to = mempcpy(to, from, length);
        from += length ? length : 1;
    }
    *to = '\0';
    srg_explain(error, last_error.text);
}

struct srg_saved_errors srg_save_errors(void)
{
    struct srg_saved_errors saved = {last_error.reason, last_error.code, errno,
                                     last_error.text_is_kept};
    last_error.text_is_kept = true;
    return saved;
}

void srg_restore_errors(const struct srg_saved_errors *saved)
{
    srg_explain(saved->code, saved->reason);
    last_error.text_is_kept = saved->text_was_kept;
    errno = saved->system_code;
}

const char *statreg_last_error(void)
{
    return last_error.reason ? last_error.reason : "";
}

int statreg_last_error_code(void)
{
    return last_error.code;
}

int statreg_fail(int error, const char *reason)
{
    return srg_fail(error, reason);
}
