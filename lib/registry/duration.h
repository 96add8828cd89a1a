#ifndef SRG_DURATION_H
#define SRG_DURATION_H

#include "registry/instance.h"

struct srg_time_unit srg_time_unit_of(const struct statreg_handle *handle);

/* The units of a group's fields, or NULL if all take nanoseconds. False if out of memory. */
bool srg_time_units_new(const struct statreg_handle *handles, size_t count,
                        struct srg_time_unit **units);

/* The word to record for one duration, of either sign. False if it is dropped. */
bool srg_duration_word(const struct statreg_handle *handle, int64_t ns, int64_t *word);

#endif
