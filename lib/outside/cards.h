/* One key of another process, read whole. */
#ifndef SRG_OUTSIDE_CARDS_H
#define SRG_OUTSIDE_CARDS_H

#include "outside/source.h"
#include "snapshot/record.h"

struct srg_card_reading {
    bool present;
    struct srg_card_figures *where; /* a copy, without the bins, that the next reading replaces */
    struct srg_record record;       /* whose bins are the scratch's */
    int64_t called_ns;
    struct srg_key *key; /* if asked for; the caller drops it */
};

/* With `recent` it makes the key too. */
int srg_read_card(statreg_live *live, const struct srg_card *card,
                  struct srg_recent_options *recent, struct srg_card_reading *reading);

/* Makes the reading's figures fit its key, and describes them. Fails if no samples give those. */
int srg_describe_reading(statreg_live *live, struct srg_card_reading *reading,
                         const struct srg_key *key, struct statreg_stat *stat);

#endif
