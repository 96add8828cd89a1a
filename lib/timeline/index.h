/* Finds structs by the id that they start with. It only grows, and a lookup takes no lock. */
#ifndef SRG_TIMELINE_INDEX_H
#define SRG_TIMELINE_INDEX_H

#include <statreg/timeline.h>

/* Zeroed is empty. */
struct srg_index {
    struct srg_index_table *table;
    size_t count;
};

void *srg_index_find(const struct srg_index *index, statreg_id id);

/* These two need the timelines' lock. An add cannot fail once there is room. */
bool srg_index_make_room(struct srg_index *index, size_t more);
void srg_index_add(struct srg_index *index, void *item);

/* Frees the items too. */
void srg_index_free(struct srg_index *index);

#endif
