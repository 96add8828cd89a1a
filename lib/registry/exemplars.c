/*
 * Each range of values has a sequence lock. A writer that finds it taken gives up, since the
 * exemplar that is being written is as recent as its own. A reader gives up after some tries.
 * So nobody waits, and nobody sees parts of two exemplars.
 */
#include "registry/exemplars.h"

#include <sys/mman.h>

#include "registry/reader.h"
#include "snapshot/snapshot.h"

enum {
    READ_TRIES = 64
};

struct offer {
    struct statreg_exemplar exemplar;
    struct srg_instant at;
};

union offer_words {
    struct offer offer;
    uint64_t words[sizeof(struct offer) / sizeof(uint64_t)];
};

struct exemplar_range {
    uint64_t sequence; /* 0 while it is empty, and odd while it is being written */
    uint64_t words[sizeof(struct offer) / sizeof(uint64_t)];
};

struct srg_exemplar_ranges {
    uint64_t used; /* a bit for each, so that reading touches no other's page */
    struct exemplar_range ranges[STATREG_MAX_EXEMPLARS];
};

/* Until then, neither a publish nor a fork looks for any. */
static bool had_exemplars;

static struct srg_exemplar_ranges *ranges_of(const struct srg_state *state)
{
    /* Acquire: pairs with make_ranges. */
    return state->track.shape == SRG_BINNED_CELL
               ? __atomic_load_n(&state->exemplars, __ATOMIC_ACQUIRE)
               : NULL;
}

/* They are mapped, since malloc may wait for a lock. */
static struct srg_exemplar_ranges *make_ranges(struct srg_state *state)
{
    int saved = errno;
    struct srg_exemplar_ranges *first = NULL;
    struct srg_exemplar_ranges *made =
        mmap(NULL, sizeof *made, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = saved;
    if (made == MAP_FAILED)
        return NULL;
    __atomic_store_n(&had_exemplars, true, __ATOMIC_RELAXED);
    /* Release and acquire: whoever gets the pointer gets it after the mapping. */
    if (__atomic_compare_exchange_n(&state->exemplars, &first, made, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
        return made;
    munmap(made, sizeof *made);
    return first;
}

static size_t range_of(const struct srg_state *state, int64_t value)
{
    return srg_exemplar_range(srg_entry_options(state->handle.entry_), value);
}

bool srg_exemplar_offer(struct srg_state *state, const struct statreg_exemplar *exemplar)
{
    struct srg_exemplar_ranges *all = ranges_of(state);
    if (!all && !(all = make_ranges(state)))
        return false;
    const union offer_words copy = {{*exemplar, srg_instant_now()}};
    size_t index = range_of(state, exemplar->value);
    struct exemplar_range *range = &all->ranges[index];
    uint64_t sequence = __atomic_load_n(&range->sequence, __ATOMIC_RELAXED);
    if (!sequence)
        __atomic_fetch_or(&all->used, UINT64_C(1) << index, __ATOMIC_RELAXED);
    /* Acquire: these words are stored after the last writer's. Release: a fork finds the bit. */
    if (sequence % 2 || !__atomic_compare_exchange_n(&range->sequence, &sequence, sequence + 1,
                                                     false, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
        return true;
    /* Release: a reader that sees a new word sees the odd sequence, and with the even one, all. */
    for (size_t i = 0; i < sizeof copy.words / sizeof *copy.words; i++)
        __atomic_store_n(&range->words[i], copy.words[i], __ATOMIC_RELEASE);
    __atomic_store_n(&range->sequence, sequence + 2, __ATOMIC_RELEASE);
    return true;
}

/* Acquire: pairs with the stores in srg_exemplar_offer. */
static bool read_range(const struct exemplar_range *range, union offer_words *copy)
{
    for (int tries = 0; tries < READ_TRIES; tries++) {
        uint64_t sequence = __atomic_load_n(&range->sequence, __ATOMIC_ACQUIRE);
        for (size_t i = 0; i < sizeof copy->words / sizeof *copy->words; i++)
            copy->words[i] = __atomic_load_n(&range->words[i], __ATOMIC_ACQUIRE);
        if (sequence % 2 == 0 && sequence == __atomic_load_n(&range->sequence, __ATOMIC_RELAXED))
            return sequence != 0;
    }
    return false;
}

void srg_exemplars_offer_later(struct srg_state *state, const struct statreg_exemplar *exemplars,
                               size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct statreg_exemplar *exemplar = &exemplars[i];
        const struct srg_exemplar_ranges *all = ranges_of(state);
        union offer_words own;
        if (!all || !read_range(&all->ranges[range_of(state, exemplar->value)], &own) ||
            own.offer.exemplar.time_ns <= exemplar->time_ns)
            srg_exemplar_offer(state, exemplar);
    }
}

static bool is_before(struct srg_instant a, struct srg_instant b)
{
    return a.clock == b.clock ? a.ns < b.ns : a.clock < b.clock;
}

static void publish_state(const struct srg_state *state, struct srg_instant start,
                          statreg_snapshot *out, size_t record)
{
    const struct srg_exemplar_ranges *all = ranges_of(state);
    if (!all)
        return;
    union offer_words copy;
    struct statreg_stat stat;
    srg_record_describe(&out->records[record], srg_entry_key(state->handle.entry_), &stat);
    stat.exemplars = &copy.offer.exemplar;
    stat.exemplar_count = 1;
    for (uint64_t left = __atomic_load_n(&all->used, __ATOMIC_RELAXED); left; left &= left - 1)
        if (read_range(&all->ranges[__builtin_ctzll(left)], &copy) &&
            !is_before(copy.offer.at, start) && srg_exemplar_fits(stat.exemplars, &stat) &&
            srg_exemplars_reserve(&out->exemplars, record, 1))
            srg_exemplars_add(&out->exemplars, record, &stat);
}

void srg_exemplars_publish(const statreg_reader *reader, statreg_snapshot *out)
{
    srg_exemplars_clear(&out->exemplars);
    if (!__atomic_load_n(&had_exemplars, __ATOMIC_RELAXED))
        return;
    for (size_t i = 0, count = srg_listed_states(reader->view); i < count; i++)
        publish_state(reader->view->states[i], reader->start, out, i);
}

void srg_exemplars_forget(struct srg_state *state)
{
    struct srg_exemplar_ranges *all = ranges_of(state);
    if (all) {
        munmap(all, sizeof *all);
        state->exemplars = NULL;
    }
}

static void unlock_ranges(struct srg_state *const *states, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct srg_exemplar_ranges *all = ranges_of(states[i]);
        for (uint64_t left = all ? all->used : 0; left; left &= left - 1)
            if (all->ranges[__builtin_ctzll(left)].sequence % 2)
                all->ranges[__builtin_ctzll(left)].sequence = 0;
    }
}

void srg_exemplars_after_fork(void)
{
    if (had_exemplars)
        srg_each_state(unlock_ranges);
}
