/*
 * A ring of records, each under a version that is odd while it is written. A writer that finds its
 * record busy or newer, as one of the two has stalled for a whole lap, gives up: that is a miss.
 * An odd version names the writer's process, so that a forked child can take the record over.
 */
#include "pipeline/history.h"

#include <stdlib.h>
#include <string.h>

#include "os/fork.h"

enum {
    STAMP_WORDS = sizeof(statreg_stamp) / sizeof(uint64_t)
};

struct record {
    uint64_t version; /* 0 until first written */
    int64_t timestamp;
    uint64_t words[STAMP_WORDS];
};

struct srg_history {
    size_t size;
    uint64_t puts;
    struct record records[];
};

struct srg_history *srg_history_new(size_t size)
{
    struct srg_history *history = calloc(1, sizeof *history + size * sizeof(struct record));
    if (history)
        history->size = size;
    return history;
}

void srg_history_put(struct srg_history *history, int64_t timestamp, statreg_stamp stamp)
{
    uint64_t turn = __atomic_fetch_add(&history->puts, 1, __ATOMIC_RELAXED);
    uint64_t busy = 2 * srg_fork_depth() + 1, written = 2 * turn + 2;
    struct record *record = &history->records[turn % history->size];
    uint64_t old = __atomic_load_n(&record->version, __ATOMIC_RELAXED), words[STAMP_WORDS];

    /* Acquire: pairs with the previous writer's last store. */
    if ((old % 2 ? old == busy : old > written) ||
        !__atomic_compare_exchange_n(&record->version, &old, busy, false, __ATOMIC_ACQUIRE,
                                     __ATOMIC_RELAXED))
        return;
    memcpy(words, &stamp, sizeof words);
    /* Release: read_record sees the odd version with any new word, and all with the even one. */
    __atomic_store_n(&record->timestamp, timestamp, __ATOMIC_RELEASE);
    for (size_t i = 0; i < STAMP_WORDS; i++)
        __atomic_store_n(&record->words[i], words[i], __ATOMIC_RELEASE);
    __atomic_store_n(&record->version, written, __ATOMIC_RELEASE);
}

static bool read_record(const struct record *record, int64_t timestamp, statreg_stamp *stamp)
{
    /* Acquire: each load pairs with its store in srg_history_put. */
    uint64_t version = __atomic_load_n(&record->version, __ATOMIC_ACQUIRE), words[STAMP_WORDS];
    if (!version || version % 2 ||
        __atomic_load_n(&record->timestamp, __ATOMIC_ACQUIRE) != timestamp)
        return false;
    for (size_t i = 0; i < STAMP_WORDS; i++)
        words[i] = __atomic_load_n(&record->words[i], __ATOMIC_ACQUIRE);
    if (__atomic_load_n(&record->version, __ATOMIC_RELAXED) != version)
        return false;
    memcpy(stamp, words, sizeof words);
    return true;
}

bool srg_history_find(const struct srg_history *history, int64_t timestamp, statreg_stamp *stamp)
{
    uint64_t puts = __atomic_load_n(&history->puts, __ATOMIC_RELAXED);
    size_t at = puts % history->size;

    for (size_t age = 0; age < history->size && age < puts; age++) {
        at = (at ? at : history->size) - 1;
        if (read_record(&history->records[at], timestamp, stamp))
            return true;
    }
    return false;
}
