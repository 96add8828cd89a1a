#ifndef SRG_EXPORT_EXEMPLAR_H
#define SRG_EXPORT_EXEMPLAR_H

#include <statreg/exemplar.h>

#include "export/output.h"

/*
 * Extends the OpenMetrics line that a bucket has just written, whose newline is still in the
 * buffer, by the latest exemplar with above < value <= up_to, if there is one.
 */
void srg_put_exemplar(struct srg_output *out, const struct statreg_stat *stat, int64_t above,
                      int64_t up_to, unsigned decimals);

#endif
