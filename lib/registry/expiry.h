#ifndef SRG_EXPIRY_H
#define SRG_EXPIRY_H

#include "registry/family.h"

/* Outside the locks. The second gives up the keys of members that expired and are not yet freed. */
void srg_expiry_add(statreg_family *family);
void srg_expiry_remove(statreg_family *family);
/* Under the keys lock, for a registry that is being freed. */
void srg_expiry_abandon(statreg_registry *registry);

/*
 * In an epoch: marks a member as used, and with a `claim` of SRG_KEPT or SRG_HELD_ONCE keeps it
 * from expiring. False if it has expired, which under the keys lock no member of a roster has.
 */
bool srg_usage_claim(struct statreg_usage_ *usage, uint64_t claim);

/* Expires the idle members of a registry's families. Outside the locks. */
void srg_expire(statreg_registry *registry);

#endif
