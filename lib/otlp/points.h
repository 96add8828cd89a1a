/* The data points of a stat, each packed on its own. */
#ifndef SRG_OTLP_POINTS_H
#define SRG_OTLP_POINTS_H

#include <statreg/snapshot.h>

enum srg_otlp_type {
    SRG_OTLP_GAUGE,
    SRG_OTLP_SUM,
    SRG_OTLP_HISTOGRAM,
    SRG_OTLP_EXPONENTIAL,
};

struct srg_otlp_point {
    enum srg_otlp_type type;
    bool is_negative;
    size_t number;           /* in the list, as it was added */
    const char *help;        /* the snapshot's, or NULL */
    const char *name, *unit; /* these follow the bytes */
    size_t size;
    uint8_t bytes[];
};

struct srg_otlp_points {
    struct srg_otlp_point **items;
    size_t count, room;
    size_t size; /* about the bytes that they will take in a request */
};

/* After a failure the list may hold some of the stat's points. */
int srg_otlp_points_add(struct srg_otlp_points *points, const struct statreg_stat *stat,
                        int64_t start_ns, int64_t time_ns);
void srg_otlp_points_clear(struct srg_otlp_points *points);

#endif
