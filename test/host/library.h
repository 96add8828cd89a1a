#ifndef TEST_LIBRARY_H
#define TEST_LIBRARY_H

#include <statreg/statreg.h>

STAT_GROUP(shared_stats, STAT_EXPORTED(total), STAT_STDDEV_EXPORTED(sizes));

__attribute__((visibility("default"))) void record_in_first(int64_t value);
__attribute__((visibility("default"))) void record_in_second(int64_t value);

#endif
