#include "registry/state.h"

#include <sys/param.h>

#include "lane/collect.h"
#include "registry/exemplars.h"
#include "registry/live.h"
#include "snapshot/kinds.h"

static enum srg_shape shape_of(const struct srg_key *key)
{
    uint64_t figures = srg_figures_of(key->kind, srg_key_options(key));
    return key->kind == STATREG_TIMER      ? SRG_TIMER
           : figures & SRG_FIGURE(BUCKETS) ? SRG_BINNED_CELL
           : figures & SRG_FIGURE(MIN)     ? SRG_CELL
           : figures & SRG_FIGURE(DETAILS) ? SRG_PARTS
           : figures & SRG_FIGURE(COUNT)   ? SRG_PACKED
                                           : SRG_NO_RUN;
}

static void stop_closing(struct srg_state *state)
{
    if (!state->closing.cle_prev)
        return;
    CK_LIST_REMOVE(state, closing);
    state->closing.cle_prev = NULL;
    __atomic_fetch_sub(&state->registry->closing_count, 1, __ATOMIC_RELAXED);
}

bool srg_state_open(struct statreg_entry *entry, statreg_registry *registry)
{
    const struct srg_key *key = srg_entry_key(entry);
    if (!entry->state) {
        if (!(entry->state = calloc(1, sizeof *entry->state)))
            return false;
        entry->state->registry = registry;
        entry->state->handle.entry_ = entry;
        struct srg_card *card = srg_card_for(registry, srg_entry_key(entry));
        entry->state->track.ledger.card = card;
        entry->state->words = card ? &card->words : &entry->state->own_words;
    }
    struct srg_state *state = entry->state;
    struct srg_track *track = &state->track;
    if (!srg_track_open(track, shape_of(key), srg_key_options(key)->detail_count))
        return false;
    stop_closing(state);
    state->handle.position_ = entry->position = track->position;
    if (srg_kinds[key->kind].is_gauge)
        state->handle.position_ = track->position ? 0 : (uintptr_t)state->words;
    else if (track->shape == SRG_PARTS)
        state->handle.position_ |= (uintptr_t)track->length << 32;
    return true;
}

void srg_state_note_release(struct srg_state *state)
{
    if (!state->track.position)
        return;
    CK_LIST_INSERT_HEAD(&state->registry->closing, state, closing);
    __atomic_fetch_add(&state->registry->closing_count, 1, __ATOMIC_RELAXED);
}

void srg_state_free(struct srg_state *state, bool had_handles)
{
    stop_closing(state);
    srg_exemplars_forget(state);
    srg_track_free(&state->track, had_handles);
    srg_retire_card(state->registry, state->track.ledger.card);
    free(state);
}

int srg_states_collect(struct srg_state *const *states, size_t count, uint64_t now)
{
    return srg_collect((struct srg_track *const *)states, count, now);
}

void srg_states_close_released(statreg_registry *registry)
{
    static struct srg_state *states[256];
    while (!CK_LIST_EMPTY(&registry->closing)) {
        size_t count = 0;
        for (struct srg_state *state = CK_LIST_FIRST(&registry->closing);
             state && count < sizeof states / sizeof(void *); state = CK_LIST_NEXT(state, closing))
            states[count++] = state;
        if (srg_states_collect(states, count, 0) != 0)
            return;
        for (size_t i = 0; i < count; i++) {
            stop_closing(states[i]);
            srg_track_close(&states[i]->track);
            srg_ledger_fold(&states[i]->track.ledger);
        }
    }
}

void srg_state_clear(struct srg_state *state)
{
    srg_ledger_clear(&state->track.ledger);
    if (state->track.shape != SRG_BINNED_CELL)
        __atomic_store_n(&state->warmup.taken, 0, __ATOMIC_RELAXED);
}

int srg_state_raise_warmup(struct srg_state *state, uint64_t target)
{
    /* Acquire: pairs with the store below. */
    if (__atomic_load_n(&state->warmup.target, __ATOMIC_ACQUIRE) >= target)
        return 0;
    srg_lock_publish();
    int error = srg_states_collect(&state, 1, 0);
    if (!error && state->warmup.target < target) {
        const struct srg_tally *total = &state->track.ledger.total.tally;
        uint64_t taken = __atomic_load_n(&state->warmup.taken, __ATOMIC_RELAXED);
        uint64_t samples = total->count + total->squares.words[SRG_WARMUPS];
        __atomic_fetch_add(&state->warmup.taken, MAX(samples, taken) - taken, __ATOMIC_RELAXED);
        /* Release: a writer that sees this target also sees those samples. */
        __atomic_store_n(&state->warmup.target, target, __ATOMIC_RELEASE);
    }
    srg_unlock_publish();
    return error;
}

/* The mark keeps a first sample of 0. */
void srg_state_offer_first_sample(struct srg_state *state, int64_t sample)
{
    int64_t none = 0;
    if (__atomic_load_n(&state->words->updated, __ATOMIC_RELAXED))
        return;
    __atomic_compare_exchange_n(&state->words->value, &none, sample, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
    __atomic_store_n(&state->words->updated, 1, __ATOMIC_RELAXED);
}
