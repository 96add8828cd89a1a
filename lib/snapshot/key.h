/* A key with its kind and options. Snapshots and a registry share it, and the last one frees it. */
#ifndef SRG_KEY_H
#define SRG_KEY_H

#include <string.h>

#include "base/tsan.h"
#include "snapshot/options.h"
#include "snapshot/spelling.h"

#define SRG_TIMER_ROOT "timer"
/* The avg that holds a timer's CPU time. Its label is the timer's key after the root. */
#define SRG_SCOPE_CPU "statreg/scope_cpu"
#define SRG_SCOPE_CPU_LABEL "path"

static inline bool srg_is_scope_cpu(enum statreg_kind kind, const char *key)
{
    return kind == STATREG_AVG && strncmp(key, SRG_SCOPE_CPU "{", sizeof SRG_SCOPE_CPU) == 0;
}

struct srg_key {
    /* A registry's entry. It is a member, as leak checkers want pointers to the start of a block.
     */
    uint64_t entry[3];
    struct srg_kept_options
        *kept; /* NULL without options. A registry replaces it to add details. */
    uint32_t references;
    uint16_t length;
    uint8_t kind : 4;          /* what it is stored as, so never a kind with decimals */
    uint8_t declared_kind : 4; /* what its users see */
    char text[];
};

/* Has one reference, and a zeroed entry. NULL if out of memory. */
struct srg_key *srg_key_new(const struct srg_spelling *spelling, struct srg_recent_options *recent);
void srg_key_drop(struct srg_key *key);

static inline struct srg_key *srg_key_hold(struct srg_key *key)
{
    __atomic_fetch_add(&key->references, 1, __ATOMIC_RELAXED);
    return key;
}

static inline const struct srg_kept_options *srg_key_kept(const struct srg_key *key)
{
    /* Acquire: pairs with the store that adds details. */
    const struct srg_kept_options *kept = __atomic_load_n(&key->kept, __ATOMIC_ACQUIRE);
    SRG_TAKE_OVER(kept);
    return kept;
}

static inline const struct statreg_options *srg_key_options(const struct srg_key *key)
{
    return srg_options_in(srg_key_kept(key));
}

/*
 * Fails unless `stat`, whose options are checked, can be added to or taken from the stat that has
 * the same `key`. `kept` is that one's options.
 */
int srg_key_check_match(const struct srg_key *key, const struct srg_kept_options *kept,
                        const struct statreg_stat *stat);

#endif
