/* An entry is a key with what its registry knows of it. Snapshots share the key. */
#ifndef SRG_ENTRY_H
#define SRG_ENTRY_H

#include <stdlib.h>

#include "lane/block.h"
#include "lane/epoch.h"
#include "registry/state.h"
#include "snapshot/key.h"

/* In `owners`: the key stays for the life of the registry. */
#define SRG_PINNED (UINT32_C(1) << 31)

/* In `released_at`: its last owner was a family's member that expired. */
#define SRG_BY_EXPIRY (UINT64_C(1) << 63)

/* Without a lock, only an owner may read it. It starts its key, and is freed with it. */
struct statreg_entry {
    union {
        struct {
            union {
                struct srg_block *block; /* counters */
                struct srg_state *state; /* other kinds */
            };
            uint64_t released_at; /* the registry's release count then; 0 while it has an owner */
        };
        ck_epoch_entry_t retired;
    };
    uint32_t position; /* in a lane */
    uint32_t owners;
};

_Static_assert(sizeof(struct statreg_entry) == offsetof(struct srg_key, kept), "it starts a key");

static inline struct srg_key *srg_entry_key(const struct statreg_entry *entry)
{
    return (struct srg_key *)entry;
}

/* For a key that a registry made. */
static inline struct statreg_entry *srg_key_entry(const struct srg_key *key)
{
    return (struct statreg_entry *)key;
}

static inline const char *srg_entry_text(const struct statreg_entry *entry)
{
    return srg_entry_key(entry)->text;
}

/* What it is stored as, so never a kind with decimals. */
static inline enum statreg_kind srg_entry_kind(const struct statreg_entry *entry)
{
    return srg_entry_key(entry)->kind;
}

static inline const struct statreg_options *srg_entry_options(const struct statreg_entry *entry)
{
    return srg_key_options(srg_entry_key(entry));
}

static inline statreg_registry *srg_entry_registry(const struct statreg_entry *entry)
{
    return srg_entry_kind(entry) == STATREG_COUNTER ? entry->block->registry
                                                    : entry->state->registry;
}

/* For a counter that was opened with SRG_WITH_SLOT. */
static inline statreg_slot *srg_entry_slot(const struct statreg_entry *entry)
{
    return &srg_block_slots(entry->block)[entry->position % SRG_BLOCK_SIZE];
}

static inline uint64_t srg_entry_released_at(const struct statreg_entry *entry)
{
    return __atomic_load_n(&entry->released_at, __ATOMIC_RELAXED) & ~SRG_BY_EXPIRY;
}

/* Whether its last owner left within the registry's first `releases` releases. */
static inline bool srg_entry_released_by(const struct statreg_entry *entry, uint64_t releases)
{
    return srg_entry_released_at(entry) - 1 < releases;
}

#endif
