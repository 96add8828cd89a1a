/* The text of the option `ratio`: "name = a / b", where either side may be "(a + b + ...)". */
#ifndef SRG_FORMULA_H
#define SRG_FORMULA_H

#include <statreg/options.h>

enum {
    SRG_MOST_TERMS = 16
};

/* A part of a text, with no NUL of its own. */
struct srg_slice {
    const char *text;
    size_t length;
};

struct srg_formula {
    struct srg_slice name;
    struct srg_slice terms[SRG_MOST_TERMS]; /* the numerator's come first */
    size_t numerator_count, count;
};

/* False if the text is no formula. */
bool srg_formula_parse(struct srg_formula *formula, const char *text);

/* Checks the ratio that the stat of this name declares, if any. */
int srg_formula_check(const char *name, const struct statreg_options *options);

#endif
