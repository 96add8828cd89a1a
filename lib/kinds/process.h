/* The series that every Prometheus client gives of its process. */
#ifndef SRG_KINDS_PROCESS_H
#define SRG_KINDS_PROCESS_H

#include <statreg/snapshot.h>

#include "os/usage.h"

struct srg_process_series {
    const char *name;
    enum statreg_kind kind;
    struct statreg_options options;
};

/* By enum srg_usage. */
extern const struct srg_process_series srg_process_series[SRG_USAGES];

/* The word that such a stat holds for a process now. Pid 0 is the caller. False if unknown. */
bool srg_process_word(int pid, enum srg_usage usage, int64_t *word);

#endif
