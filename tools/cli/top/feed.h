/* Follows an input on a thread of its own, so that no key waits for a large or slow file. */
#ifndef CLI_TOP_FEED_H
#define CLI_TOP_FEED_H

#include "common/clock.h"
#include "top/recent.h"

enum condition {
    READING, /* what is already there */
    EMPTY,
    MISSING,
    UNREADABLE,
    ALL_ENDED, /* no process is alive */
    UP_TO_DATE,
};

struct status {
    enum condition condition;
    char message[1024]; /* the cause or a warning, if any */
    double period;      /* in seconds between snapshots; 0 while it is not known */
    size_t living;      /* workers */
};

/*
 * There is one feed, and it runs until the program ends, since a read may never return. Gives a
 * descriptor that is readable while there is news, or -errno.
 */
int feed_start(const char *operand, struct filter filter);

/* Takes the news. Returns a moment for the caller to free, or NULL if the last one still holds. */
struct moment *feed_take(struct status *status);

#endif
