/* What the core needs to know about a kind of stat. Each kind is one file in lib/kinds. */
#ifndef SRG_KIND_H
#define SRG_KIND_H

#include "registry/entry.h"

/* A stat that is not a counter, as one reader saw it. */
struct srg_figures {
    struct srg_tally tally;
    int64_t word; /* the value in its state's words */
};

struct srg_kind {
    const char *name;
    bool is_gauge; /* has a column only with `range` */
    bool has_sum;
    bool has_bins;
    bool is_profile; /* in ns, and forgotten by statreg_profile_reset */

    /* Optional: told of each open, with the options of that call. */
    void (*opened)(struct statreg_entry *entry, const struct statreg_options *options);
    /* Optional: whether `describe` would have to cap a figure. */
    bool (*saturates)(const struct srg_tally *tally);

    /* The update, whatever made the inlined one fail. */
    void (*record)(const struct statreg_entry *entry, int64_t value, uint64_t index);

    /* Fills in the members of `stat` that the kind uses. */
    void (*describe)(const struct srg_figures *figures, struct statreg_stat *stat);
    /* The reverse; the tally borrows the bins. False if the stat contradicts itself. */
    bool (*absorb)(const struct statreg_stat *stat, struct srg_figures *figures);
    /* Optional: merges the word of absorbed figures into a state. */
    void (*merge_word)(struct srg_state *state, const struct srg_figures *figures);

    /* What follows "key/" in its flat key number `index`: "" for the key alone, NULL at the end. */
    const char *(*flat_name)(const struct statreg_options *options, size_t index);
    /* False if int64 cannot hold it. */
    bool (*flat_value)(const struct statreg_stat *stat, size_t index, int64_t *value);
};

/* By enum statreg_kind. */
extern const struct srg_kind *const srg_kinds[];

/* The number of the flat key with that name, or SIZE_MAX. */
size_t srg_flat_index(enum statreg_kind kind, const struct statreg_options *options,
                      const char *name);

/* The longest flat key, with its NUL. */
enum {
    SRG_FLAT_KEY_SIZE = 2 * STATREG_MAX_KEY + 2
};

/* Spells a flat key in `buffer`, which has that size. */
char *srg_flat_key(char *buffer, const char *key, const char *name);

#endif
