/*
 * Nobody tells a process that its file has been read, so a removed key's card stays, and passes to
 * the next key of that name. Past the registry's limit on released keys, the oldest cards are
 * poured into a few that stand for many keys.
 */
#include "registry/live.h"

#include <search.h>
#include <string.h>

#include "base/text.h"
#include "live/card.h"
#include "live/file.h"
#include "snapshot/decimals.h"
#include "snapshot/kinds.h"

/* As insque wants it. */
struct age_link {
    struct age_link *newer, *older;
};

struct retired {
    struct age_link link;
    struct srg_card *card;
    char text[];
};

static struct srg_table by_text;
static struct age_link by_age = {&by_age, &by_age}; /* the ends of a ring */
static size_t retired_count;
static struct srg_card *values_card, *samples_card;

static struct srg_card *take_out(const char *text)
{
    char *found = srg_table_get(&by_text, text, strlen(text));
    if (!found)
        return NULL;
    struct retired *retired = (struct retired *)(found - offsetof(struct retired, text));
    struct srg_card *card = retired->card;
    srg_table_remove(&by_text, found);
    remque(&retired->link);
    retired_count--;
    free(retired);
    return card;
}

static struct srg_card *take_out_oldest(void)
{
    return take_out(((struct retired *)by_age.newer)->text);
}

static bool card_matches(const struct srg_card *card, const struct srg_key *key)
{
    const struct statreg_options *old = srg_options_in(card->described),
                                 *now = srg_key_options(key);
    return card->figures && card->key->declared_kind == key->declared_kind &&
           old->decimals == now->decimals && old->label_count == now->label_count &&
           srg_same_text(old->unit, now->unit) && srg_same_buckets(now, old);
}

static struct srg_key *new_key(enum statreg_kind kind, const char *name,
                               const struct statreg_options *options)
{
    struct srg_spelling spelling;
    if (srg_spell(&spelling, kind, name, options) != 0)
        return NULL;
    struct srg_key *key = srg_key_new(&spelling, &statreg_global()->recent_options);
    srg_spelling_free(&spelling);
    return key;
}

/* Keeps only how much it counted. */
static void pour_into_catch_all(struct srg_card *card)
{
    bool has_count = srg_kind_has(card->key->kind, STATREG_FIGURE_COUNT);
    struct srg_card **into = has_count ? &samples_card : &values_card;
    const struct statreg_options options = {
        .help = has_count ? "Samples of released keys that the live file no longer holds"
                          : "Total of released counters that the live file no longer holds"};
    const char *name = has_count ? "statreg/live/released_samples" : "statreg/live/released_total";
    struct srg_key *key = *into ? NULL : new_key(STATREG_COUNTER, name, &options);
    if (key) {
        *into = srg_card_new(key);
        srg_key_drop(key);
    }
    struct srg_tally tally = {0};
    if (card->figures)
        tally.sum = has_count ? (int64_t)card->figures->count
                              : (int64_t)card->figures->sum[0] /
                                    srg_power_of_ten(srg_options_in(card->described)->decimals);
    srg_card_pour(card, *into, &tally);
}

static void keep_card(struct srg_card *card)
{
    struct retired *retired = malloc(sizeof *retired + card->key->length + 1);
    if (!retired ||
        !srg_table_put(&by_text, memcpy(retired->text, card->key->text, card->key->length + 1U))) {
        free(retired);
        pour_into_catch_all(card);
        return;
    }
    retired->card = card;
    insque(&retired->link, by_age.older);
    retired_count++;
}

static void mark_retired(struct srg_card *card, bool retired, struct srg_key *key)
{
    struct srg_card_figures *draft = srg_card_redescribe(card, srg_card_draft(card, NULL), key);
    if (draft)
        draft->retired = retired;
    srg_card_commit(card, draft);
}

static struct srg_card *card_for(struct srg_key *key)
{
    struct srg_card *card = take_out(key->text);
    if (card && card_matches(card, key))
        return card;
    if (card)
        pour_into_catch_all(card);
    return srg_card_new(key);
}

/* A key with labels goes to one of the same name, so that a sum over the name still has it. */
static void evict_card(struct srg_card *card)
{
    static const struct statreg_label released = {"statreg_released", "true"};
    struct statreg_options options = *srg_options_in(card->described);
    bool has_own_labels = options.label_count && strcmp(options.labels[0].name, released.name) != 0;
    options.labels = &released;
    options.label_count = 1;
    options.detail_count = 0;
    struct srg_key *key = card->figures && has_own_labels
                              ? new_key(card->key->declared_kind, card->described->name, &options)
                              : NULL;
    struct srg_card *into = key ? card_for(key) : NULL;
    if (into) {
        struct srg_tally tally = srg_card_tally(card->figures);
        if (srg_kind_has(key->kind, STATREG_FIGURE_DETAILS))
            tally.bin_count = 0;
        srg_card_pour(card, into, &tally);
        keep_card(into);
    } else {
        pour_into_catch_all(card);
    }
    if (key)
        srg_key_drop(key);
}

struct srg_card *srg_card_for(statreg_registry *registry, struct srg_key *key)
{
    struct srg_card *card = srg_live && registry == statreg_global() ? card_for(key) : NULL;
    if (card && card->figures->retired) {
        /* They are the new key's own words too, and must not hold an earlier one's first sample. */
        __atomic_store_n(&card->words.value, 0, __ATOMIC_RELAXED);
        card->words.updated = 0;
        mark_retired(card, false, key);
    }
    return card;
}

void srg_retire_card(statreg_registry *registry, struct srg_card *card)
{
    if (!card || !card->figures || srg_kinds[card->key->kind].is_gauge) {
        srg_card_free(card);
        return;
    }
    mark_retired(card, true, card->key);
    keep_card(card);
    /* The cards that stand for many keys need room too. */
    if (retired_count <= registry->released_limit + 64)
        return;
    /* Many go at once, as a reader starts again if any does while it reads. */
    while (retired_count > registry->released_limit - registry->released_limit / 4 + 48)
        evict_card(take_out_oldest());
}

void srg_forget_retired_cards(void)
{
    while (retired_count)
        srg_card_free(take_out_oldest());
}
