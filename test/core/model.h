/* What a reader should see, worked out in the plainest way: from a list of all events. */
#ifndef TEST_MODEL_H
#define TEST_MODEL_H

#include <statreg/statreg.h>

enum {
    MODEL_EVENTS = 4096,
    MODEL_DETAILS = 3
};

struct model_event {
    int64_t value;
    size_t index;
};

struct model_stat {
    enum statreg_kind kind;
    size_t event_count;
    struct model_event events[MODEL_EVENTS];
};

/* Where one reader stands in one stat's events. */
struct model_cursor {
    size_t reset_at, gauge_reset_at;
};

/* Figures that the kind lacks are zero. */
struct model_figures {
    int64_t value, min, max;
    uint64_t count;
    __int128_t sum;
    double variance;
    uint64_t details[MODEL_DETAILS];
};

void model_record(struct model_stat *stat, int64_t value, size_t index);
struct model_figures model_publish(const struct model_stat *stat, struct model_cursor *cursor,
                                   unsigned flags);

#endif
