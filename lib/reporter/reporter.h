#ifndef SRG_REPORTER_REPORTER_H
#define SRG_REPORTER_REPORTER_H

#include <pthread.h>

#include "reporter/sink.h"

struct srg_outcome {
    int error;
    const char *reason;
};

/* A sink, and the thread that serves it. */
struct srg_worker {
    struct srg_sink sink;
    statreg_reporter *reporter;
    const struct statreg_sink *options; /* until the sink is open */
    struct srg_worker *leader;          /* itself, or the first callback */
    pthread_t thread;
    bool has_thread;
    uint64_t flushes_done;
    struct srg_outcome latest;
};

enum srg_phase {
    SRG_OPENING,
    SRG_FAILED_TO_OPEN,
    SRG_RUNNING,
    SRG_EXITING, /* it reports only when asked, so that the exit cuts no write short */
    SRG_STOPPING,
};

struct statreg_reporter {
    uint64_t fork_depth;
    uint64_t interval_ms;
    void (*before_stop)(statreg_reporter *reporter); /* or NULL */
    statreg_reporter *next_at_exit;

    /*
     * A forked child touches none of these: a thread that it lacks may be using them. `lock` serves
     * flush and stop, and is not held during a publish or a write.
     */
    pthread_mutex_t publishing, lock;
    pthread_cond_t changed;
    uint64_t flushes_asked;
    enum srg_phase phase;

    size_t count;
    struct srg_worker workers[];
};

/* With the lock. It does not wait for the caller's own thread, which an exit may come from. */
void srg_wait_for_flush(statreg_reporter *reporter, uint64_t ticket, uint64_t deadline_ms);

#endif
