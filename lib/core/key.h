/* A key is a name and then its labels in order: name{a="1",b="2"}. */
#ifndef SRG_KEY_H
#define SRG_KEY_H

#include <statreg/options.h>

struct srg_key {
    const char *name;
    struct statreg_label labels[STATREG_MAX_LABELS]; /* sorted; none is empty */
    size_t label_count;
    size_t length;
    char text[STATREG_MAX_KEY + 1];
};

/* Checks the name and labels, which the key borrows, and spells the key. */
int srg_key_make(struct srg_key *key, const char *name, const struct statreg_label *labels,
                 size_t label_count);

#endif
