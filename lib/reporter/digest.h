/* Stats of a snapshot in few bytes. They can only be added to a builder. */
#ifndef SRG_REPORTER_DIGEST_H
#define SRG_REPORTER_DIGEST_H

#include <statreg/combine.h>

/* Zeroed is empty. It holds a reference to each of its keys. */
struct srg_digest {
    uint8_t *bytes;
    size_t size;
};

enum srg_digest_part {
    SRG_CHANGES, /* the stats that counted something */
    SRG_LEVELS,  /* every stat, with no figure but a gauge's value */
};

/* `digest` is empty, and stays so on failure. */
int srg_digest_make(struct srg_digest *digest, const statreg_snapshot *snapshot,
                    enum srg_digest_part part);
void srg_digest_clear(struct srg_digest *digest);

/* The builder's stats are newer: its gauges keep their values, and its definition of a key wins. */
int srg_digest_add_to(const struct srg_digest *digest, statreg_builder *builder);

#endif
