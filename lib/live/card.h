/* A key's card in the live file. One thread at a time may change it. A NULL card is left alone. */
#ifndef SRG_LIVE_CARD_H
#define SRG_LIVE_CARD_H

#include "live/format.h"
#include "snapshot/key.h"
#include "snapshot/tally.h"

/* Under the keys lock. It has no figures and no run yet. NULL if there is no file or no room. */
struct srg_card *srg_card_new(struct srg_key *key);
/* Under the keys lock. */
void srg_card_free(struct srg_card *card);

/*
 * A copy of the card's figures with `more`, which may be NULL, added. Without room it hides the
 * card for good, as that would no longer be right, and gives NULL. The calls that take a draft
 * accept that.
 */
struct srg_card_figures *srg_card_draft(struct srg_card *card, const struct srg_tally *more);
/* Describes the key in the draft, unless the card's description has all its details already. */
struct srg_card_figures *srg_card_redescribe(struct srg_card *card, struct srg_card_figures *draft,
                                             struct srg_key *key);
/* Replaces the figures, for readers at one instant. */
void srg_card_commit(struct srg_card *card, struct srg_card_figures *draft);

/*
 * Makes the draft count from the instant that the word at `guard` changes, other than in
 * SRG_GUARD_FLAGS, from `value`. So one store can move samples here from somewhere else. Then
 * settle it, before the guard changes back or its memory goes.
 */
void srg_card_propose(struct srg_card *card, struct srg_card_figures *draft, const void *guard,
                      uint64_t value);
void srg_card_settle(struct srg_card *card, bool accepted);

/* Moves `what` to the figures of `into`, and frees `from`, at one instant. */
void srg_card_pour(struct srg_card *from, struct srg_card *into, const struct srg_tally *what);

/* In a forked child: empties every card, and keeps its run. */
void srg_cards_forget_figures(void);

/* It borrows the bins. */
static inline struct srg_tally srg_card_tally(const struct srg_card_figures *figures)
{
    return (struct srg_tally){
        .count = figures->count,
        .sum = (__int128_t)((__uint128_t)figures->sum[1] << 64 | figures->sum[0]),
        .min = figures->min,
        .max = figures->max,
        .squares = {{figures->squares[0], figures->squares[1], figures->squares[2]}},
        .source = figures->source,
        .bins = (uint64_t *)figures->bins,
        .first_bin = (uint16_t)figures->first_bin,
        .bin_count = (uint16_t)figures->bin_count,
    };
}

#endif
