#ifndef SRG_WATCH_H
#define SRG_WATCH_H

#include <statreg/handle.h>
#include <statreg/snapshot.h>
#include <statreg/watch.h>

struct statreg_watch {
    statreg_watch *next, **link;
    union {
        statreg_gauge gauge;
        statreg_real_gauge real_gauge;
    };
    int64_t (*read)(void *);
    double (*read_real)(void *);
    void *context;
    void (*set_gauge)(const statreg_watch *watch);
    bool freed;
};

/* Opens the gauge of a copy of `pattern`. NULL on failure. */
statreg_watch *srg_watch_add(statreg_registry *registry, enum statreg_kind kind, const char *name,
                             const struct statreg_options *options, statreg_watch pattern);

/* Runs a registry's callbacks and sets their gauges. Outside the locks. */
void srg_watches_run(statreg_registry *registry, bool skip_gauges);
void srg_watches_free(statreg_registry *registry);

void srg_watches_after_fork(void);

#endif
