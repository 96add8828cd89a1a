#include "top/frame.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/figure.h"
#include "common/message.h"

/* The bound on an unknown maximum lies in that bucket, and is then as near as a quantile is. */
static bool has_narrow_last_bucket(const struct statreg_stat *stat)
{
    size_t last = stat->first_bin + stat->bin_count;
    while (last > stat->first_bin && !statreg_stat_bin(stat, last))
        last--;
    return last > 0 &&
           (double)statreg_stat_bucket_bound(stat, last - 1) >= 0.97 * (double)stat->max;
}

static struct statreg_stat stat_in_window(const statreg_snapshot *window,
                                          const struct statreg_stat *whole)
{
    struct statreg_stat stat;
    if (statreg_snapshot_find(window, whole->key, &stat) != 0 || stat.kind != whole->kind ||
        units_differ(&stat, whole))
        return idle_stat(whole);
    if (is_gauge(&stat)) {
        stat.value = whole->value;
        stat.real = whole->real;
    }
    if (stat.unknown.max && has_buckets(&stat) && has_narrow_last_bucket(&stat))
        stat.unknown.max = false;
    return stat;
}

/* The keys and the gauges are the whole run's, so that rows stay put and levels are the latest. */
static void fill_from_window(statreg_snapshot *out, const statreg_snapshot *window,
                             const statreg_snapshot *whole)
{
    statreg_builder *builder = allocated(statreg_builder_new());
    struct statreg_stat stat;
    for (size_t i = 0; statreg_snapshot_at(whole, i, &stat) == 0; i++) {
        struct statreg_stat recent = stat_in_window(window, &stat), idle = idle_stat(&stat);
        if (statreg_builder_add(builder, &recent) != 0)
            statreg_builder_add(builder, &idle);
    }
    expect_success(statreg_builder_finish(builder, out));
    statreg_builder_free(builder);
    statreg_snapshot_set_info(out, statreg_snapshot_get_info(window));
}

static void add_frame_rows(struct frame *frame)
{
    size_t count = statreg_snapshot_count(frame->stats);
    size_t *first = frame->first_rows = allocated(calloc(count + 1, sizeof *first));
    struct statreg_stat stat;
    for (size_t i = 0; statreg_snapshot_at(frame->stats, i, &stat) == 0; i++)
        first[i + 1] = first[i] + 1 + stat.options->detail_count;

    frame->row_count = first[count];
    while (statreg_ratios_at(frame->ratios, frame->row_count - first[count]))
        frame->row_count++;

    struct row *row = frame->rows = allocated(calloc(frame->row_count + 1, sizeof *row));
    for (size_t i = 0; statreg_snapshot_at(frame->stats, i, &stat) == 0; i++) {
        frame->longest_key = MAX(frame->longest_key, strlen(stat.key));
        for (size_t part = 0; part <= stat.options->detail_count; part++) {
            size_t detail = part ? part - 1 : WHOLE_STAT;
            *row++ = (struct row){i, detail, NULL, rate_over(&stat, detail, frame->seconds)};
        }
    }
    for (size_t i = 0; (row->ratio = statreg_ratios_at(frame->ratios, i)); i++)
        row++->rate = NAN;
}

struct frame *frame_new(const struct moment *moment, enum window window)
{
    const statreg_snapshot *chosen = moment->windows[window], *whole = moment->windows[WHOLE_RUN];
    struct frame *frame = allocated(calloc(1, sizeof *frame));
    frame->stats = allocated(statreg_snapshot_new());
    frame->is_whole_run = window == WHOLE_RUN || !statreg_snapshot_get_info(chosen)->interval_ns;
    if (frame->is_whole_run)
        expect_success(statreg_snapshot_copy(frame->stats, whole));
    else
        fill_from_window(frame->stats, chosen, whole);

    frame->seconds = (double)statreg_snapshot_get_info(frame->stats)->interval_ns / 1e9;
    frame->by_path = allocated(statreg_tree_new(frame->stats, STATREG_BY_PATH));
    frame->by_name = allocated(statreg_tree_new(frame->stats, STATREG_BY_NAME));
    frame->ratios = allocated(statreg_ratios_new(frame->stats));
    add_frame_rows(frame);
    return frame;
}

void frame_free(struct frame *frame)
{
    if (!frame)
        return;
    statreg_snapshot_free(frame->stats);
    statreg_tree_free(frame->by_path);
    statreg_tree_free(frame->by_name);
    statreg_ratios_free(frame->ratios);
    free(frame->rows);
    free(frame->first_rows);
    free(frame);
}

struct subject subject_of(const struct frame *frame, const struct row *row,
                          struct statreg_stat *stat)
{
    if (row->ratio)
        return (struct subject){NULL, WHOLE_STAT, row->ratio->key};
    statreg_snapshot_at(frame->stats, row->stat, stat);
    return (struct subject){stat, row->detail, NULL};
}

char *row_key(const struct frame *frame, const struct row *row)
{
    struct statreg_stat stat;
    struct subject subject = subject_of(frame, row, &stat);
    if (subject.detail != WHOLE_STAT)
        return text_of("%s/%s", stat.key, stat.options->details[subject.detail]);
    return text_of("%s", subject.stat ? stat.key : subject.ratio);
}
