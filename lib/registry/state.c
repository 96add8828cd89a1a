#include "registry/state.h"

#include <stdlib.h>

#include "lane/bank.h"

bool srg_state_reserve(struct srg_state *state, const struct srg_tally *more)
{
    for (struct srg_interval *interval = state->intervals; interval; interval = interval->next)
        if (!srg_tally_reserve(&interval->tally, more))
            return false;
    return srg_tally_reserve(&state->total, more);
}

void srg_state_add(struct srg_state *state, const struct srg_tally *more)
{
    for (struct srg_interval *interval = state->intervals; interval; interval = interval->next)
        srg_tally_add(&interval->tally, more);
    srg_tally_add(&state->total, more);
}

void srg_state_raise_warmup(struct srg_state *state, uint64_t target)
{
    uint64_t old = __atomic_load_n(&state->warmup.target, __ATOMIC_RELAXED);
    while (old < target && !__atomic_compare_exchange_n(&state->warmup.target, &old, target, true,
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

/* The mark keeps a first sample of 0. */
void srg_state_offer_first_sample(struct srg_state *state, int64_t sample)
{
    int64_t none = 0;
    if (__atomic_load_n(&state->words.updated, __ATOMIC_RELAXED))
        return;
    __atomic_compare_exchange_n(&state->words.value, &none, sample, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
    __atomic_store_n(&state->words.updated, 1, __ATOMIC_RELAXED);
}

void srg_state_clear(struct srg_state *state)
{
    for (struct srg_interval *interval = state->intervals; interval; interval = interval->next)
        srg_tally_clear(&interval->tally);
    srg_tally_clear(&state->total);
    __atomic_store_n(&state->warmup.taken, 0, __ATOMIC_RELAXED);
}

void srg_state_free(struct srg_state *state)
{
    if (state->column)
        srg_column_give_back(state->column);
    while (state->intervals)
        srg_interval_remove(state, state->intervals->reader);
    free(state->total.bins);
    free(state);
}

struct srg_interval *srg_interval_find(const struct srg_state *state, const statreg_reader *reader)
{
    struct srg_interval *interval = state->intervals;
    while (interval && interval->reader != reader)
        interval = interval->next;
    return interval;
}

bool srg_interval_make(struct srg_state *state, const statreg_reader *reader)
{
    if (srg_interval_find(state, reader))
        return true;
    struct srg_interval *interval = calloc(1, sizeof *interval);
    /* Room for every bin seen so far, so that a steady load allocates no more. */
    if (!interval || !srg_tally_reserve(&interval->tally, &state->total)) {
        free(interval);
        return false;
    }
    interval->reader = reader;
    interval->next = state->intervals;
    state->intervals = interval;
    return true;
}

void srg_interval_remove(struct srg_state *state, const statreg_reader *reader)
{
    for (struct srg_interval **link = &state->intervals; *link; link = &(*link)->next) {
        struct srg_interval *interval = *link;
        if (interval->reader == reader) {
            *link = interval->next;
            free(interval->tally.bins);
            free(interval);
            return;
        }
    }
}
