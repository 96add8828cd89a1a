/* Bounds the paths that scopes make when they do not nest. Both calls are lock-free. */
#ifndef SRG_PROFILE_TANGLE_H
#define SRG_PROFILE_TANGLE_H

#include <statreg/scope.h>

/* The scope was still open when one around it ended. */
void srg_tangle_note(const struct statreg_node_ *node);

/* Whether the path with this key may be opened under `parent`. A refusal is counted. */
bool srg_tangle_allows(const struct statreg_node_ *parent, const char *key);

#endif
