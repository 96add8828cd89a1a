/* The figures that people read, worked out from a stat's exact ones. */
#include <math.h>

#include "snapshot/decimals.h"
#include "snapshot/kinds.h"
#include "snapshot/moments.h"

static bool has(const struct statreg_stat *stat, enum statreg_figure figure)
{
    return statreg_figure_get_info(figure) &&
           statreg_stat_figures(stat) & STATREG_FIGURE_BIT(figure);
}

static long double sum_of(const struct statreg_stat *stat)
{
    return (long double)srg_from_int128(stat->sum) / srg_stat_scale(stat);
}

double statreg_stat_sum(const struct statreg_stat *stat)
{
    if (!has(stat, STATREG_FIGURE_SUM))
        return NAN;
    return srg_kinds[stat->kind].has_decimals ? (double)sum_of(stat)
                                              : (double)srg_from_int128(stat->sum);
}

double statreg_stat_mean(const struct statreg_stat *stat)
{
    if (!has(stat, STATREG_FIGURE_MEAN) || stat->count == 0)
        return NAN;
    return (double)((long double)srg_from_int128(stat->sum) / (stat->count * srg_stat_scale(stat)));
}

double statreg_stat_variance(const struct statreg_stat *stat)
{
    if (!has(stat, STATREG_FIGURE_SQUARES) || stat->count < 2)
        return NAN;
    long double count = stat->count, scale = srg_stat_scale(stat);
    return (double)(srg_wide_real(srg_scaled_deviations(stat)) /
                    (count * (count - 1) * scale * scale));
}

double statreg_stat_stddev(const struct statreg_stat *stat)
{
    return sqrt(statreg_stat_variance(stat));
}

double statreg_stat_rate(const struct statreg_stat *stat)
{
    double ns = statreg_stat_sum(stat);
    return has(stat, STATREG_FIGURE_RATE) && ns > 0 ? (double)stat->work * 1e9 / ns : NAN;
}

static long double level(const struct statreg_stat *stat, int64_t whole, double real)
{
    return srg_kinds[stat->kind].is_real ? real : (long double)whole / srg_stat_scale(stat);
}

long double statreg_stat_figure(const struct statreg_stat *stat, enum statreg_figure figure)
{
    static const double quantiles[] = {0.5, 0.9, 0.99, 0.999};
    if (!has(stat, figure))
        return NAN;
    switch (figure) {
    case STATREG_FIGURE_VALUE:
        return level(stat, stat->value, stat->real);
    case STATREG_FIGURE_COUNT:
        return stat->count;
    case STATREG_FIGURE_SUM:
        return sum_of(stat);
    case STATREG_FIGURE_MEAN:
        return statreg_stat_mean(stat);
    case STATREG_FIGURE_MIN:
        return stat->count && !stat->unknown.min ? level(stat, stat->min, stat->real_min) : NAN;
    case STATREG_FIGURE_MAX:
        return stat->count && !stat->unknown.max ? level(stat, stat->max, stat->real_max) : NAN;
    case STATREG_FIGURE_STDDEV:
        return statreg_stat_stddev(stat);
    case STATREG_FIGURE_P50:
    case STATREG_FIGURE_P90:
    case STATREG_FIGURE_P99:
    case STATREG_FIGURE_P999:
        return statreg_stat_quantile(stat, quantiles[figure - STATREG_FIGURE_P50]);
    case STATREG_FIGURE_WARMUPS:
        return stat->warmups;
    case STATREG_FIGURE_WORK:
        return stat->work;
    case STATREG_FIGURE_RATE:
        return statreg_stat_rate(stat);
    default:
        return NAN;
    }
}
