/* Memory straight from the system, so that an allocator can record stats of its own calls. */
#ifndef SRG_MEMORY_H
#define SRG_MEMORY_H

#include <stddef.h>

/* Zeroed and aligned to a page; NULL if there is none. Both leave errno alone. */
void *srg_map(size_t size);
void srg_unmap(void *memory, size_t size);

#endif
