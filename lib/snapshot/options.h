/* A key's options, checked and copied into one immutable allocation. */
#ifndef SRG_ABOUT_H
#define SRG_ABOUT_H

#include <statreg/snapshot.h>

#include "snapshot/key.h"

struct srg_about {
    size_t references;
    struct srg_about *older; /* what this replaced; snapshots may still show it */
    const char *name;        /* NULL if the key has no labels, and so is the name */
    struct statreg_options options;
};

extern const struct statreg_options srg_no_options;

/* Checks all but the labels, which srg_key_make does. */
int srg_options_check(enum statreg_kind kind, const char *name,
                      const struct statreg_options *options);
/* Whether checked options ask for exactly the buckets that a key has. */
bool srg_same_buckets(const struct statreg_options *asked, const struct statreg_options *kept);
bool srg_options_empty(const struct statreg_options *options);

/* Takes the labels as they are. NULL if out of memory. */
struct srg_about *srg_about_new(const char *name, const struct statreg_options *options);
/* Gives up one reference. */
void srg_about_free(struct srg_about *about);

/* Lets the instances of a group share each field's options. Zeroed is empty. */
struct srg_recent_abouts {
    struct srg_about *by_field[256];
};

/* As srg_about_new, but it may give another reference to an equal one. */
struct srg_about *srg_about_shared(struct srg_recent_abouts *recent, const char *name,
                                   const struct statreg_options *options);
void srg_recent_abouts_free(struct srg_recent_abouts *recent);

#endif
