/*
 * Reads an object's members as exact C values. The first fault sticks, and later reads give 0 or
 * NULL, so a caller tests `fault->error` once. A member that is null counts as missing.
 */
#ifndef SRG_LOAD_MEMBER_H
#define SRG_LOAD_MEMBER_H

#include <jansson.h>
#include <statreg/snapshot.h>

#include "fault.h"

/* Beyond this a double skips integers. */
#define SRG_EXACT_LIMIT ((int64_t)1 << 53)

struct srg_object {
    const json_t *json;
    struct srg_fault *fault;
};

/* Refuses a value that is not an object. */
struct srg_object srg_object_of(const json_t *json, struct srg_fault *fault);

bool srg_has(struct srg_object object, const char *name);

/* NULL if it is missing. */
const json_t *srg_get_optional(struct srg_object object, const char *name, json_type type);
const char *srg_get_optional_text(struct srg_object object, const char *name);
/* False if it is missing. */
bool srg_get_flag(struct srg_object object, const char *name);

/* These refuse a missing member. */
const json_t *srg_get_array(struct srg_object object, const char *name);
const char *srg_get_text(struct srg_object object, const char *name);

/* These do too, and prefer NAME_exact, with which NAME must agree. */
int64_t srg_get_int(struct srg_object object, const char *name);
uint64_t srg_get_uint(struct srg_object object, const char *name);
struct statreg_int128 srg_get_int128(struct srg_object object, const char *name);
void srg_get_uint192(struct srg_object object, const char *name, uint64_t words[3]);
double srg_get_real(struct srg_object object, const char *name);

/* The same for values that are at hand. `exact` may be NULL. */
int64_t srg_int_of(const json_t *plain, const json_t *exact, const char *name,
                   struct srg_fault *fault);
const char *srg_text_of(const json_t *value, const char *name, struct srg_fault *fault);

#endif
