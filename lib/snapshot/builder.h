#ifndef SRG_BUILDER_H
#define SRG_BUILDER_H

#include <statreg/combine.h>

#include "snapshot/key.h"

/* As statreg_builder_merge for a stat of a snapshot, which needs no check and shares its key. */
int srg_builder_merge_from(statreg_builder *builder, const statreg_snapshot *snapshot,
                           size_t index);
/* The same for a stat that was described from `key` and `kept`. */
int srg_builder_merge_shared(statreg_builder *builder, struct srg_key *key,
                             const struct srg_kept_options *kept, const struct statreg_stat *stat,
                             bool is_interval);

#endif
