/* All that the screen shows of one moment. It never changes, so it can pass between threads. */
#ifndef CLI_TOP_FRAME_H
#define CLI_TOP_FRAME_H

#include <statreg/tree.h>

#include "common/arguments.h"
#include "common/history.h"

enum {
    TREND_LENGTH = 20,
    TREND_LEVELS = 8,
};

/* A stat, or one of its details. */
struct row {
    size_t stat, detail;
    double rate;                 /* NaN for a gauge, and while it is not known */
    uint8_t trend[TREND_LENGTH]; /* oldest first: from 1 to TREND_LEVELS, or 0 if not known */
};

struct frame {
    statreg_snapshot *total;
    struct row *rows;
    size_t *first_rows; /* of each stat, and then the number of rows */
    statreg_tree *by_path, *by_name;
};

struct frame *frame_new(const statreg_snapshot *total, const struct filter *filter,
                        const struct history *history);
void frame_free(struct frame *frame);

#endif
