/* The flat view: every figure as an int64 under a key of its own. No two stats may share one. */
#ifndef SRG_FLAT_H
#define SRG_FLAT_H

#include "snapshot/key.h"

/* The longest flat key, with its NUL. */
enum {
    SRG_FLAT_KEY_SIZE = 2 * STATREG_MAX_KEY + 2
};

/* A set of keys. `find` gives the one spelt by `text`, which ends at `length`, with its options. */
struct srg_key_set {
    const struct srg_key *(*find)(void *context, const char *text, size_t length,
                                  const struct statreg_options **options);
    void *context;
    char *scratch; /* of SRG_FLAT_KEY_SIZE */
};

/* Fails if a flat key of this stat belongs to another in the set. */
int srg_check_flat_keys(const struct srg_key_set *set, const char *key, enum statreg_kind kind,
                        const struct statreg_options *options);

#endif
