/* All that the screen shows of one moment. It never changes, so it can pass between threads. */
#ifndef CLI_TOP_FRAME_H
#define CLI_TOP_FRAME_H

#include <statreg/ratio.h>
#include <statreg/tree.h>

#include "common/arguments.h"
#include "common/history.h"

enum {
    TREND_LENGTH = 20,
    TREND_LEVELS = 8,
};

/* A stat, one of its details, or a ratio. */
struct row {
    size_t stat, detail;
    const struct statreg_ratio *ratio; /* instead of a stat, unless NULL */
    double rate; /* a ratio's last value. NaN for a gauge, and while it is not known. */
    uint8_t trend[TREND_LENGTH]; /* oldest first: from 1 to TREND_LEVELS, or 0 if not known */
};

struct frame {
    statreg_snapshot *total;
    struct row *rows;
    size_t *first_rows; /* of each stat, and then of the ratios */
    size_t row_count;
    statreg_ratios *ratios;
    statreg_tree *by_path, *by_name;
};

struct frame *frame_new(const statreg_snapshot *total, const struct filter *filter,
                        const struct history *history);
void frame_free(struct frame *frame);

#endif
