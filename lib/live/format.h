/*
 * The live file, version 1: the parts that are not a lane's or a ring's own. A pointer is an
 * address in the writing process, which has the file at `base`. The manual describes the header,
 * and lib/outside/layout.c has every offset.
 *
 * A process that has no room even for the header leaves a stub: a file of one zero byte.
 */
#ifndef SRG_LIVE_FORMAT_H
#define SRG_LIVE_FORMAT_H

#include <statreg/handle.h>
#include <statreg/registry.h>

#define SRG_LIVE_MAGIC UINT64_C(0x6765727461747389) /* "\x89statreg" */
#define SRG_LIVE_SPAN (UINT64_C(1) << 34)           /* the most that a file can grow to */

enum {
    SRG_LIVE_VERSION = 1,
    SRG_GUARD_FLAGS = 31,
};

/* Starts each item of a list, which only grows, and at its head. */
struct srg_live_link {
    struct srg_live_link *next;
};

struct srg_live_header {
    uint64_t magic; /* stored last */
    uint64_t version;
    uint64_t base;
    uint64_t extent; /* the file is at least this long, and nothing lies beyond */
    int64_t pid, start_ns;
    uint64_t incomplete;
    uint64_t key_changes; /* goes up after a card's description, run or presence has changed */
    struct srg_live_link cards, lanes, rings;
    struct srg_clock_terms {
        uint64_t scale, offset; /* as in statreg_clock_, unless `scale` is 0 */
        uint64_t raw_lead;      /* else statreg_now is this far ahead of CLOCK_MONOTONIC_RAW */
    } clock;
    char command[64];
    uint64_t pours; /* goes up before and after figures move from one card to another */
    struct srg_live_link holds;
};

/*
 * The bounds follow it, and then strings with their NULs: name, help, unit, group, field, each
 * label's name and value, the details, and the formula of a ratio if there is one.
 */
struct srg_description {
    uint32_t size; /* of all that */
    uint16_t label_count, detail_count, bound_count;
    uint8_t kind, range, decimals;
    uint8_t unused[3];
};

/* What the counters of one block have outside the lanes. */
struct srg_live_block {
    statreg_slot *slots;
    uint64_t extras[256];
};

/* What a key has outside the lanes, and where it is in them. It never changes once it is shown. */
struct srg_card_figures {
    struct srg_description *description;
    const uint64_t *guard; /* see srg_card_propose */
    uint64_t guard_value;
    struct srg_live_block *block; /* a counter's */
    uint32_t position;            /* 0 if it has no run */
    uint16_t length;
    uint8_t shape;
    bool retired; /* the registry has removed the key */
    uint32_t more[8];
    uint32_t first_bin, bin_count;
    uint64_t count, sum[2];
    int64_t min, max;
    uint64_t squares[3], source;
    uint64_t bins[];
};

/* One key. Cards are reused, and their sequence goes on. */
struct srg_card {
    struct srg_live_link link;
    uint64_t sequence; /* goes up after either of the next two has been replaced */
    struct srg_card_figures *figures, *proposed;
    struct statreg_gauge_words_ words;
    int64_t called_ns; /* a callback gauge's: wall clock; -1 before the first call. Otherwise 0. */

    /* The writer's own. */
    struct srg_card *next_spare;
    struct srg_key *key;
    const struct srg_kept_options *described;
};

#endif
