/* The rows and trees of one window of a moment. */
#ifndef CLI_TOP_FRAME_H
#define CLI_TOP_FRAME_H

#include <statreg/ratio.h>
#include <statreg/tree.h>

#include "top/recent.h"

/* A stat, one of its details, or a ratio. */
struct row {
    size_t stat, detail;
    const struct statreg_ratio *ratio; /* instead of a stat, unless NULL */
    double rate;                       /* NaN for a gauge or a ratio, and if it is not known */
};

struct frame {
    statreg_snapshot *stats; /* in every window, those of the whole run */
    bool is_whole_run;       /* as it also is while a window covers no time */
    double seconds;
    struct row *rows;
    size_t *first_rows; /* of each stat, and then of the ratios */
    size_t row_count, longest_key;
    statreg_ratios *ratios;
    statreg_tree *by_path, *by_name;
};

struct frame *frame_new(const struct moment *moment, enum window window);
void frame_free(struct frame *frame);

/* Fills `stat`, to which the result points, unless the row is a ratio. */
struct subject subject_of(const struct frame *frame, const struct row *row,
                          struct statreg_stat *stat);
/* A detail's follows that of its stat, after a slash. The caller frees it. */
char *row_key(const struct frame *frame, const struct row *row);

#endif
