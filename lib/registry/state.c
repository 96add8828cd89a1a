#include "registry/state.h"

#include <stdlib.h>

#include "lane/bank.h"

bool srg_state_reserve(struct srg_state *state, const struct srg_tally *more)
{
    for (struct srg_share *share = state->shares; share; share = share->next)
        if (!srg_tally_reserve(&share->tally, more))
            return false;
    return srg_tally_reserve(&state->total, more);
}

void srg_state_add(struct srg_state *state, const struct srg_tally *more)
{
    for (struct srg_share *share = state->shares; share; share = share->next)
        srg_tally_add(&share->tally, more);
    srg_tally_add(&state->total, more);
}

void srg_state_clear(struct srg_state *state)
{
    for (struct srg_share *share = state->shares; share; share = share->next)
        srg_tally_clear(&share->tally);
    srg_tally_clear(&state->total);
    __atomic_store_n(&state->warmup.taken, 0, __ATOMIC_RELAXED);
}

void srg_state_free(struct srg_state *state)
{
    if (state->column)
        srg_column_give_back(state->column);
    while (state->shares)
        srg_share_remove(state, state->shares->reader);
    free(state->total.bins);
    free(state);
}

struct srg_share *srg_share_find(const struct srg_state *state, const statreg_reader *reader)
{
    struct srg_share *share = state->shares;
    while (share && share->reader != reader)
        share = share->next;
    return share;
}

bool srg_share_make(struct srg_state *state, const statreg_reader *reader)
{
    if (srg_share_find(state, reader))
        return true;
    struct srg_share *share = calloc(1, sizeof *share);
    /* Room for every bin seen so far, so that a steady load allocates no more. */
    if (!share || !srg_tally_reserve(&share->tally, &state->total)) {
        free(share);
        return false;
    }
    share->reader = reader;
    share->next = state->shares;
    state->shares = share;
    return true;
}

void srg_share_remove(struct srg_state *state, const statreg_reader *reader)
{
    for (struct srg_share **link = &state->shares; *link; link = &(*link)->next) {
        struct srg_share *share = *link;
        if (share->reader == reader) {
            *link = share->next;
            free(share->tally.bins);
            free(share);
            return;
        }
    }
}
