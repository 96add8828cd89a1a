/*
 * Reads an object's members as exact C values. The first fault sticks, and later reads give 0 or
 * NULL, so a caller tests `fault->error` once. A member that is null counts as missing.
 */
#ifndef SRG_LOAD_MEMBER_H
#define SRG_LOAD_MEMBER_H

#include <statreg/snapshot.h>

#include "fault.h"
#include "value.h"

/* Beyond this a double skips integers. */
#define SRG_EXACT_LIMIT ((int64_t)1 << 53)

struct srg_object {
    const struct srg_value *value;
    struct srg_fault *fault;
    unsigned decimals; /* its integers are read as steps of 10^-decimals */
};

static inline struct srg_object srg_in_steps(struct srg_object object, unsigned decimals)
{
    object.decimals = decimals;
    return object;
}

/* Refuses a value that is not an object. */
struct srg_object srg_object_of(const struct srg_value *value, struct srg_fault *fault);

/* Gives one that is null too. */
const struct srg_value *srg_find(struct srg_object object, const char *name);
bool srg_has(struct srg_object object, const char *name);

/* NULL if it is missing. */
const struct srg_value *srg_get_optional(struct srg_object object, const char *name,
                                         enum srg_type type);
const char *srg_get_optional_text(struct srg_object object, const char *name);
int64_t srg_get_int_or(struct srg_object object, const char *name, int64_t otherwise);
/* False if it is missing. */
bool srg_get_flag(struct srg_object object, const char *name);

/* These refuse a missing member. */
const struct srg_value *srg_get_array(struct srg_object object, const char *name);
const char *srg_get_text(struct srg_object object, const char *name);

/* These do too, and prefer NAME_exact, with which NAME must agree. */
int64_t srg_get_int(struct srg_object object, const char *name);
uint64_t srg_get_uint(struct srg_object object, const char *name);
struct statreg_int128 srg_get_int128(struct srg_object object, const char *name);
void srg_get_uint192(struct srg_object object, const char *name, uint64_t words[3]);
double srg_get_real(struct srg_object object, const char *name);

/* The same for values that are at hand. `exact` may be NULL. */
int64_t srg_int_of(const struct srg_value *plain, const struct srg_value *exact, const char *name,
                   struct srg_object object);
/* False unless the value is a number that int64 holds, with no fraction or exponent. */
bool srg_is_integer(const struct srg_value *value, int64_t *integer);
/* False unless it is a string for NaN or an infinity. */
bool srg_is_special(const struct srg_value *value, double *real);
double srg_real_of(const struct srg_value *number);
/* Refuses one that holds a NUL. */
const char *srg_name_of(const struct srg_value *value, struct srg_fault *fault);
const char *srg_text_of(const struct srg_value *value, const char *name, struct srg_fault *fault);

#endif
