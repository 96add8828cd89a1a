#include "common/figure.h"

#include <string.h>

#include "common/arguments.h"

/* Unlike in a stored snapshot, the extremes stand on either side of the quantiles. */
struct measures list_measures(void)
{
    struct measures list = {0};
    const struct statreg_figure_info *info;
    for (enum statreg_figure figure = 0; (info = statreg_figure_get_info(figure)); figure++) {
        if (figure == STATREG_FIGURE_P50)
            list.figures[list.count++] = STATREG_FIGURE_MIN;
        if (info->is_measure && figure != STATREG_FIGURE_MIN && figure != STATREG_FIGURE_MAX)
            list.figures[list.count++] = figure;
        if (figure == STATREG_FIGURE_P999)
            list.figures[list.count++] = STATREG_FIGURE_MAX;
    }
    return list;
}

bool figure_argument(const char *option, const char *text, const char *other,
                     enum statreg_figure *figure)
{
    struct measures list = list_measures();
    const char *choices[MOST_FIGURES + 1];
    for (size_t i = 0; i < list.count; i++)
        choices[i] = statreg_figure_get_info(list.figures[i])->name;
    choices[list.count] = other;
    size_t choice = choice_argument(option, text, choices, list.count + 1);
    if (choice < list.count)
        *figure = list.figures[choice];
    return choice < list.count;
}

long double listed_figure(const struct statreg_stat *stat, enum statreg_figure figure)
{
    bool sum = figure == STATREG_FIGURE_VALUE && has_samples(stat);
    return statreg_stat_figure(stat, sum ? STATREG_FIGURE_SUM : figure);
}

const char *figure_unit(const struct statreg_stat *stat, enum statreg_figure figure)
{
    return statreg_figure_get_info(figure)->has_unit ? stat->options->unit : NULL;
}

bool units_differ(const struct statreg_stat *a, const struct statreg_stat *b)
{
    return a->options->unit && b->options->unit && strcmp(a->options->unit, b->options->unit) != 0;
}

bool is_gauge(const struct statreg_stat *stat)
{
    return statreg_kind_get_info(stat->kind)->is_gauge;
}

bool has_samples(const struct statreg_stat *stat)
{
    return !(statreg_stat_figures(stat) & STATREG_FIGURE_BIT(STATREG_FIGURE_VALUE));
}
