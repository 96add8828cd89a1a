/* Memory straight from the system, so that an allocator can record stats of its own calls. */
#ifndef SRG_MEMORY_H
#define SRG_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/mman.h>

#ifndef MAP_NORESERVE
#define MAP_NORESERVE 0
#endif

/* Zeroed and aligned to a page; NULL if there is none. Both leave errno alone. */
void *srg_map(size_t size);
void srg_unmap(void *memory, size_t size);

/* Only Linux does these three. A lock on a mapped file lasts as long as the mapping only there. */
void srg_keep_from_children(void *mapping, size_t size);
/* Frees the space that these pages take in their file. */
void srg_remove_pages(void *mapping, size_t size);
/* Shows the pages of a shared mapping at `to` as well. False if it cannot. */
bool srg_map_again(void *mapping, size_t size, void *to);

#endif
