/* Lists of patterns, as statreg_key_matches takes them. */
#ifndef SRG_PATTERN_H
#define SRG_PATTERN_H

#include <statreg/combine.h>

int srg_check_patterns(const char *const *patterns, size_t count);

#endif
