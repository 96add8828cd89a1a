/* A key is spelt as a name and then its labels in order: name{a="1",b="2"}. */
#ifndef SRG_SPELLING_H
#define SRG_SPELLING_H

#include <statreg/snapshot.h>

/* A key with its kind and options, checked. It borrows every string, and must not be moved. */
struct srg_spelling {
    enum statreg_kind kind;
    const char *name, *text;
    size_t length;
    struct statreg_options options; /* whose labels are sorted, and none of them empty */

    struct statreg_label labels[STATREG_MAX_LABELS];
    char *long_text;
    char short_text[256];
};

/* `options` may be NULL. Only a long key with labels allocates. Undo it if it succeeds. */
int srg_spell(struct srg_spelling *spelling, enum statreg_kind kind, const char *name,
              const struct statreg_options *options);
void srg_spelling_free(struct srg_spelling *spelling);

/* Puts `first` ahead of the labels of `options`, which then borrows `joined`. */
int srg_prepend_labels(struct statreg_options *options, const struct statreg_label *first,
                       size_t count, struct statreg_label joined[STATREG_MAX_LABELS]);

#endif
