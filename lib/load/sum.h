/* What a directory needs of a sum, beyond the public calls. */
#ifndef SRG_LOAD_SUM_H
#define SRG_LOAD_SUM_H

#include <statreg/sum.h>

/* A live file that lacks stats has this gauge. It outlasts the process, as the lack does. */
#define SRG_INCOMPLETE_KEY "statreg/live/incomplete"

/* What a source's gauges add besides their range. Sources come in this order. */
enum srg_gauge_values {
    SRG_CURRENT_VALUES,
    SRG_LAST_VALUES, /* of an ended source, where no other has given one */
    SRG_NO_VALUES,
};

/* `archive`, unless NULL, gets the stats that the sum takes, as those of a source that has ended.
 */
int srg_sum_add(statreg_sum *sum, statreg_sum *archive, const char *name,
                const statreg_snapshot *snapshot, enum srg_gauge_values values);

const struct statreg_sum_options *srg_sum_options(const statreg_sum *sum);

__attribute__((cold, format(printf, 2, 3))) void srg_sum_warn(const statreg_sum *sum,
                                                              const char *format, ...);

#endif
