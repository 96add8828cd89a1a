/* The global registry's keys in the live file. All but the fork's calls need the keys lock. */
#ifndef SRG_REGISTRY_LIVE_H
#define SRG_REGISTRY_LIVE_H

#include "registry/registry.h"

/* A card for a new key, with the figures of an earlier key of that name. NULL if it gets none. */
struct srg_card *srg_card_for(statreg_registry *registry, struct srg_key *key);
/* Keeps the figures of a key that is being removed, whose card has no run. It takes NULL. */
void srg_retire_card(statreg_registry *registry, struct srg_card *card);

/* In a forked child. */
void srg_forget_retired_cards(void);

#endif
