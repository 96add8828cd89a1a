/* A histogram's exemplars, as messages. */
#ifndef SRG_OTLP_EXEMPLARS_H
#define SRG_OTLP_EXEMPLARS_H

#include <statreg/snapshot.h>

#include "otlp.pb-c.h"

/*
 * An array of stat->exemplar_count messages, which point into the stat. One free() ends them all.
 * Each value is divided by `steps`. NULL if memory ran out.
 */
Srg__Otlp__Exemplar **srg_otlp_exemplars(const struct statreg_stat *stat, double steps);

#endif
