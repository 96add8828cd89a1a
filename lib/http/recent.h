/* The window that the server keeps, which only its thread uses. */
#ifndef SRG_HTTP_RECENT_H
#define SRG_HTTP_RECENT_H

#include <statreg/http.h>
#include <statreg/reader.h>
#include <statreg/window.h>

#define SRG_LONGEST_WINDOW_MS (UINT64_C(24) * 3600 * 1000)

struct srg_recent {
    statreg_registry *registry; /* NULL with a callback */
    char **patterns;
    size_t pattern_count;
    int (*fill)(void *context, statreg_snapshot *out);
    void *context;

    uint64_t kept_ms;  /* the one member that other threads set */
    uint64_t asked_ms; /* the longest window that clients have asked for lately */
    int64_t asked_at_ms, began_ms, tick_at_ms;

    statreg_window *window; /* NULL while none is kept */
    statreg_reader *reader; /* the window's, so that scrapes still see every released key */
    uint64_t origin_ns;     /* of a callback's totals, by the monotonic clock; 0 before the first */
};

/* `recent` starts zeroed, and must be closed even if this fails. */
int srg_recent_open(struct srg_recent *recent, statreg_registry *registry,
                    const struct statreg_http_options *options);
void srg_recent_close(struct srg_recent *recent);

/* Ends an interval if that is due. */
void srg_recent_keep_up(struct srg_recent *recent);

/* The last `ms` up to now and, unless `totals` is NULL, all that was ever counted. */
int srg_recent_read(struct srg_recent *recent, uint64_t ms, statreg_snapshot *out,
                    statreg_snapshot *totals);

#endif
