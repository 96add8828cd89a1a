/* What Datadog stores for the names and tags that statsd.c spells. Each call edits its text. */
#ifndef SRG_EXPORT_DATADOG_H
#define SRG_EXPORT_DATADOG_H

#include <stddef.h>
#include <stdint.h>

/* Returns the new size, which differs if anything does. 0 is a name that Datadog refuses. */
size_t srg_datadog_store_name(char *name, size_t size);

/* A hash of the set of stored tags. Commas separate them. */
uint64_t srg_datadog_tags_identity(char *tags);

#endif
