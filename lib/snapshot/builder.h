#ifndef SRG_BUILDER_H
#define SRG_BUILDER_H

#include <statreg/combine.h>

/* As statreg_builder_merge for a stat of a snapshot, which needs no check and shares its key. */
int srg_builder_merge_from(statreg_builder *builder, const statreg_snapshot *snapshot,
                           size_t index);

#endif
