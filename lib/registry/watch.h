#ifndef SRG_WATCH_H
#define SRG_WATCH_H

#include <statreg/handle.h>
#include <statreg/snapshot.h>
#include <statreg/watch.h>

struct statreg_watch {
    statreg_watch *next, **link;
    struct statreg_handle handle;
    int64_t (*read)(void *);
    double (*read_real)(void *);
    void *context;
    /* Gives a gauge's word, or a counter's total. False if there is none now. */
    bool (*measure)(const statreg_watch *watch, int64_t *word);
    void (*update)(statreg_watch *watch);
    bool of_process; /* its key has one such watch, whose total starts again at a fork */

    /* Under the keys lock. */
    bool freed;
    int64_t total;     /* a counter's latest */
    uint64_t readings; /* how many totals have counted */
    uint64_t forks;    /* between the first process and the one that `total` is from */
};

/* Opens the stat of a copy of `pattern`. NULL on failure. */
statreg_watch *srg_watch_add(statreg_registry *registry, enum statreg_kind kind, const char *name,
                             const struct statreg_options *options, statreg_watch pattern);

/* The `update` of a counter. */
void srg_watch_count(statreg_watch *watch);

/* Runs a registry's callbacks and updates their stats. Outside the locks. */
void srg_watches_run(statreg_registry *registry, bool skip_gauges);
void srg_watches_free(statreg_registry *registry);

void srg_watches_after_fork(void);

#endif
