/* The one list of each kind's figures. All that reads, checks, merges or writes a stat goes by it.
 */
#include "snapshot/kinds.h"

#define F SRG_FIGURE
#define SAMPLES (F(COUNT) | F(SUM) | F(MEAN))
#define EXTREMES (F(MIN) | F(MAX))
#define QUANTILES (F(P50) | F(P90) | F(P99) | F(P999))

const struct statreg_kind_info srg_kinds[] = {
    [STATREG_COUNTER] = {"counter", F(VALUE), .main_figures = F(VALUE)},
    [STATREG_GAUGE] = {"gauge", F(VALUE), F(COUNT) | EXTREMES, F(VALUE), .is_gauge = true},
    [STATREG_REAL_GAUGE] = {"real_gauge", F(VALUE), F(COUNT) | EXTREMES, F(VALUE), .is_gauge = true,
                            .is_real = true},
    [STATREG_AVG] = {"avg", SAMPLES, .main_figures = F(COUNT) | F(MEAN)},
    [STATREG_STDDEV] = {"stddev", SAMPLES | EXTREMES | F(STDDEV) | F(SQUARES) | F(OFFSET),
                        .main_figures = F(COUNT) | F(MEAN)},
    [STATREG_DETAILED] = {"detailed", F(VALUE) | F(DETAILS), .main_figures = F(VALUE)},
    [STATREG_HISTOGRAM] = {"histogram", SAMPLES | EXTREMES | QUANTILES | F(BUCKETS),
                           .main_figures = F(COUNT) | F(MEAN) | F(P50) | F(P99)},
    [STATREG_TIMER] = {"timer", SAMPLES | EXTREMES | F(PARALLEL), .main_figures = F(COUNT) | F(SUM),
                       .is_profile = true},
    [STATREG_REGION] = {"region", SAMPLES | EXTREMES | F(WARMUPS) | F(WORK) | F(RATE),
                        .main_figures = F(COUNT) | F(MEAN) | F(WORK), .is_profile = true},
};

static const struct statreg_figure_info figures[] = {
    [STATREG_FIGURE_VALUE] = {"value", .is_measure = true, .has_unit = true},
    [STATREG_FIGURE_COUNT] = {"count", .is_measure = true},
    [STATREG_FIGURE_SUM] = {"sum", .is_measure = true, .has_unit = true},
    [STATREG_FIGURE_MEAN] = {"mean", .is_derived = true, .is_measure = true, .has_unit = true},
    [STATREG_FIGURE_MIN] = {"min", .is_measure = true, .has_unit = true},
    [STATREG_FIGURE_MAX] = {"max", .is_measure = true, .has_unit = true},
    [STATREG_FIGURE_STDDEV] = {"stddev", .is_derived = true, .is_measure = true, .has_unit = true},
    [STATREG_FIGURE_SQUARES] = {.name = "squares"},
    [STATREG_FIGURE_OFFSET] = {"offset", .has_unit = true},
    [STATREG_FIGURE_DETAILS] = {"details", .has_unit = true},
    [STATREG_FIGURE_P50] = {"p50", .is_derived = true, .is_measure = true, .has_unit = true},
    [STATREG_FIGURE_P90] = {"p90", .is_derived = true, .is_measure = true, .has_unit = true},
    [STATREG_FIGURE_P99] = {"p99", .is_derived = true, .is_measure = true, .has_unit = true},
    [STATREG_FIGURE_P999] = {"p999", .is_derived = true, .is_measure = true, .has_unit = true},
    [STATREG_FIGURE_BUCKETS] = {.name = "buckets"},
    [STATREG_FIGURE_PARALLEL] = {.name = "parallel"},
    [STATREG_FIGURE_WARMUPS] = {"warmups", .is_measure = true},
    [STATREG_FIGURE_WORK] = {"work", .is_measure = true},
    [STATREG_FIGURE_RATE] = {"rate", .is_derived = true, .is_measure = true},
};

const struct statreg_figure_info *statreg_figure_get_info(enum statreg_figure figure)
{
    return (size_t)figure < sizeof figures / sizeof *figures ? &figures[figure] : NULL;
}

const struct statreg_kind_info *statreg_kind_get_info(enum statreg_kind kind)
{
    return (size_t)kind < sizeof srg_kinds / sizeof *srg_kinds ? &srg_kinds[kind] : NULL;
}

const char *statreg_kind_name(enum statreg_kind kind)
{
    return statreg_kind_get_info(kind) ? srg_kinds[kind].name : NULL;
}

uint64_t statreg_stat_figures(const struct statreg_stat *stat)
{
    if (!statreg_kind_get_info(stat->kind))
        return 0;
    return stat->options ? srg_figures_of(stat->kind, stat->options)
                         : srg_kinds[stat->kind].figures;
}
