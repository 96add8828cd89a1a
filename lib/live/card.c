/*
 * A card changes by one store of a pointer to new figures, so a writer that is killed leaves either
 * the old or the new. Its sequence goes up before the old figures, or the run that they name, are
 * used again. A reader that finds the sequence and the figures the same afterwards has read them
 * whole. Every store that a reader sees is a release, since each must follow the one before.
 */
#include "live/card.h"

#include <string.h>
#include <sys/param.h>

#include "live/heap.h"

#define STORE_IN_CARD(word, value) __atomic_store_n(&(word), value, __ATOMIC_RELEASE)

static struct srg_card *spare_cards;

/* While `to` is NULL, it only measures. */
static size_t put_card_bytes(char *to, size_t at, const void *bytes, size_t size)
{
    if (to && size)
        memcpy(to + at, bytes, size);
    return at + size;
}

static size_t put_card_text(char *to, size_t at, const char *text)
{
    return put_card_bytes(to, at, text ? text : "", text ? strlen(text) + 1 : 1);
}

static size_t put_card_options(char *to, const char *name, const struct statreg_options *options)
{
    const char *const texts[] = {name, options->help, options->unit, options->group,
                                 options->field};
    size_t at = put_card_bytes(to, sizeof(struct srg_description), options->bounds,
                               options->bound_count * sizeof *options->bounds);
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        at = put_card_text(to, at, texts[i]);
    for (size_t i = 0; i < options->label_count; i++)
        at = put_card_text(to, put_card_text(to, at, options->labels[i].name),
                           options->labels[i].value);
    for (size_t i = 0; i < options->detail_count; i++)
        at = put_card_text(to, at, options->details[i]);
    return options->ratio ? put_card_text(to, at, options->ratio) : at;
}

static struct srg_description *describe_card(struct srg_card *card, struct srg_key *key)
{
    const struct srg_kept_options *kept = srg_key_kept(key);
    const struct statreg_options *options = srg_options_in(kept);
    const char *name = kept && kept->name ? kept->name : key->text;
    size_t size = put_card_options(NULL, name, options);
    struct srg_description *description = srg_live_alloc(size);
    if (!description)
        return NULL;
    *description = (struct srg_description){
        .size = (uint32_t)size,
        .label_count = (uint16_t)options->label_count,
        .detail_count = (uint16_t)options->detail_count,
        .bound_count = (uint16_t)options->bound_count,
        .kind = key->declared_kind,
        .range = options->range,
        .decimals = (uint8_t)options->decimals,
    };
    put_card_options((char *)description, name, options);
    srg_key_hold(key);
    if (card->key)
        srg_key_drop(card->key);
    card->key = key;
    card->described = kept;
    return description;
}

static size_t size_for(size_t bin_count)
{
    return sizeof(struct srg_card_figures) + bin_count * sizeof(uint64_t);
}

/* `kept` is the description that is still in use. */
static void free_figures(struct srg_card_figures *figures, const struct srg_description *kept)
{
    if (figures && figures->description && figures->description != kept)
        srg_live_free(figures->description, figures->description->size);
    srg_live_free(figures, figures ? size_for(figures->bin_count) : 0);
}

static bool is_same_key(const struct srg_card_figures *old, const struct srg_card_figures *fresh)
{
    return old && fresh && old->description == fresh->description && !old->block && !fresh->block &&
           old->retired == fresh->retired;
}

static void replace(struct srg_card *card, struct srg_card_figures *fresh)
{
    struct srg_card_figures *old = card->figures;
    STORE_IN_CARD(card->figures, fresh);
    STORE_IN_CARD(card->proposed, NULL);
    /* Acquire too: what reuses the old figures comes after this. */
    __atomic_fetch_add(&card->sequence, 1, __ATOMIC_ACQ_REL);
    if (!is_same_key(old, fresh))
        __atomic_fetch_add(&srg_live->key_changes, 1, __ATOMIC_ACQ_REL);
    free_figures(old, fresh ? fresh->description : NULL);
}

struct srg_card *srg_card_new(struct srg_key *key)
{
    struct srg_card *card = spare_cards;
    if (card)
        spare_cards = card->next_spare;
    else if ((card = srg_live_alloc(sizeof *card)))
        srg_live_list(&srg_live->cards, &card->link);
    else
        return NULL;
    struct srg_card_figures *figures = srg_live_alloc(size_for(0));
    if (figures && (figures->description = describe_card(card, key))) {
        replace(card, figures);
        return card;
    }
    free_figures(figures, NULL);
    srg_card_free(card);
    return NULL;
}

void srg_card_free(struct srg_card *card)
{
    if (!card)
        return;
    replace(card, NULL);
    if (card->key)
        srg_key_drop(card->key);
    card->key = NULL;
    card->words = (struct statreg_gauge_words_){0};
    card->called_ns = 0;
    card->next_spare = spare_cards;
    spare_cards = card;
}

static void set_tally(struct srg_card_figures *figures, const struct srg_tally *tally)
{
    figures->count = tally->count;
    figures->sum[0] = (uint64_t)tally->sum;
    figures->sum[1] = (uint64_t)(tally->sum >> 64);
    figures->min = tally->min;
    figures->max = tally->max;
    memcpy(figures->squares, tally->squares.words, sizeof figures->squares);
    figures->source = tally->source;
}

struct srg_card_figures *srg_card_draft(struct srg_card *card, const struct srg_tally *more)
{
    const struct srg_card_figures *old = card ? card->figures : NULL;
    if (!old)
        return NULL;
    uint32_t first = old->first_bin, end = first + old->bin_count;
    if (more && more->bin_count) {
        first = old->bin_count ? MIN(first, more->first_bin) : more->first_bin;
        end = MAX(end, (uint32_t)more->first_bin + more->bin_count);
    }
    struct srg_card_figures *draft = srg_live_alloc(size_for(end - first));
    if (!draft) {
        replace(card, NULL);
        return NULL;
    }
    *draft = *old;
    draft->first_bin = first;
    draft->bin_count = end - first;
    if (old->bin_count)
        memcpy(&draft->bins[old->first_bin - first], old->bins, old->bin_count * sizeof *old->bins);
    if (more) {
        struct srg_tally tally = srg_card_tally(draft);
        srg_tally_add(&tally, more);
        set_tally(draft, &tally);
    }
    return draft;
}

struct srg_card_figures *srg_card_redescribe(struct srg_card *card, struct srg_card_figures *draft,
                                             struct srg_key *key)
{
    if (!draft)
        return NULL;
    const struct statreg_options *old = srg_options_in(card->described),
                                 *now = srg_key_options(key);
    size_t same = 0;
    while (same < MIN(old->detail_count, now->detail_count) &&
           strcmp(old->details[same], now->details[same]) == 0)
        same++;
    if (same == now->detail_count)
        return draft;
    /* What an earlier key of this name counted under other details stays in the total alone. */
    for (size_t i = MAX(same, draft->first_bin); i < old->detail_count; i++)
        if (i - draft->first_bin < draft->bin_count)
            draft->bins[i - draft->first_bin] = 0;
    if ((draft->description = describe_card(card, key)))
        return draft;
    free_figures(draft, NULL);
    replace(card, NULL);
    return NULL;
}

void srg_card_commit(struct srg_card *card, struct srg_card_figures *draft)
{
    if (draft)
        replace(card, draft);
}

void srg_card_propose(struct srg_card *card, struct srg_card_figures *draft, const void *guard,
                      uint64_t value)
{
    if (!draft)
        return;
    draft->guard = guard;
    draft->guard_value = value & ~(uint64_t)SRG_GUARD_FLAGS;
    STORE_IN_CARD(card->proposed, draft);
}

void srg_card_settle(struct srg_card *card, bool accepted)
{
    struct srg_card_figures *draft = card ? card->proposed : NULL;
    if (draft && accepted) {
        replace(card, draft);
    } else if (draft) {
        STORE_IN_CARD(card->proposed, NULL);
        __atomic_fetch_add(&card->sequence, 1, __ATOMIC_ACQ_REL);
        free_figures(draft, draft->description);
    }
}

void srg_card_pour(struct srg_card *from, struct srg_card *into, const struct srg_tally *what)
{
    srg_card_propose(into, srg_card_draft(into, what), &from->figures, (uint64_t)from->figures);
    __atomic_fetch_add(&srg_live->pours, 1, __ATOMIC_ACQ_REL);
    srg_card_free(from);
    __atomic_fetch_add(&srg_live->pours, 1, __ATOMIC_ACQ_REL);
    srg_card_settle(into, true);
}

void srg_cards_forget_figures(void)
{
    for (struct srg_live_link *link = srg_live->cards.next; link; link = link->next) {
        struct srg_card_figures *figures = ((struct srg_card *)link)->figures;
        if (figures) {
            set_tally(figures, &(struct srg_tally){0});
            memset(figures->bins, 0, figures->bin_count * sizeof *figures->bins);
        }
    }
}
