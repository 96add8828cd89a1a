/* A family and its members, for the files that look them up, expire them and make them fields. */
#ifndef SRG_FAMILY_H
#define SRG_FAMILY_H

#include <statreg/family.h>

#include "registry/instance.h"
#include "registry/registry.h"

struct srg_member {
    struct statreg_handle handle;
    uint64_t hash;
    struct {
        uint64_t digest;
        const char *text; /* after this array and the usage */
    } values[];
};

/* In a usage's `state`. lib/registry/expiry.c says what they are for. */
enum {
    SRG_USED = 1,
    SRG_KEPT = 2,
    SRG_EXPIRED = 4,
    SRG_HELD_ONCE = 8,
};

/* Follows a member's values if its family is a field or expires. */
struct statreg_usage_ {
    uint64_t state;
    struct srg_instant idle_since; /* under the keys lock */
    struct srg_time_unit unit;
};

struct statreg_family {
    struct srg_roster *members;
    int unguarded_kind; /* `kind`, or -1 if a lookup needs an epoch */
    enum statreg_kind kind;
    size_t label_count;
    statreg_registry *registry;
    uint64_t warmup;
    uint64_t idle_ns; /* 0 if members never expire */
    bool has_usages;
    CK_LIST_ENTRY(statreg_family) expiring;
    struct srg_kept_options *kept; /* its first label_count labels have a stand-in value */
    char name[];
};

static inline struct statreg_usage_ *srg_member_usage(const statreg_family *family,
                                                      struct srg_member *member)
{
    return (struct statreg_usage_ *)&member->values[family->label_count];
}

static inline uint64_t srg_member_hash(const void *member)
{
    return ((const struct srg_member *)member)->hash;
}

/* statreg_family_new_expiring, with the error. */
int srg_family_new(statreg_family **created, statreg_registry *registry, enum statreg_kind kind,
                   const char *name, const char *const label_names[], size_t label_count,
                   const struct statreg_options *options, uint64_t idle_ms);

#endif
