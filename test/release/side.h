/*
 * A side is a user's object file: all the code that the headers put into a program, compiled
 * against a release's headers or today's. The cases pass groups, handles, scopes and tokens between
 * sides.
 */
#ifndef TEST_SIDE_H
#define TEST_SIDE_H

#include "expected.h"

STAT_GROUP(other_stats, STAT_STATIC(level), STAT_STATIC(tide, .range = true),
           STAT_STATIC_REAL(ratio),
           STAT_HISTOGRAM_EXPORTED(bounded, .help = "Sizes", .unit = "bytes",
                                   .bounds = ((const int64_t[]){10, 100}), .bound_count = 2),
           STAT_DETAILED_EXPORTED(causes, .details = ((const char *const[]){"late", "lost"}),
                                  .detail_count = 2),
           STAT_REGION_EXPORTED(warmed, .warmup = 2), STAT_PROBE(mark));

enum way {
    BY_EVENT,
    BY_HANDLE,
    BY_ADDRESS, /* through the library's own symbol for an inlined function */
    WAYS
};

typedef void block_body(void *context);

struct side {
    int minor_version;

    int (*open)(struct summed_stats *stats, statreg_registry *registry, const char *instance);
    void (*release)(struct summed_stats *stats);
    void (*record)(const struct summed_stats *stats, struct sample sample, enum way way);
    /* These run `body` inside a STAT_DURATION of each field, a STAT_REGION or a STAT_SCOPE. */
    void (*in_durations)(const struct summed_stats *stats, size_t detail, block_body *body,
                         void *context);
    void (*in_region)(const statreg_region *region, block_body *body, void *context);
    void (*in_scope)(const char *name, block_body *body, void *context);
    /* The scopes "a", "a/literal" and "a/literal/a name of several words". */
    void (*in_literal_scopes)(block_body *body, void *context);
    void (*begin)(const char *name);
    void (*end)(const char *name);
    uint64_t (*now)(void);

    int (*open_others)(struct other_stats *stats, statreg_registry *registry,
                       const struct statreg_label *label);
    /* The ratio is a quarter of the value. */
    void (*record_others)(const struct other_stats *stats, int64_t value, size_t cause,
                          enum way way);

    /* Does to this module's probes what a tracer does as it comes (1) and goes (-1). */
    void (*raise_semaphores)(int step);
};

#endif
