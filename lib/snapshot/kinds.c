/* The one list of each kind's figures. All that reads, checks, merges or writes a stat goes by it.
 */
#include "snapshot/kinds.h"

#define F SRG_FIGURE
#define SAMPLE_FIGURES (F(COUNT) | F(SUM) | F(MEAN))
#define EXTREMES (F(MIN) | F(MAX))
#define QUANTILES (F(P50) | F(P90) | F(P99) | F(P999))

#define COUNTER .figures = F(VALUE), .main_figures = F(VALUE), .stored_as = STATREG_COUNTER
#define AVG .figures = SAMPLE_FIGURES, .main_figures = F(COUNT) | F(MEAN), .stored_as = STATREG_AVG
#define SPREAD                                                                 \
    .figures = SAMPLE_FIGURES | EXTREMES | F(STDDEV) | F(SQUARES) | F(OFFSET), \
    .main_figures = F(COUNT) | F(MEAN), .stored_as = STATREG_STDDEV
#define HISTOGRAM                                                  \
    .figures = SAMPLE_FIGURES | EXTREMES | QUANTILES | F(BUCKETS), \
    .main_figures = F(COUNT) | F(MEAN) | F(P50) | F(P99), .stored_as = STATREG_HISTOGRAM

const struct statreg_kind_info srg_kinds[] = {
    [STATREG_COUNTER] = {"counter", COUNTER},
    [STATREG_REAL_COUNTER] = {"real_counter", COUNTER, .has_decimals = true},
    [STATREG_AVG] = {"avg", AVG},
    [STATREG_REAL_AVG] = {"real_avg", AVG, .has_decimals = true},
    [STATREG_STDDEV] = {"stddev", SPREAD},
    [STATREG_REAL_STDDEV] = {"real_stddev", SPREAD, .has_decimals = true},
    [STATREG_HISTOGRAM] = {"histogram", HISTOGRAM},
    [STATREG_REAL_HISTOGRAM] = {"real_histogram", HISTOGRAM, .has_decimals = true},
    [STATREG_GAUGE] = {"gauge", F(VALUE), F(COUNT) | EXTREMES, F(VALUE), .is_gauge = true,
                       .stored_as = STATREG_GAUGE},
    [STATREG_REAL_GAUGE] = {"real_gauge", F(VALUE), F(COUNT) | EXTREMES, F(VALUE), .is_gauge = true,
                            .is_real = true, .stored_as = STATREG_REAL_GAUGE},
    [STATREG_DETAILED] = {"detailed", F(VALUE) | F(DETAILS), .main_figures = F(VALUE),
                          .stored_as = STATREG_DETAILED},
    [STATREG_TIMER] = {"timer", SAMPLE_FIGURES | EXTREMES | F(PARALLEL),
                       .main_figures = F(COUNT) | F(SUM), .is_profile = true,
                       .stored_as = STATREG_TIMER},
    [STATREG_REGION] = {"region", SAMPLE_FIGURES | EXTREMES | F(WARMUPS) | F(WORK) | F(RATE),
                        .main_figures = F(COUNT) | F(MEAN) | F(WORK), .is_profile = true,
                        .stored_as = STATREG_REGION},
};

_Static_assert(sizeof srg_kinds / sizeof *srg_kinds <= 16, "a key has four bits for a kind");

static const struct statreg_figure_info figure_table[] = {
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
    return (size_t)figure < sizeof figure_table / sizeof *figure_table ? &figure_table[figure]
                                                                       : NULL;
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
