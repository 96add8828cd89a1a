#ifndef SRG_PIPELINE_DESCRIBE_H
#define SRG_PIPELINE_DESCRIBE_H

#include <statreg/pipeline.h>

#include "export/output.h"

/*
 * Writes trace events, each after a comma, for the topology and for each node's profile. It is a
 * publish, and its failure becomes that of `out`.
 */
void srg_describe_pipeline(struct srg_output *out, statreg_pipeline *pipeline);

#endif
