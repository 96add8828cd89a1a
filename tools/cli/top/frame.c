#include "top/frame.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/figure.h"
#include "common/message.h"
#include "common/ratio.h"

_Static_assert(TREND_LENGTH <= RECENT_PERIODS, "the history reaches back as far as a trend");

/* The scale takes in 0, and the lowest level is kept for the bottom of it. */
static void scale_trend(struct row *row, double *values, size_t length)
{
    double low = 0, high = 0;

    for (size_t i = 0; i < length; i++) {
        /* Halved, so that the distance between any two is finite. */
        values[i] /= 2;
        if (isfinite(values[i])) {
            low = fmin(low, values[i]);
            high = fmax(high, values[i]);
        }
    }
    for (size_t i = 0; i < length; i++) {
        double height = high > low ? (values[i] - low) / (high - low) : 0;
        if (isfinite(values[i]))
            row->trend[TREND_LENGTH - length + i] =
                (uint8_t)(1 + ceil(height * (TREND_LEVELS - 1)));
    }
}

static void set_trend(struct row *row, const struct history *history, const struct series *series,
                      size_t end)
{
    size_t length = MIN(end, TREND_LENGTH);
    double values[TREND_LENGTH];

    for (size_t i = 0; i < length; i++)
        values[i] = history_value(history, series, end - length + i);
    scale_trend(row, values, length);
}

static void set_ratio_row(struct row *row, const statreg_snapshot *total,
                          const struct history *history)
{
    size_t end = history_settled_periods(history), length = MIN(end, TREND_LENGTH);
    double values[TREND_LENGTH];

    ratio_in_periods(row->ratio, total, history, end - length, length, values);
    row->rate = length ? values[length - 1] : NAN;
    scale_trend(row, values, length);
}

static void set_row(struct row *row, const struct statreg_stat *stat, const struct history *history)
{
    const struct series *series = history_find(history, stat, row->detail);
    size_t settled = history_settled_periods(history);

    row->rate = settled && !is_gauge(stat) ? history_value(history, series, settled - 1) : NAN;
    if (!is_gauge(stat))
        set_trend(row, history, series, settled);
    else if (series)
        set_trend(row, history, series, history_periods(history));
}

struct frame *frame_new(const statreg_snapshot *total, const struct filter *filter,
                        const struct history *history)
{
    struct frame *frame = allocated(calloc(1, sizeof *frame));
    expect_success(statreg_snapshot_copy(frame->total = allocated(statreg_snapshot_new()), total));
    filter_snapshot(filter, frame->total);
    frame->by_path = allocated(statreg_tree_new(frame->total, STATREG_BY_PATH));
    frame->by_name = allocated(statreg_tree_new(frame->total, STATREG_BY_NAME));

    size_t count = statreg_snapshot_count(frame->total);
    size_t *first = frame->first_rows = allocated(calloc(count + 1, sizeof *first));
    struct statreg_stat stat;
    for (size_t i = 0; statreg_snapshot_at(frame->total, i, &stat) == 0; i++)
        first[i + 1] = first[i] + 1 + stat.options->detail_count;

    frame->ratios = allocated(statreg_ratios_new(frame->total));
    frame->row_count = first[count];
    while (statreg_ratios_at(frame->ratios, frame->row_count - first[count]))
        frame->row_count++;

    struct row *row = frame->rows = allocated(calloc(frame->row_count + 1, sizeof *row));
    for (size_t i = 0; statreg_snapshot_at(frame->total, i, &stat) == 0; i++) {
        for (size_t part = 0; part <= stat.options->detail_count; part++, row++) {
            *row = (struct row){.stat = i, .detail = part ? part - 1 : WHOLE_STAT};
            set_row(row, &stat, history);
        }
    }
    for (size_t i = 0; (row->ratio = statreg_ratios_at(frame->ratios, i)); i++)
        set_ratio_row(row++, frame->total, history);
    return frame;
}

void frame_free(struct frame *frame)
{
    if (!frame)
        return;
    statreg_snapshot_free(frame->total);
    statreg_tree_free(frame->by_path);
    statreg_tree_free(frame->by_name);
    statreg_ratios_free(frame->ratios);
    free(frame->rows);
    free(frame->first_rows);
    free(frame);
}
