#ifndef SRG_HASH_H
#define SRG_HASH_H

#include <stddef.h>
#include <stdint.h>

/* The same in every process and build. */
uint64_t srg_hash(const char *text, size_t length);

#endif
