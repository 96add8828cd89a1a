/*
 * What an open group owns besides its handles. The group points to the name in it, and so does each
 * copy of the group, which may outlive it.
 */
#ifndef SRG_INSTANCE_H
#define SRG_INSTANCE_H

#include <ck_stack.h>
#include <statreg/group.h>

/* How a field turns nanoseconds into the integers that it keeps: `ns` of them make `steps`. */
struct srg_time_unit {
    uint64_t ns, steps;
    uint64_t remainders; /* the sum of what division by `ns` has left over */
};

struct srg_instance {
    ck_stack_entry_t spare;
    struct srg_instance *older;
    struct srg_time_unit *units; /* one for each field, or NULL if all take nanoseconds */
    uint8_t size_class, uses;
    uint8_t name_at; /* from the start of this struct; 0 while no group has it */
};

static inline struct statreg_handle *srg_group_handles(const struct statreg_group_ *group)
{
    return (struct statreg_handle *)(group + 1);
}

/* Gives the group its name, and takes over `units`. False if out of memory. Lock-free. */
bool srg_instance_open(struct statreg_group_ *group, const char *name, struct srg_time_unit *units);

/* For a group with a name: its instance, or NULL if a copy of the group has closed that. */
struct srg_instance *srg_instance_of(const struct statreg_group_ *group);

/* Takes the group's name away. False if a copy of the group has closed the instance already. */
bool srg_instance_close(struct statreg_group_ *group);

#endif
