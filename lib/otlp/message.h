/* Failures and warnings. */
#ifndef SRG_OTLP_MESSAGE_H
#define SRG_OTLP_MESSAGE_H

#include <statreg/base.h>

enum {
    SRG_OTLP_MESSAGE_SIZE = 400
};

struct srg_otlp_warner {
    void (*warn)(void *context, const char *message); /* NULL for standard error */
    void *context;
};

static inline int srg_otlp_no_memory(void)
{
    statreg_fail(-ENOMEM, "out of memory");
    return -ENOMEM;
}

/* Sets this thread's last error, in which all but printable ASCII becomes '?'. Returns `error`. */
__attribute__((format(printf, 2, 3))) int srg_otlp_fail(int error, const char *format, ...);

/* Passes on this thread's last error. */
void srg_otlp_warn(const struct srg_otlp_warner *warner);

#endif
