/* Private: what the functions of figures.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(core, const struct statreg_figure_info *, statreg_figure_get_info,
              (enum statreg_figure figure), (figure))
{
    static const struct statreg_figure_info info = {""};
    return (unsigned)figure <= STATREG_FIGURE_RATE ? &info : NULL;
}

STATREG_STUB_(core, const struct statreg_kind_info *, statreg_kind_get_info,
              (enum statreg_kind kind), (kind))
{
    static const struct statreg_kind_info info = {""};
    return statreg_kind_name(kind) ? &info : NULL;
}

STATREG_STUB_(core, uint64_t, statreg_stat_figures, (const struct statreg_stat *stat), (stat))
{
    return 0;
}

STATREG_STUB_(core, unsigned, statreg_stat_decimals, (const struct statreg_stat *stat), (stat))
{
    return 0;
}

STATREG_STUB_(core, long double, statreg_stat_figure,
              (const struct statreg_stat *stat, enum statreg_figure figure), (stat, figure))
{
    return 0;
}
