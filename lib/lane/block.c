#include "lane/block.h"

#include <stdlib.h>
#include <string.h>

#include "lane/lane.h"
#include "lane/words.h"
#include "live/card.h"
#include "live/heap.h"
#include "os/memory.h"

static struct srg_block *spare_blocks, *made_blocks;
static size_t made_count;
static uint64_t (*totals_at_fork)[SRG_BLOCK_SIZE];

void srg_block_totals(const struct srg_block *block, uint32_t position, size_t count,
                      uint64_t *totals)
{
    memset(totals, 0, count * sizeof *totals);
    srg_add_words(totals, &block->origins[position % SRG_BLOCK_SIZE], count);
    srg_lanes_sum(position, count, totals);
}

/* The live file must not show it, so the value moves to the extras as in an exchange. */
static void zero_slot(struct srg_live_block *live, statreg_slot *slots, size_t index)
{
    statreg_slot *slot = &slots[index];
    if (!live) {
        __atomic_store_n(&slot->value, 0, __ATOMIC_RELAXED);
    } else if (__atomic_load_n(&slot->value, __ATOMIC_RELAXED) || slot->inherited.value) {
        statreg_slot was = {.inherited = slot->inherited};
        was.ended = __atomic_fetch_add(&slot->begun, 1, __ATOMIC_SEQ_CST);
        was.value = __atomic_exchange_n(&slot->value, 0, __ATOMIC_SEQ_CST);
        slot->inherited.value = 0;
        __atomic_fetch_add(&live->extras[index], srg_slot_own_part(&was), __ATOMIC_SEQ_CST);
        __atomic_fetch_add(&slot->ended, 1, __ATOMIC_SEQ_CST);
    }
}

void srg_block_zero(struct srg_block *block, uint32_t position, size_t count)
{
    static uint64_t totals[SRG_BLOCK_SIZE];
    statreg_slot *slots = srg_block_slots(block);
    srg_words_visit();
    srg_block_totals(block, position, count, totals);
    srg_words_end_visit();
    for (uint32_t i = 0; i < count; i++) {
        if (totals[i])
            __atomic_fetch_sub(&block->origins[position % SRG_BLOCK_SIZE + i], totals[i],
                               __ATOMIC_RELAXED);
        if (slots)
            zero_slot(block->live, slots, position % SRG_BLOCK_SIZE + i);
    }
}

bool srg_block_make_slots(struct srg_block *block)
{
    if (srg_block_slots(block))
        return true;
    const size_t size = SRG_BLOCK_SIZE * sizeof(statreg_slot);
    struct srg_live_block *live = __atomic_load_n(&block->live, __ATOMIC_ACQUIRE);
    statreg_slot *none = NULL, *slots = live ? srg_live_alloc(size) : NULL;
    bool in_file = slots;
    if (!slots && !(slots = calloc(1, size)))
        return false;
    /* The file's pointer comes first, and decides. Release: pairs with each load of either. */
    if (live && !__atomic_compare_exchange_n(&live->slots, &none, slots, false, __ATOMIC_ACQ_REL,
                                             __ATOMIC_ACQUIRE))
        __atomic_store_n(&block->slots, none, __ATOMIC_RELEASE);
    else if (__atomic_compare_exchange_n(&block->slots, &none, slots, false, __ATOMIC_RELEASE,
                                         __ATOMIC_RELAXED) ||
             none == slots)
        return true;
    if (in_file)
        srg_live_free(slots, size);
    else
        free(slots);
    return true;
}

/* Moves a counter's card in or out of the lanes, which hold what earlier keys counted too. */
static void move_card(struct srg_block *block, uint32_t position, bool attach)
{
    struct srg_card *card = block->cards[position % SRG_BLOCK_SIZE];
    uint64_t held =
        __atomic_load_n(&block->live->extras[position % SRG_BLOCK_SIZE], __ATOMIC_RELAXED);
    srg_words_visit();
    /* A reader cannot see the words that a full file has left in private memory. */
    for (const struct srg_lane *lane = srg_first_lane(); lane; lane = lane->next) {
        const struct srg_window window = srg_window_of(&lane->words);
        const uint64_t *word = srg_window_word(&window, position);
        if (srg_live_holds(lane) && srg_live_holds(window.array) && srg_live_holds(word))
            srg_add_words(&held, word, 1);
    }
    srg_words_end_visit();
    uint64_t change = attach ? -held : held;
    struct srg_card_figures *draft = srg_card_draft(card, &(struct srg_tally){.sum = change});
    if (draft) {
        draft->block = attach ? block->live : NULL;
        draft->position = attach ? position : 0;
    }
    srg_card_commit(card, draft);
}

void srg_block_attach_card(struct srg_block *block, uint32_t position, struct srg_card *card)
{
    if (!card)
        return;
    if (!block->cards)
        block->cards = calloc(SRG_BLOCK_SIZE, sizeof(void *));
    /* Release: pairs with srg_block_add. Slots that were made without it cannot be shown. */
    if (!block->live && !srg_block_slots(block))
        __atomic_store_n(&block->live, srg_live_alloc(sizeof *block->live), __ATOMIC_RELEASE);
    if (block->cards && block->live) {
        block->cards[position % SRG_BLOCK_SIZE] = card;
        move_card(block, position, true);
    } else {
        srg_card_free(card);
        srg_live_fail(-ENOMEM);
    }
}

struct srg_card *srg_block_detach_card(struct srg_block *block, uint32_t position)
{
    struct srg_card *card = block->cards ? block->cards[position % SRG_BLOCK_SIZE] : NULL;
    if (card) {
        move_card(block, position, false);
        block->cards[position % SRG_BLOCK_SIZE] = NULL;
    }
    return card;
}

void srg_blocks_before_fork(void)
{
    uint64_t(*totals)[SRG_BLOCK_SIZE] = totals_at_fork =
        made_count ? srg_map(made_count * sizeof *totals_at_fork) : NULL;
    srg_words_visit();
    for (const struct srg_block *block = made_blocks; totals && block; block = block->next_made)
        srg_lanes_sum(block->position, SRG_BLOCK_SIZE, *totals++);
    srg_words_end_visit();
}

void srg_blocks_in_parent(void)
{
    if (totals_at_fork)
        srg_unmap(totals_at_fork, made_count * sizeof *totals_at_fork);
    totals_at_fork = NULL;
}

void srg_blocks_after_fork(void)
{
    uint64_t(*totals)[SRG_BLOCK_SIZE] = totals_at_fork;
    for (struct srg_block *block = made_blocks; block; block = block->next_made) {
        if (totals)
            srg_add_words(block->origins, *totals++, SRG_BLOCK_SIZE);
        if (block->live) {
            memset(block->live->extras, 0, sizeof block->live->extras);
            block->slots = block->live->slots;
        }
        for (size_t i = 0; block->slots && i < SRG_BLOCK_SIZE; i++) {
            statreg_slot *slot = &block->slots[i];
            if (slot->ended != slot->begun)
                slot->ended = slot->begun;
            if (block->live)
                slot->inherited = (struct srg_slot_baseline){slot->value, slot->ended};
        }
    }
    srg_blocks_in_parent();
}

static struct srg_block *new_block(void)
{
    struct srg_block *block = spare_blocks;
    if (block) {
        spare_blocks = block->next;
        return block;
    }
    if (!(block = calloc(1, sizeof *block)) || !(block->position = srg_take_block_position())) {
        free(block);
        return NULL;
    }
    block->next_made = made_blocks;
    made_count++;
    return made_blocks = block;
}

/* SRG_BLOCK_SIZE if the block is full. */
static uint32_t first_vacancy(const struct srg_block *block)
{
    for (uint32_t word = 0; word < SRG_BLOCK_SIZE / 64; word++)
        if (block->vacant[word])
            return word * 64 + (uint32_t)__builtin_ctzll(block->vacant[word]);
    return SRG_BLOCK_SIZE;
}

struct srg_block *srg_blocks_take(struct srg_blocks *blocks, statreg_registry *registry,
                                  uint32_t *position)
{
    struct srg_block *block = blocks->with_room;
    if (!block) {
        if (!(block = new_block()))
            return NULL;
        block->registry = registry;
        block->first_value = (uint32_t)blocks->value_count;
        block->next = blocks->first;
        block->next_with_room = NULL;
        memset(block->vacant, 0xff, sizeof block->vacant);
        blocks->first = blocks->with_room = block;
        blocks->value_count += SRG_BLOCK_SIZE;
    }
    uint32_t index = first_vacancy(block);
    block->vacant[index / 64] &= ~(UINT64_C(1) << index % 64);
    if (first_vacancy(block) == SRG_BLOCK_SIZE)
        blocks->with_room = block->next_with_room;
    *position = block->position + index;
    return block;
}

void srg_blocks_give_back(struct srg_blocks *blocks, struct srg_block *block, uint32_t position)
{
    uint32_t index = position % SRG_BLOCK_SIZE;
    if (first_vacancy(block) == SRG_BLOCK_SIZE) {
        block->next_with_room = blocks->with_room;
        blocks->with_room = block;
    }
    block->vacant[index / 64] |= UINT64_C(1) << index % 64;
}

void srg_blocks_free(struct srg_blocks *blocks)
{
    for (struct srg_block *block = blocks->first, *next; block; block = next) {
        next = block->next;
        free(block->slots);
        block->slots = NULL;
        srg_block_zero(block, block->position, SRG_BLOCK_SIZE);
        block->next = spare_blocks;
        spare_blocks = block;
    }
}
