#ifndef SRG_KINDS_H
#define SRG_KINDS_H

#include <statreg/figures.h>

/* By enum statreg_kind. */
extern const struct statreg_kind_info srg_kinds[];

/* The set of one figure, as in SRG_FIGURE(SUM). */
#define SRG_FIGURE(name) STATREG_FIGURE_BIT(STATREG_FIGURE_##name)

static inline bool srg_kind_has(enum statreg_kind kind, enum statreg_figure figure)
{
    return srg_kinds[kind].figures & STATREG_FIGURE_BIT(figure);
}

static inline uint64_t srg_figures_of(enum statreg_kind kind, const struct statreg_options *options)
{
    return srg_kinds[kind].figures | (options->range ? srg_kinds[kind].range_figures : 0);
}

#endif
