#ifndef SRG_REGISTRY_H
#define SRG_REGISTRY_H

#include <statreg/handle.h>

#include "os/clock.h"
#include "registry/drop.h"
#include "registry/listing.h"
#include "registry/process.h"
#include "registry/roster.h"
#include "registry/table.h"
#include "registry/watch.h"
#include "snapshot/flat.h"

/* Under the publish lock. */
struct statreg_reader {
    statreg_registry *registry;
    statreg_reader *next;
    char **patterns;
    size_t pattern_count;
    bool cumulative;

    /*
     * A part of the library that owns every key shown, so that no released key waits for this
     * reader. It is told of each reset and restart, with the lock held.
     */
    void *owner;
    void (*interval_began)(void *owner, uint64_t now_ns);

    struct srg_listing *view; /* the keys that it shows */
    uint64_t view_version, view_taken;
    uint64_t *baselines; /* each counter's total at the last reset, by value index */
    size_t baseline_count;
    struct srg_slot_baseline **slot_baselines; /* by block, for those that have slots */
    size_t slot_baseline_count;
    struct srg_instant start;
    uint32_t *outdated; /* during a publish: the indexes of the states that it must copy */
    size_t outdated_count, outdated_room;

    bool has_published, has_reset;
    /* The registry's release count when it last published, and last took counts for good. */
    uint64_t seen, taken;
};

/* A registry's keys at one moment. */
struct srg_inventory {
    uint64_t releases, version;
    struct srg_blocks blocks;
};

struct statreg_registry {
    /* Read by every lookup, so apart from what changes more often. */
    struct srg_table table;
    struct srg_roster *named;
    char padding[64];

    /* Under the keys lock. */
    struct srg_blocks blocks;
    struct statreg_entry **fresh; /* not yet in the listing */
    size_t fresh_count, fresh_room;
    size_t state_count;
    CK_LIST_HEAD(, srg_state) closing;
    size_t closing_count; /* also read without the lock */
    struct srg_recent_options recent_options;
    char flat_key[SRG_FLAT_KEY_SIZE];
    CK_LIST_ENTRY(statreg_registry) link;
    statreg_watch *watches;
    bool had_watches; /* also read without the lock */
    CK_LIST_HEAD(, statreg_family) expiring;
    CK_LIST_HEAD(, srg_expired) expired; /* members that still own their keys */
    bool had_expiry;                     /* also read without the lock */
    uint64_t last_expiry;                /* the release count when a key last expired */
    size_t owned, most_owned, released;  /* keys with an owner, their peak, and keys without */
    size_t own_stats;                    /* the owned keys that are exempt from the limit */
    size_t key_limit, released_limit;
    uint64_t releases;
    uint64_t version; /* changes before a key comes or gets an owner again, and when one goes */

    /* Under the publish lock. */
    struct srg_listing *listing;
    struct srg_inventory inventory; /* the latest */
    uint64_t swept;                 /* keys from this many releases have been removed */
    uint64_t swept_expired;         /* the same for expired keys */
    struct srg_instant start, profile_start;
    statreg_reader default_reader; /* heads the list of readers */

    uint64_t timers_zeroed_ns; /* the later of those two starts, for scopes to read */
    uint64_t drops[SRG_DROP_CAUSES];
};

void srg_registry_init(statreg_registry *registry);

/* Under both locks: visits every state of every registry. */
void srg_each_state(void (*visit)(struct srg_state *const *states, size_t count));

/* statreg_profile_reset, but for the making of the root. */
int srg_reset_profile(statreg_registry *registry);

/* Brings the listing up to date, under the publish lock. */
int srg_take_inventory(statreg_registry *registry, struct srg_inventory *inventory);

enum {
    SRG_PIN = 1,        /* instead of counting an owner */
    SRG_OWN_STAT = 2,   /* exempt from the limit on keys */
    SRG_WITH_SLOT = 64, /* a counter needs its slot */
};

/* Finds or creates a key and becomes its owner. `options` may be NULL. Outside the locks. */
int srg_open(statreg_registry *registry, enum statreg_kind kind, const char *name,
             const struct statreg_options *options, unsigned flags, struct statreg_entry **entry);
/* The same, for a handle, which is zeroed on failure. */
int srg_open_handle(struct statreg_handle *handle, statreg_registry *registry,
                    enum statreg_kind kind, const char *name,
                    const struct statreg_options *options);
/* Becomes another owner of a key that has one throughout the call. Lock-free. */
void srg_add_owner(struct statreg_entry *entry);
/* Ends that ownership. Outside the locks. */
void srg_disown(struct statreg_entry *entry);
/* The same under the keys lock, for a family's member that has expired. */
void srg_disown_expired(struct statreg_entry *entry);
/* Under both locks: how many more keys can be released before one may be removed unread. */
size_t srg_room_for_releases(const statreg_registry *registry);

/* Under the keys lock: fails if a flat key of this stat belongs to another. */
int srg_check_flat_keys_in(statreg_registry *registry, const char *key, enum statreg_kind kind,
                           const struct statreg_options *options);

/*
 * Gives a detailed stat these names. With `by_index` they must agree with those that it has;
 * without, the missing ones are appended. Outside the locks.
 */
int srg_add_details(struct statreg_entry *entry, const char *const *names, size_t count,
                    bool by_index);

/* Makes a counter 0 for every reader, under both locks. */
void srg_counter_clear(const struct statreg_entry *entry);

/* Removes the released keys that every reader is done with, under the publish lock. */
void srg_sweep(statreg_registry *registry);
/* The same for expired keys, which wait only until each reader in use has shown their counts. */
void srg_sweep_expired(statreg_registry *registry);

void srg_reader_forget_baselines(statreg_reader *reader);
void srg_reader_destroy(statreg_reader *reader);

#endif
