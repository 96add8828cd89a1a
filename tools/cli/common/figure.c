#include "common/figure.h"

#include <math.h>
#include <string.h>

#include "common/arguments.h"

const char *const figure_names[FIGURES] = {
    [FIGURE_VALUE] = "value", [FIGURE_COUNT] = "count",   [FIGURE_SUM] = "sum",
    [FIGURE_MEAN] = "mean",   [FIGURE_STDDEV] = "stddev", [FIGURE_MIN] = "min",
    [FIGURE_P50] = "p50",     [FIGURE_P90] = "p90",       [FIGURE_P99] = "p99",
    [FIGURE_P999] = "p999",   [FIGURE_MAX] = "max",       [FIGURE_WARMUPS] = "warmups",
    [FIGURE_WORK] = "work",   [FIGURE_RATE] = "rate",
};

enum {
    SAMPLES = FIGURE_BIT(COUNT) | FIGURE_BIT(SUM) | FIGURE_BIT(MEAN),
    EXTREMES = FIGURE_BIT(MIN) | FIGURE_BIT(MAX),
    QUANTILES = FIGURE_BIT(P50) | FIGURE_BIT(P90) | FIGURE_BIT(P99) | FIGURE_BIT(P999),
    WORK = FIGURE_BIT(WARMUPS) | FIGURE_BIT(WORK) | FIGURE_BIT(RATE),
};

enum figure figure_argument(const char *option, const char *text, const char *other)
{
    const char *choices[FIGURES + 1] = {[FIGURES] = other};
    memcpy(choices, figure_names, sizeof figure_names);
    return (enum figure)choice_argument(option, text, choices, FIGURES + 1);
}

unsigned figures_of(const struct statreg_stat *stat)
{
    switch (stat->kind) {
    case STATREG_COUNTER:
    case STATREG_DETAILED:
        return FIGURE_BIT(VALUE);
    case STATREG_GAUGE:
    case STATREG_REAL_GAUGE:
        return FIGURE_BIT(VALUE) | (stat->options->range ? FIGURE_BIT(COUNT) | EXTREMES : 0);
    case STATREG_AVG:
        return SAMPLES;
    case STATREG_STDDEV:
        return SAMPLES | EXTREMES | FIGURE_BIT(STDDEV);
    case STATREG_HISTOGRAM:
        return SAMPLES | EXTREMES | QUANTILES;
    case STATREG_TIMER:
        return SAMPLES | EXTREMES;
    case STATREG_REGION:
        return SAMPLES | EXTREMES | WORK;
    }
    return 0;
}

static long double level(const struct statreg_stat *stat, int64_t whole, double real)
{
    return stat->kind == STATREG_REAL_GAUGE ? real : (long double)whole;
}

long double figure_value(const struct statreg_stat *stat, enum figure figure)
{
    if (!(figures_of(stat) >> figure & 1))
        return NAN;
    switch (figure) {
    case FIGURE_VALUE:
        return level(stat, stat->value, stat->real);
    case FIGURE_COUNT:
        return stat->count;
    case FIGURE_SUM:
        return 0x1p64L * stat->sum.high + stat->sum.low;
    case FIGURE_MEAN:
        return statreg_stat_mean(stat);
    case FIGURE_STDDEV:
        return statreg_stat_stddev(stat);
    case FIGURE_MIN:
        return stat->count ? level(stat, stat->min, stat->real_min) : NAN;
    case FIGURE_P50:
        return statreg_stat_quantile(stat, 0.5);
    case FIGURE_P90:
        return statreg_stat_quantile(stat, 0.9);
    case FIGURE_P99:
        return statreg_stat_quantile(stat, 0.99);
    case FIGURE_P999:
        return statreg_stat_quantile(stat, 0.999);
    case FIGURE_MAX:
        return stat->count ? level(stat, stat->max, stat->real_max) : NAN;
    case FIGURE_WARMUPS:
        return stat->warmups;
    case FIGURE_WORK:
        return stat->work;
    case FIGURE_RATE:
        return statreg_stat_rate(stat);
    case FIGURES:
        break;
    }
    return NAN;
}

const char *figure_unit(const struct statreg_stat *stat, enum figure figure)
{
    return (FIGURE_BIT(COUNT) | WORK) >> figure & 1 ? NULL : stat->options->unit;
}

bool units_differ(const struct statreg_stat *a, const struct statreg_stat *b)
{
    return a->options->unit && b->options->unit && strcmp(a->options->unit, b->options->unit) != 0;
}
