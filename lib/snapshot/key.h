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

/* Puts `first` ahead of the labels of `options`, which then borrows `joined`. */
int srg_prepend_labels(struct statreg_options *options, const struct statreg_label *first,
                       size_t count, struct statreg_label joined[STATREG_MAX_LABELS]);

#endif
