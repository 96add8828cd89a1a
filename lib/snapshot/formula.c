#include "snapshot/formula.h"

#include <string.h>

#include "base/error.h"

/* Cuts off what comes before the first `sign`, and the sign. False if there is none. */
static bool cut(struct srg_slice *rest, const char *sign, struct srg_slice *before)
{
    const char *found = memmem(rest->text, rest->length, sign, strlen(sign));
    if (!found)
        return false;
    *before = (struct srg_slice){rest->text, (size_t)(found - rest->text)};
    *rest = (struct srg_slice){found + strlen(sign), rest->length - before->length - strlen(sign)};
    return true;
}

/* A stat's name may hold anything, but here these would be mistakes. */
static bool is_operand_name(struct srg_slice name)
{
    for (size_t i = 0; i < name.length; i++)
        if (strchr("(){}+=", name.text[i]) ||
            (name.text[i] == ' ' && i + 2 < name.length && name.text[i + 2] == ' ' &&
             strchr("/*-", name.text[i + 1])))
            return false;
    return name.length && name.text[0] != ' ' && name.text[name.length - 1] != ' ';
}

static bool add_term(struct srg_formula *formula, struct srg_slice term)
{
    if (formula->count == SRG_MOST_TERMS || !is_operand_name(term))
        return false;
    formula->terms[formula->count++] = term;
    return true;
}

static bool add_side(struct srg_formula *formula, struct srg_slice side)
{
    if (side.length >= 2 && side.text[0] == '(' && side.text[side.length - 1] == ')') {
        side = (struct srg_slice){side.text + 1, side.length - 2};
        for (struct srg_slice term; cut(&side, " + ", &term);)
            if (!add_term(formula, term))
                return false;
    }
    return add_term(formula, side);
}

bool srg_formula_parse(struct srg_formula *formula, const char *text)
{
    struct srg_slice rest = {text, strlen(text)}, numerator;
    formula->count = 0;
    if (!cut(&rest, " = ", &formula->name) || !is_operand_name(formula->name) ||
        !cut(&rest, " / ", &numerator) || !add_side(formula, numerator))
        return false;
    formula->numerator_count = formula->count;
    return add_side(formula, rest);
}

static bool spells(struct srg_slice slice, const char *text)
{
    return strncmp(text, slice.text, slice.length) == 0 && !text[slice.length];
}

int srg_formula_check(const char *name, const struct statreg_options *options)
{
    struct srg_formula formula;
    if (!options->ratio || !*options->ratio)
        return 0;
    if (!srg_formula_parse(&formula, options->ratio))
        return srg_fail(-EINVAL, "a ratio is spelt \"name = a / b\" or \"name = a / (a + b)\", "
                                 "with those spaces and up to 16 stats");
    const char *own = options->field ? options->field : name;
    for (size_t i = 0; i < formula.count; i++)
        if (spells(formula.terms[i], own))
            return 0;
    return SRG_FAIL_WITH(-EINVAL, "the ratio does not name '%.120s', which declares it", own);
}
