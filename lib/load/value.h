/* A JSON value in one block: this header, its name, its text, and then each of its items. */
#ifndef SRG_LOAD_VALUE_H
#define SRG_LOAD_VALUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* More than buckets, bounds or details can need. An array counts later items, but drops them. */
#define SRG_MOST_ITEMS 4096

enum srg_type {
    SRG_NULL,
    SRG_FALSE,
    SRG_TRUE,
    SRG_NUMBER, /* its text is as the file spells it */
    SRG_STRING,
    SRG_ARRAY,
    SRG_OBJECT,
};

/* The name and the text each end in a NUL, and may hold others. */
struct srg_value {
    size_t size; /* of the block */
    uint32_t name_length, length;
    uint32_t count;    /* of items */
    uint32_t initials; /* of their names, which rule out most members that an object lacks */
    enum srg_type type;
    char name[]; /* empty but in an object */
};

static inline uint32_t srg_initial_of(const char *name)
{
    return UINT32_C(1) << (*name & 31);
}

static inline const char *srg_value_text(const struct srg_value *value)
{
    return value->name + value->name_length + 1;
}

static inline size_t srg_value_own_size(size_t name_length, size_t length)
{
    return (sizeof(struct srg_value) + name_length + length + 2 + sizeof(size_t) - 1) &
           -sizeof(size_t);
}

/* Gives the item after `item`, or the first if that is NULL. NULL past the last. */
static inline const struct srg_value *srg_next_item(const struct srg_value *value,
                                                    const struct srg_value *item)
{
    const char *next =
        item ? (const char *)item + item->size
             : (const char *)value + srg_value_own_size(value->name_length, value->length);
    return next < (const char *)value + value->size ? (const struct srg_value *)next : NULL;
}

#endif
