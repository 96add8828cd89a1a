#include "lane/track.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lane/cell.h"
#include "lane/lane.h"
#include "lane/words.h"
#include "live/card.h"

/* The words of a detailed stat whose details are named after it is opened. */
enum {
    DEFAULT_PARTS = 17
};

static size_t length_of(enum srg_shape shape, size_t detail_count)
{
    static const size_t lengths[] = {
        [SRG_PACKED] = sizeof(struct srg_packed) / sizeof(uint64_t),
        [SRG_PARTS] = DEFAULT_PARTS,
        [SRG_CELL] = SRG_CELL_WORDS,
        [SRG_BINNED_CELL] = SRG_BINNED_CELL_WORDS,
        [SRG_TIMER] = 1,
    };
    return detail_count ? MIN(detail_count + 1, SRG_BLOCK_SIZE) : lengths[shape];
}

bool srg_track_reserve_details(struct srg_track *track, size_t count)
{
    struct srg_parts *parts = track->parts;
    size_t more = howmany(MAX(count + 1, track->length) - track->length, SRG_BLOCK_SIZE);
    if (parts->collected && more <= parts->more_count)
        return true;
    size_t had = parts->collected ? track->length + parts->more_count * SRG_BLOCK_SIZE : 0;
    size_t words = track->length + more * SRG_BLOCK_SIZE;
    uint64_t *collected = realloc(parts->collected, words * sizeof *collected);
    if (!collected)
        return false;
    memset(&collected[had], 0, (words - had) * sizeof *collected);
    parts->collected = collected;
    for (; parts->more_count < more; parts->more_count++)
        if (!(parts->more[parts->more_count] = srg_run_take(SRG_BLOCK_SIZE)))
            return false;
    return true;
}

static void show_runs(const struct srg_track *track, struct srg_card_figures *draft,
                      uint32_t position)
{
    if (!draft)
        return;
    draft->position = position;
    draft->length = track->length;
    draft->shape = track->shape;
    for (size_t i = 0; track->shape == SRG_PARTS && i < sizeof draft->more / sizeof(uint32_t); i++)
        draft->more[i] = i < track->parts->more_count ? track->parts->more[i] : 0;
    srg_card_commit(track->ledger.card, draft);
}

bool srg_track_open(struct srg_track *track, enum srg_shape shape, size_t detail_count)
{
    if (shape == SRG_NO_RUN || track->position)
        return true;
    if (!track->shape) {
        track->shape = (uint8_t)shape;
        track->length = (uint16_t)length_of(shape, detail_count);
    }
    if (shape == SRG_PARTS) {
        if ((!track->parts && !(track->parts = calloc(1, sizeof *track->parts))) ||
            !srg_track_reserve_details(track, detail_count))
            return false;
        track->parts->named = detail_count;
    }
    uint32_t position = srg_run_take(track->length);
    show_runs(track, srg_card_draft(track->ledger.card, NULL), position);
    /* Release: pairs with a publisher, which holds only the other lock. */
    __atomic_store_n(&track->position, position, __ATOMIC_RELEASE);
    return position;
}

static size_t word_count(const struct srg_track *track)
{
    return track->length + track->parts->more_count * SRG_BLOCK_SIZE;
}

void srg_track_name_details(struct srg_track *track, struct srg_key *key)
{
    struct srg_card *card = track->ledger.card;
    size_t count = srg_key_options(key)->detail_count;
    if (card) {
        size_t shown = MIN(srg_options_in(card->described)->detail_count, count);
        const struct srg_tally unnamed = {.first_bin = (uint16_t)shown,
                                          .bin_count = (uint16_t)(count - shown),
                                          .bins = &track->parts->collected[1 + shown]};
        struct srg_card_figures *draft = srg_card_draft(card, &unnamed);
        for (size_t i = shown; draft && i < count; i++)
            draft->bins[i - draft->first_bin] = -track->parts->collected[1 + i];
        show_runs(track, srg_card_redescribe(card, draft, key), track->position);
    }
    /* Release: pairs with srg_parts_named. */
    __atomic_store_n(&track->parts->named, count, __ATOMIC_RELEASE);
}

void srg_track_forget_lanes(struct srg_track *track)
{
    if (track->shape != SRG_PARTS) {
        track->collected = (struct srg_totals){0};
    } else if (track->parts && track->parts->collected) {
        memset(track->parts->collected, 0, word_count(track) * sizeof(uint64_t));
        track->parts->collected_sum = 0;
    }
}

/* Moves what has only accumulated in the lanes, and has just been collected, to the card. */
static void hide_runs(struct srg_track *track)
{
    struct srg_card *card = track->ledger.card;
    struct srg_tally held = {0};
    if (!card || !track->position)
        return;
    if (track->shape == SRG_PARTS) {
        held.sum = track->parts->collected_sum;
        held.bins = &track->parts->collected[1];
        held.bin_count =
            (uint16_t)MIN(srg_options_in(card->described)->detail_count, word_count(track) - 1);
    } else {
        held.count = track->collected.count;
        held.sum = (__int128_t)srg_totals_sum(track->collected);
    }
    show_runs(track, srg_card_draft(card, &held), 0);
}

static void zero_run(const struct srg_window *window, size_t position, size_t length)
{
    uint64_t *words = srg_window_word(window, position);
    for (size_t i = 0; words && i < length; i++)
        if (words[i])
            __atomic_store_n(&words[i], 0, __ATOMIC_RELAXED);
}

static void erase_from(const struct srg_track *track, struct srg_lane *lane)
{
    srg_words_pin(&lane->words);
    const struct srg_window window = srg_window_of(&lane->words);
    uint64_t *words = srg_window_word(&window, track->position);
    if (words && (track->shape == SRG_CELL || track->shape == SRG_BINNED_CELL))
        srg_cell_free((struct statreg_cell_ *)words);
    else
        zero_run(&window, track->position, track->length);
    for (size_t i = 0; track->shape == SRG_PARTS && i < track->parts->more_count; i++)
        zero_run(&window, track->parts->more[i], SRG_BLOCK_SIZE);
    srg_words_unpin(&lane->words);
}

static void give_back_runs(struct srg_track *track)
{
    if (track->position)
        srg_run_give_back(track->position, track->length);
    __atomic_store_n(&track->position, 0, __ATOMIC_RELAXED);
    if (track->shape != SRG_PARTS) {
        track->collected = (struct srg_totals){0};
    } else if (track->parts) {
        for (size_t i = 0; i < track->parts->more_count; i++)
            srg_run_give_back(track->parts->more[i], SRG_BLOCK_SIZE);
        free(track->parts->collected);
        free(track->parts);
        track->parts = NULL;
    }
}

void srg_track_close(struct srg_track *track)
{
    hide_runs(track);
    for (struct srg_lane *lane = srg_first_lane(); track->position && lane; lane = lane->next)
        erase_from(track, lane);
    give_back_runs(track);
}

void srg_track_free(struct srg_track *track, bool had_handles)
{
    if (had_handles) {
        srg_track_close(track);
    } else {
        hide_runs(track);
        give_back_runs(track);
    }
    srg_ledger_free(&track->ledger);
}
