/* A stat's figures that are single numbers, without loss. Which it has is in statreg/figures.h. */
#ifndef SRG_EXPORT_VALUE_H
#define SRG_EXPORT_VALUE_H

#include <math.h>

#include "base/wide.h"
#include "export/output.h"
#include "snapshot/decimals.h"
#include "snapshot/kinds.h"

struct srg_value {
    enum {
        SRG_UNDEFINED, /* or unknown. A real gauge's NaN is a value. */
        SRG_WHOLE,
        SRG_REAL,
    } type;
    unsigned decimals; /* a whole value counts steps of 10^-decimals */
    double real;       /* NaN if undefined, and 0 if whole */
    __int128_t whole;
};

static inline struct srg_value srg_whole(__int128_t whole)
{
    return (struct srg_value){SRG_WHOLE, .whole = whole};
}

static inline struct srg_value srg_steps(const struct statreg_stat *stat, __int128_t steps)
{
    return (struct srg_value){SRG_WHOLE, statreg_stat_decimals(stat), .whole = steps};
}

static inline struct srg_value srg_derived(double real)
{
    return (struct srg_value){isnan(real) ? SRG_UNDEFINED : SRG_REAL, .real = real};
}

/* A whole value in its unit, rounded. */
static inline double srg_value_real(struct srg_value value)
{
    return (double)value.whole / (double)srg_power_of_ten(value.decimals);
}

/* A value or an extreme, from the member that the stat's kind uses. */
static inline struct srg_value srg_level(const struct statreg_stat *stat, int64_t whole,
                                         double real)
{
    return srg_kinds[stat->kind].is_real ? (struct srg_value){SRG_REAL, .real = real}
                                         : srg_steps(stat, whole);
}

/* The stat has the figure. statreg_stat_figure alone would round a wide sum. */
static inline struct srg_value srg_value_of(const struct statreg_stat *stat,
                                            enum statreg_figure figure)
{
    switch (figure) {
    case STATREG_FIGURE_VALUE:
        return srg_level(stat, stat->value, stat->real);
    case STATREG_FIGURE_COUNT:
        return srg_whole(stat->count);
    case STATREG_FIGURE_SUM:
        return srg_steps(stat, srg_from_int128(stat->sum));
    case STATREG_FIGURE_MIN:
        return stat->count && !stat->unknown.min ? srg_level(stat, stat->min, stat->real_min)
                                                 : srg_derived(NAN);
    case STATREG_FIGURE_MAX:
        return stat->count && !stat->unknown.max ? srg_level(stat, stat->max, stat->real_max)
                                                 : srg_derived(NAN);
    case STATREG_FIGURE_OFFSET:
        return srg_steps(stat, stat->offset);
    case STATREG_FIGURE_WARMUPS:
        return srg_whole(stat->warmups);
    case STATREG_FIGURE_WORK:
        return srg_whole(stat->work);
    default:
        return srg_derived((double)statreg_stat_figure(stat, figure));
    }
}

/* Takes the first figure out of a set that is not empty. */
static inline enum statreg_figure srg_take_figure(uint64_t *figures)
{
    enum statreg_figure first = (enum statreg_figure)__builtin_ctzll(*figures);
    *figures &= *figures - 1;
    return first;
}

/* Every digit; nothing if it is undefined. */
static inline void srg_put_value(struct srg_output *out, struct srg_value value)
{
    if (value.type == SRG_WHOLE)
        out->next =
            srg_format_scaled(srg_output_reserve(out, SRG_NUMBER_MAX), value.whole, value.decimals);
    else if (value.type == SRG_REAL)
        srg_put_double(out, value.real);
}

#endif
