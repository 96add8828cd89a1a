/*
 * Twins are distinct things that the reader of a format would take for one. A writer adds a hash of
 * what the reader makes of each thing, and later asks how many have that identity.
 */
#ifndef SRG_EXPORT_TWINS_H
#define SRG_EXPORT_TWINS_H

#include "export/output.h"

/* Starts zeroed. Free `identities`. */
struct srg_twins {
    uint64_t *identities;
    size_t count, room;
    bool failed;
};

void srg_twins_add(struct srg_twins *twins, uint64_t identity);
/* Ends the adding, and keeps only the twins. False if memory ran out. */
bool srg_twins_find(struct srg_twins *twins);
/* 0 for an identity that was added only once. */
size_t srg_twins_count(const struct srg_twins *twins, uint64_t identity);

/* What tells a twin from the others: `opening`, then ten digits of a hash. */
void srg_put_twin_mark(struct srg_output *out, const char *opening, uint64_t hash);

#endif
