/*
 * A reader here can neither fence a writer nor wait for it. So it reads what it needs, checks that
 * nothing has changed meanwhile, and else starts again. A writer that is stopped changes nothing.
 *
 * A packed word has whole samples at every instant. A stddev's squares count themselves, and if
 * they are a sample ahead the lane has the old ones. Any other change of several words is a spill,
 * and the lane's undo record has what it replaces. So the sample that is under way is left out.
 */
#include "outside/runs.h"

#include <ck_pr.h>
#include <string.h>
#include <sys/param.h>

#include "lane/slot.h"
#include "lane/timer.h"
#include "lane/track.h"
#include "lane/words.h"

enum {
    SLOT_ATTEMPTS = 100,
    CELL_ATTEMPTS = 64,
};

/* One lane, for as long as its array stays where it is. */
struct run_reading {
    statreg_live *live;
    const struct srg_lane *lane;
    const uint64_t *array;  /* the writer's address */
    const uint64_t *header; /* ours, of the same place; only the words before it may be read */
    size_t limit;
};

static const uint64_t *array_of(const struct srg_lane *lane)
{
    return srg_words_array(&lane->words);
}

static bool begin_lane(struct run_reading *reading, statreg_live *live, size_t index)
{
    *reading = (struct run_reading){.live = live, .lane = live->lanes.items[index]};
    reading->array = array_of(reading->lane);
    const size_t before = -STATREG_OLD_SQUARES_ * sizeof(uint64_t);
    const char *header =
        srg_source_at(live, (const void *)((uintptr_t)reading->array - before), before);
    if (!header)
        return false;
    reading->header = (const uint64_t *)(header + before);
    reading->limit = SRG_LOAD(reading->header[STATREG_LIMIT_]);
    return true;
}

/* An array that has been replaced is emptied, and so are the strays that it covered. */
static bool lane_has_stayed(const struct run_reading *reading)
{
    ck_pr_fence_load();
    return array_of(reading->lane) == reading->array;
}

/* The writer's address of a word, or NULL if the lane has never touched its block. */
static const void *address_of(const struct run_reading *reading, size_t position)
{
    if (position < reading->limit)
        return (const void *)((uintptr_t)reading->array + position * sizeof(uint64_t));
    const void *node = SRG_LOAD(reading->lane->words.strays);
    for (int shift = 24; node && shift; shift -= 8) {
        const struct srg_stray_tree *tree = srg_source_at(reading->live, node, sizeof *tree);
        node = tree ? SRG_LOAD(tree->branches[(uint8_t)(position >> shift)]) : NULL;
    }
    return node ? (const void *)((uintptr_t)node + position % SRG_BLOCK_SIZE * sizeof(uint64_t))
                : NULL;
}

static const uint64_t *words_at(const struct run_reading *reading, size_t position, size_t count)
{
    return srg_source_at(reading->live, address_of(reading, position), count * sizeof(uint64_t));
}

static bool add_words(statreg_live *live, size_t position, size_t count, uint64_t *sums)
{
    for (size_t i = 0; i < live->lanes.count; i++) {
        struct run_reading reading;
        const uint64_t *words =
            begin_lane(&reading, live, i) ? words_at(&reading, position, count) : NULL;
        if (words)
            srg_add_words(sums, words, count);
        if (!lane_has_stayed(&reading))
            return false;
    }
    return true;
}

/* A restart moves a slot's value to its extra, as if in an exchange. */
static uint64_t read_slot(const statreg_slot *slot, const uint64_t *extra)
{
    for (int attempt = 1;; attempt++) {
        statreg_slot copy = {.ended = SRG_LOAD(slot->ended)};
        copy.value = SRG_LOAD(slot->value);
        copy.inherited.value = SRG_LOAD(slot->inherited.value);
        copy.inherited.exchanges = SRG_LOAD(slot->inherited.exchanges);
        uint64_t total = SRG_LOAD(*extra) + srg_slot_own_part(&copy);
        if (SRG_LOAD(slot->begun) == copy.ended || attempt == SLOT_ATTEMPTS)
            return total;
    }
}

bool srg_add_counters(statreg_live *live, const struct srg_live_block *address, size_t position,
                      size_t count, uint64_t *sums)
{
    const struct srg_live_block *block = srg_source_at(live, address, sizeof *block);
    size_t first = position % SRG_BLOCK_SIZE;
    const statreg_slot *slots =
        block ? srg_source_at(live, SRG_LOAD(block->slots), SRG_BLOCK_SIZE * sizeof *slots) : NULL;
    for (size_t i = 0; slots && i < count; i++)
        sums[i] += read_slot(&slots[first + i], &block->extras[first + i]);
    if (block && !slots)
        srg_add_words(sums, &block->extras[first], count);
    return add_words(live, position, count, sums);
}

static bool add_parts(statreg_live *live, const struct srg_card_figures *figures,
                      struct srg_tally *tally)
{
    uint64_t *words = live->scratch->cell_bins;
    size_t count = MIN(figures->length, SRG_BLOCK_SIZE);
    bool whole = add_words(live, figures->position, count, words);
    for (size_t i = 0; i < sizeof figures->more / sizeof *figures->more && figures->more[i]; i++) {
        whole &= add_words(live, figures->more[i], SRG_BLOCK_SIZE, &words[count]);
        count += SRG_BLOCK_SIZE;
    }
    struct srg_tally parts = {.bins = &words[1], .bin_count = (uint16_t)(MAX(count, 1) - 1)};
    for (size_t i = 0; i < count; i++)
        parts.sum += (int64_t)words[i];
    srg_tally_add(tally, &parts);
    memset(words, 0, count * sizeof *words);
    return whole;
}

/* A cell and what its lane says of it, in the order in which they are read. */
struct glimpse {
    uint64_t widening; /* the flags of the lane's mark, if that is this cell's */
    uint64_t old_squares[2];
    struct srg_undo undo;
    struct statreg_cell_ cell;
    struct srg_spills spills;
};

static void load_words(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size / sizeof(uint64_t); i++)
        ((srg_word *)to)[i] = SRG_LOAD(((const srg_word *)from)[i]);
}

/* Keeps only what is about this cell, so that two glimpses can be compared. */
static void take_glimpse(const struct run_reading *reading, const struct statreg_cell_ *cell,
                         const void *address, struct glimpse *glimpse)
{
    uint64_t mark = SRG_LOAD(reading->header[STATREG_BUSY_]);
    *glimpse = (struct glimpse){.widening = srg_marks(mark, address) ? mark & SRG_MARK_FLAGS : 0};
    load_words(glimpse->old_squares, &reading->header[STATREG_OLD_SQUARES_],
               sizeof glimpse->old_squares);
    if (SRG_LOAD(reading->lane->undo.cell) == address)
        load_words(&glimpse->undo, &reading->lane->undo, sizeof glimpse->undo);
    if (glimpse->undo.cell != address) /* the spill has just ended */
        glimpse->undo = (struct srg_undo){0};
    load_words(&glimpse->cell, cell, sizeof *cell);
    const struct srg_spills *spills =
        glimpse->cell.has_spilled
            ? srg_source_at(reading->live, glimpse->cell.annex, sizeof *spills)
            : NULL;
    if (spills)
        load_words(&glimpse->spills, spills, sizeof *spills);
}

static void leave_out_unfinished(struct glimpse *glimpse)
{
    struct statreg_cell_ *cell = &glimpse->cell;
    if (glimpse->undo.cell) {
        cell->packed = glimpse->undo.packed;
        memcpy(cell->squares, glimpse->undo.squares, sizeof cell->squares);
        glimpse->spills = glimpse->undo.spills;
    } else if (cell->squares[1] / STATREG_ONE_ > cell->packed / STATREG_ONE_) {
        memcpy(cell->squares, glimpse->old_squares, sizeof cell->squares);
    }
}

static struct statreg_unknown widening(const struct glimpse *glimpse)
{
    return (struct statreg_unknown){glimpse->widening & STATREG_LOWERING_,
                                    glimpse->widening & STATREG_RAISING_};
}

/*
 * Between two equal readings of the cell, the lane says what was under way. While the cell stays
 * the same, an undo record is of at most two successive spills. So two of three readings of its
 * flag are of the same one, and the record that was read between them is whole.
 */
static bool read_plain_cell(const struct run_reading *reading, const struct statreg_cell_ *cell,
                            const void *address, struct glimpse *seen)
{
    struct glimpse again;
    take_glimpse(reading, cell, address, &again);
    take_glimpse(reading, cell, address, seen);
    if (memcmp(&seen->cell, &again.cell, sizeof again.cell) != 0 ||
        memcmp(&seen->spills, &again.spills, sizeof again.spills) != 0)
        return false;
    for (int more = 0; seen->undo.cell && more < 2; more++) {
        take_glimpse(reading, cell, address, &again);
        if (memcmp(seen, &again, sizeof again) != 0)
            return false;
    }
    return true;
}

static void copy_plain_pages(const struct run_reading *reading, const struct glimpse *seen,
                             struct srg_image *image)
{
    const struct srg_plain_pages *plain =
        srg_source_at(reading->live, (const void *)seen->cell.squares[0], sizeof *plain);
    image->parcel.cell.squares[0] = plain ? (uintptr_t)&image->plain : 0;
    image->lacks_counts = seen->cell.squares[0] && !plain;
    for (size_t number = 0; plain && number < SRG_PLAIN_PAGES; number++) {
        const void *address = SRG_LOAD(plain->pages[number]);
        const struct srg_packed *page =
            srg_source_at(reading->live, address, sizeof image->plain_pages[number]);
        image->lacks_counts |= address && !page;
        image->plain.pages[number] = page ? image->plain_pages[number] : NULL;
        for (size_t i = 0; page && i < SRG_PAGE_BINS; i++)
            image->plain_pages[number][i] =
                (struct srg_packed){0, srg_packed_read(&page[i], &reading->lane->journal)};
    }
}

/* Takes out the spill that `seen` says is under way. */
static void copy_pages(const struct run_reading *reading, const struct statreg_cell_ *cell,
                       const struct glimpse *seen, struct srg_image *image)
{
    copy_plain_pages(reading, seen, image);
    for (size_t number = 0; number < STATREG_PAGES_; number++) {
        size_t shift = STATREG_PAGES_ - 1 - number, first = shift ? SRG_PAGE_BINS : 0;
        size_t count = 2 * (size_t)SRG_PAGE_BINS - first;
        uintptr_t address = (uintptr_t)SRG_LOAD(((uint64_t *const *)(cell + 1))[number]);
        const uint64_t *page =
            address ? srg_source_at(reading->live, (const void *)(address + first * sizeof *page),
                                    count * sizeof *page)
                    : NULL;
        if (!(image->parcel.pages[number] = page ? image->pages[number] : NULL))
            continue;
        memset(&image->pages[number][first], 0, count * sizeof *page);
        srg_add_words(&image->pages[number][first], page, count);

        size_t index = ((uintptr_t)seen->undo.bin - address) / sizeof *page;
        if (!seen->undo.bin || index - first >= count)
            continue;
        size_t bin = shift * SRG_PAGE_BINS + index + 1;
        image->pages[number][index] = seen->undo.bin_word;
        if (seen->undo.plain_count != SRG_NO_PLAIN_COUNT)
            image->plain_pages[bin / SRG_PAGE_BINS][bin % SRG_PAGE_BINS].spilled.count =
                seen->undo.plain_count;
    }
    ck_pr_fence_load();
}

static bool has_same_spills(const struct glimpse *a, const struct glimpse *b)
{
    return a->cell.state == b->cell.state && memcmp(&a->undo, &b->undo, sizeof a->undo) == 0 &&
           memcmp(&a->spills, &b->spills, sizeof a->spills) == 0;
}

/*
 * Samples may arrive during the copy, but no spill may, since that moves a sum to the cell. One
 * glimpse could find no spill and then load the totals of one that has begun, so there are two.
 */
static bool read_binned_cell(const struct run_reading *reading, const struct statreg_cell_ *cell,
                             const void *address, struct glimpse *seen,
                             struct statreg_unknown *unknown)
{
    struct glimpse before;
    take_glimpse(reading, cell, address, seen);
    take_glimpse(reading, cell, address, &before);
    if (!has_same_spills(seen, &before))
        return false;
    copy_pages(reading, cell, &before, &reading->live->scratch->image);
    take_glimpse(reading, cell, address, seen);
    *unknown = widening(&before);
    unknown->min |= seen->cell.min != before.cell.min;
    unknown->max |= seen->cell.max != before.cell.max;
    return has_same_spills(seen, &before);
}

/* For a cell that holds samples, or a full parcel. */
static bool add_samples(const struct run_reading *reading, const void *address,
                        enum srg_shape shape, uint64_t source, struct srg_tally *tally, bool fussy)
{
    struct srg_scratch *scratch = reading->live->scratch;
    bool binned = shape == SRG_BINNED_CELL, whole = false;
    const struct statreg_cell_ *cell =
        srg_source_at(reading->live, address,
                      (binned ? SRG_BINNED_CELL_WORDS : SRG_CELL_WORDS) * sizeof(uint64_t));
    struct glimpse seen;
    struct statreg_unknown unknown = {0};
    for (int attempt = 0; cell && !whole && attempt < CELL_ATTEMPTS; attempt++)
        whole = binned ? read_binned_cell(reading, cell, address, &seen, &unknown)
                       : read_plain_cell(reading, cell, address, &seen);
    if (!whole)
        return !cell;
    /* Leaves out samples of which an incomplete file has only some figures. */
    if ((binned && scratch->image.lacks_counts) ||
        (seen.cell.has_spilled &&
         !srg_source_at(reading->live, seen.cell.annex, sizeof seen.spills)))
        return true;
    unknown.min |= widening(&seen).min;
    unknown.max |= widening(&seen).max;
    leave_out_unfinished(&seen);

    struct srg_parcel *copy = &scratch->image.parcel;
    if (binned)
        seen.cell.squares[0] = copy->cell.squares[0];
    copy->cell = seen.cell;
    copy->annex.spills = seen.spills;
    copy->cell.annex = &copy->annex;
    struct srg_tally samples;
    srg_cell_read(&copy->cell, binned, &samples, scratch->cell_bins);
    samples.unknown = unknown;
    samples.source = samples.count || samples.sum ? source : 0;
    srg_tally_add(tally, &samples);
    if (samples.bin_count)
        memset(samples.bins, 0, samples.bin_count * sizeof *samples.bins);
    return !fussy || !(unknown.min || unknown.max);
}

/* Only a publisher brings a state back to what it was, and that changes the card's sequence. */
static bool add_cell(const struct run_reading *reading, const void *address, enum srg_shape shape,
                     struct srg_tally *tally, bool fussy)
{
    const struct statreg_cell_ *cell = srg_source_at(
        reading->live, address, shape == SRG_TIMER ? sizeof(struct srg_timer) : sizeof *cell);
    if (!cell)
        return true;
    uint64_t state = SRG_LOAD(cell->state);
    uint64_t source = shape == SRG_TIMER ? srg_timer_source((const struct srg_timer *)cell) : 0;
    return (!srg_parcel_is_full(state) ||
            add_samples(reading, srg_parcel_in(state), shape, source, tally, fussy)) &&
           (!(state & (SRG_LIVE | SRG_WANTED | SRG_COPYING)) ||
            add_samples(reading, address, shape, source, tally, fussy)) &&
           SRG_LOAD(cell->state) == state;
}

static bool add_run(const struct run_reading *reading, const struct srg_card_figures *figures,
                    struct srg_tally *tally, bool fussy)
{
    if (figures->shape == SRG_CELL || figures->shape == SRG_BINNED_CELL)
        return add_cell(reading, address_of(reading, figures->position), figures->shape, tally,
                        fussy);
    bool is_timer = figures->shape == SRG_TIMER;
    const uint64_t *words = words_at(reading, figures->position,
                                     is_timer ? 1 : sizeof(struct srg_packed) / sizeof *words);
    if (words && is_timer)
        return add_cell(reading, (const void *)SRG_LOAD(*words), SRG_TIMER, tally, fussy);
    if (words) {
        struct srg_totals totals =
            srg_packed_read((const struct srg_packed *)words, &reading->lane->journal);
        srg_tally_add(tally, &(struct srg_tally){.count = totals.count,
                                                 .sum = (__int128_t)srg_totals_sum(totals)});
    }
    return true;
}

bool srg_add_runs(statreg_live *live, const struct srg_card_figures *figures,
                  struct srg_tally *tally, bool fussy)
{
    if (!figures->position)
        return true;
    if (figures->shape == SRG_PARTS)
        return add_parts(live, figures, tally);
    if (figures->shape == SRG_NO_RUN) {
        uint64_t total = (uint64_t)tally->sum;
        bool whole = srg_add_counters(live, figures->block, figures->position, 1, &total);
        tally->sum = total;
        return whole;
    }
    for (size_t i = 0; i < live->lanes.count; i++) {
        struct run_reading reading;
        if ((begin_lane(&reading, live, i) && !add_run(&reading, figures, tally, fussy)) ||
            !lane_has_stayed(&reading))
            return false;
    }
    return true;
}
