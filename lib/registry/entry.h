/* An entry is a key. Snapshots share its immutable part, so it may outlive its registry. */
#ifndef SRG_ENTRY_H
#define SRG_ENTRY_H

#include <stdlib.h>

#include "lane/block.h"
#include "lane/epoch.h"
#include "registry/state.h"
#include "snapshot/options.h"

/* In `owners`: the key stays for the life of the registry. */
#define SRG_PINNED (UINT32_C(1) << 31)

struct statreg_entry {
    /* The registry's part. Without a lock, only an owner may read it. */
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

    struct srg_about *about; /* NULL without options. Naming details replaces it. */
    uint32_t references;     /* the registry's and each catalog's */
    uint8_t kind;
    char key[];
};

static inline const struct srg_about *srg_entry_about(const struct statreg_entry *entry)
{
    /* Acquire: pairs with the store that adds details. */
    return __atomic_load_n(&entry->about, __ATOMIC_ACQUIRE);
}

static inline const struct statreg_options *srg_entry_options(const struct statreg_entry *entry)
{
    const struct srg_about *about = srg_entry_about(entry);
    return about ? &about->options : &srg_no_options;
}

static inline statreg_registry *srg_entry_registry(const struct statreg_entry *entry)
{
    return entry->kind == STATREG_COUNTER ? entry->block->registry : entry->state->registry;
}

static inline statreg_slot *srg_entry_slot(const struct statreg_entry *entry)
{
    return srg_block_slot(entry->block, entry->position);
}

static inline uint64_t srg_entry_released_at(const struct statreg_entry *entry)
{
    return __atomic_load_n(&entry->released_at, __ATOMIC_RELAXED);
}

/* Whether its last owner left within the registry's first `releases` releases. */
static inline bool srg_entry_released_by(const struct statreg_entry *entry, uint64_t releases)
{
    return srg_entry_released_at(entry) - 1 < releases;
}

static inline void srg_entry_hold(struct statreg_entry *entry)
{
    __atomic_fetch_add(&entry->references, 1, __ATOMIC_RELAXED);
}

static inline void srg_entry_drop(struct statreg_entry *entry)
{
    /* Acquire and release: every holder's reads precede the last holder's free. */
    if (__atomic_sub_fetch(&entry->references, 1, __ATOMIC_ACQ_REL) == 0) {
        srg_about_free(entry->about);
        free(entry);
    }
}

#endif
