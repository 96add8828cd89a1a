/* A key's options, checked and copied into one immutable allocation. */
#ifndef SRG_OPTIONS_H
#define SRG_OPTIONS_H

#include <statreg/snapshot.h>

struct srg_kept_options {
    uint32_t references;
    struct srg_kept_options *older; /* what this replaced; snapshots may still show it */
    const char *name;               /* NULL if the key has no labels, and so is the name */
    struct statreg_options options;
};

extern const struct statreg_options srg_no_options;

static inline const struct statreg_options *srg_options_in(const struct srg_kept_options *kept)
{
    return kept ? &kept->options : &srg_no_options;
}

/* Checks all but the labels, which srg_spell does. */
int srg_options_check(enum statreg_kind kind, const char *name,
                      const struct statreg_options *options);
/* For a handle or a family: whoever writes `bounds` for a real histogram does not mean steps. */
int srg_options_check_declared(enum statreg_kind kind, const struct statreg_options *options);
/* Whether checked options ask for exactly the buckets that a key has. */
bool srg_same_buckets(const struct statreg_options *asked, const struct statreg_options *kept);
bool srg_options_empty(const struct statreg_options *options);

/* Takes the labels as they are. NULL if out of memory. */
struct srg_kept_options *srg_options_copy(const char *name, const struct statreg_options *options);
/* Gives up one reference. */
void srg_options_drop(struct srg_kept_options *copy);

/* Lets keys with the same field or help share their options. Zeroed is empty. */
struct srg_recent_options {
    struct srg_kept_options *by_text[256];
};

/* As srg_options_copy, but it may give another reference to an equal copy. */
struct srg_kept_options *srg_options_copy_or_reuse(struct srg_recent_options *recent,
                                                   const char *name,
                                                   const struct statreg_options *options);
void srg_recent_options_free(struct srg_recent_options *recent);

#endif
