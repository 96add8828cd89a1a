/*
 * The cut: how a publisher takes a cell's samples, whole and with their own extremes, from a writer
 * that never waits for it.
 *
 * Assumes: a cell has one writer, its lane's owner, and one publisher at a time, the holder of the
 * publish lock. Guarantees: each sample is taken once, by the first publish that starts after it.
 *
 *     writer                             publisher, for a LIVE cell
 *     W1  renew the cell unless LIVE     P1  state = WANTED, with an empty parcel
 *     W2  busy = the cell                P2  fence, on every running thread
 *     W3  fence                          P3  if it is WANTED and busy, hold it back
 *     W4  if not LIVE, start again       P4  read the cell, or else the parcel if that is full
 *     W5  update with plain code         P5  take the parcel out of the state, if that is as it was
 *     W6  busy = 0
 *
 *     to renew: R1 swap WANTED for COPYING    R2 copy the cell to the parcel
 *               R3 swap COPYING for nothing, which leaves the parcel full
 *               R4 empty the cell, and add LIVE to the state
 *
 * With a fence on each side, W4 sees P1 or P3 sees W2. So either the writer knows that the cell is
 * wanted, or the publisher knows that the writer is in it. W3 restrains only the compiler: P2 is
 * membarrier(2), which runs a real fence on the writer's processor, once for a batch of cells. In
 * the portable mode W3 is a real fence, and P2 one of the publisher alone.
 *
 * From then on the cell changes only at R4, after the state has changed, so a publisher whose P5
 * works has read it whole. If P5 comes before R1 or R3, that swap fails, and the writer goes to R4.
 *
 * Nobody waits for a stalled thread. Only an update that began before P1 can hold a cell back,
 * since W1 precedes W2. The cell keeps its parcel for a later publish.
 *
 * A scope that is still open has no sample yet. A publisher credits its time so far to the ledger,
 * and takes that credit off the cell's next sample, so intervals add up to the scope's length.
 * A scope that gives up its timer before its end leaves a sample with a time and no count.
 */
#include "lane/cut.h"

#include <ck_pr.h>
#include <string.h>
#include <sys/param.h>

#include "base/error.h"
#include "lane/pool.h"
#include "lane/words.h"
#include "live/card.h"
#include "live/file.h"
#include "os/fence.h"
#include "snapshot/buckets.h"

enum {
    /*
     * membarrier interrupts writers, often in mid-update, and may return before they resume. A
     * publish spins this many times in all, some hundreds of microseconds, before it gives up.
     */
    PATIENCE = 10000,
    LEAST_PATIENCE = 100, /* for each cell, so that one stalled thread holds back no other */
    /* These bound the memory of parcels, and keep a batch in the publisher's cache. */
    BATCH_CELLS = 1024,
    BATCH_PAGES = 512,
};

/* Once the system has refused P2, W3 is a real fence, and so tuned cells are no longer FAST. */
static bool writers_fence = !STATREG_TUNED_;

static struct cut_item {
    struct statreg_cell_ *cell;
    struct srg_timer *timer; /* NULL for other cells */
    const uint64_t *busy;
    struct srg_ledger *ledger;
    struct srg_parcel *spare; /* stays from one batch to the next */
} cut_batch[BATCH_CELLS];

void srg_cuts_start(void)
{
    __atomic_store_n(&writers_fence, !srg_fence_register(), __ATOMIC_RELAXED);
}

/* Acquire: pairs with P1 for the parcel, and with P5 for its reads. Release: pairs with state_of.
 */
static bool swap_state(struct statreg_cell_ *cell, uint64_t from, uint64_t to)
{
    return __atomic_compare_exchange_n(&cell->state, &from, to, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_ACQUIRE);
}

/* R1 to R3. */
static void hand_over(struct statreg_cell_ *cell, uint64_t wanted)
{
    uint64_t copying = wanted ^ (SRG_WANTED | SRG_COPYING);
    struct srg_parcel *parcel = srg_parcel_in(wanted), spares;
    bool binned = wanted & SRG_BINNED;
    if (!swap_state(cell, wanted, copying))
        return;
    if (binned)
        srg_bins_copy(&spares.cell, &parcel->cell);
    srg_parcel_fill(parcel, cell, binned);
    if (swap_state(cell, copying, wanted ^ SRG_WANTED)) {
        if (binned)
            srg_bins_copy(cell, &spares.cell);
        cell->min = INT64_MAX; /* the spares need no clearing */
        return;
    }
    if (binned)
        srg_bins_free(&spares.cell);
    srg_pool_give(SRG_64_WORDS, parcel);
}

uint64_t *srg_cell_enter(struct statreg_cell_ *cell, bool inlined)
{
    uint64_t *words = srg_this_thread()->view.arrays.words;
    /* Acquire, twice: as in swap_state. */
    uint64_t state = __atomic_load_n(&cell->state, __ATOMIC_ACQUIRE);
    if (state & SRG_LIVE) {
        statreg_mark_(words, (uint64_t)cell);
        /* Read after W2, so that the publisher's sleep covers an update that finds it false. */
        if (__atomic_load_n(&writers_fence, __ATOMIC_RELAXED))
            __atomic_exchange_n(&words[STATREG_BUSY_], (uint64_t)cell, __ATOMIC_SEQ_CST);
        if ((state = __atomic_load_n(&cell->state, __ATOMIC_SEQ_CST)) & SRG_LIVE)
            return words;
    }
    statreg_mark_(words, (uint64_t)cell | SRG_RENEWING);
    if (state & SRG_WANTED)
        hand_over(cell, state);
    srg_cell_empty(cell, state & SRG_BINNED);
    statreg_mark_(words, (uint64_t)cell);
    bool fast = inlined && !(STATREG_TUNED_ && __atomic_load_n(&writers_fence, __ATOMIC_RELAXED));
    /* A publisher that sees LIVE sees the mark, so this needs no W4. For credit_open_time, a fence.
     */
    __atomic_fetch_or(&cell->state, SRG_LIVE | (fast ? STATREG_FAST_ : 0), __ATOMIC_SEQ_CST);
    return words;
}

static uint64_t state_of(const struct statreg_cell_ *cell)
{
    return __atomic_load_n(&cell->state, __ATOMIC_ACQUIRE);
}

/* P2. False if it is left to the end of the pass. */
static bool fence_writers(struct srg_cut *cut)
{
    bool refused_before = __atomic_load_n(&writers_fence, __ATOMIC_RELAXED);
    if (!refused_before && srg_fence_all_threads())
        return true;
    __atomic_store_n(&writers_fence, true, __ATOMIC_RELAXED);
    ck_pr_fence_memory();
    cut->must_sleep |= !refused_before || cut->was_inlined;
    return !cut->must_sleep;
}

/* P3. It also acquires W6, and so the updates before it. */
static uint64_t busy_of(const struct cut_item *item)
{
    return __atomic_load_n(item->busy, __ATOMIC_SEQ_CST);
}

/*
 * P4 and P5. False if the state has changed, or memory ran out. A parcel that the writer is
 * filling is left to the writer.
 */
static bool take_cut_item(struct srg_cut *cut, struct cut_item *item, uint64_t state)
{
    static uint64_t bins[SRG_MAX_BINS];
    struct srg_parcel *parcel = srg_parcel_in(state);
    bool binned = state & SRG_BINNED, full = srg_parcel_is_full(state);
    struct srg_tally tally;
    srg_cell_read(full ? &parcel->cell : item->cell, binned, &tally, bins);
    if (binned && !srg_ledger_reserve(item->ledger, &tally))
        cut->error = srg_no_memory();

    struct srg_card *card = cut->error ? NULL : item->ledger->card;
    if (card) {
        tally.source = item->timer ? srg_timer_source(item->timer) : 0;
        srg_card_propose(card, srg_card_draft(card, &tally), &item->cell->state, state);
    }
    /* Release: the reads above precede the writer's emptying of the cell. */
    bool taken =
        !cut->error && __atomic_compare_exchange_n(&item->cell->state, &state,
                                                   state & (full ? SRG_STATE_FLAGS : SRG_BINNED),
                                                   false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    if (card)
        srg_card_settle(card, taken);
    if (taken && item->timer && (tally.count || tally.sum)) {
        tally.sum -= MIN(tally.sum, (__int128_t)item->timer->credited);
        item->timer->credited = 0;
        tally.source = srg_timer_take_source(item->timer);
    }
    if (taken)
        srg_ledger_add(item->ledger, &tally);
    if (taken && !(state & SRG_COPYING)) {
        if (binned || full)
            srg_parcel_empty(parcel, binned, full);
        if (item->spare)
            srg_pool_give(SRG_64_WORDS, item->spare);
        item->spare = parcel;
    }
    if (tally.bin_count)
        memset(tally.bins, 0, tally.bin_count * sizeof *bins);
    return taken;
}

/* `*busy` is the lane's mark from some time after P2. Reading it anew would slow the writer. */
static void take_unless_stalled(struct srg_cut *cut, struct cut_item *item, uint64_t *busy)
{
    cut->patience = MAX(cut->patience, LEAST_PATIENCE);
    for (uint64_t state; !cut->error && srg_parcel_in(state = state_of(item->cell));) {
        bool in_cell = state & SRG_WANTED && srg_marks(*busy, item->cell);
        if (in_cell ? cut->patience == 0 : take_cut_item(cut, item, state))
            return;
        if (in_cell) {
            cut->patience--;
            ck_pr_stall();
            *busy = busy_of(item);
        }
    }
}

/*
 * A writer reads the clock for a scope's end only once the cell is LIVE. So if the cell is not, and
 * holds no sample, the scope ends after `now` and is the cell's next sample.
 */
static void credit_open_time(struct srg_timer *timer, struct srg_ledger *ledger, uint64_t now)
{
    /* Acquire: pairs with the stores to `opened`, which follow the samples. */
    uint64_t opened = __atomic_load_n(&timer->opened, __ATOMIC_ACQUIRE);
    if (!opened || srg_timer_has_samples(timer))
        return;
    int64_t more = srg_open_ns(opened, now) - (int64_t)timer->credited;
    if (more <= 0)
        return;
    timer->credited += (uint64_t)more;
    srg_ledger_add(ledger,
                   &(struct srg_tally){.sum = more, .source = srg_timer_take_source(timer)});
}

/* Runs after an error too: a WANTED cell must have its fence before any publisher reaches P3. */
static void finish_batch(struct srg_cut *cut)
{
    bool fenced = cut->cells && fence_writers(cut);
    uint64_t busy = 0;
    for (size_t i = 0; fenced && i < cut->cells && !cut->error; i++) {
        if (i == 0 || cut_batch[i].busy != cut_batch[i - 1].busy)
            busy = busy_of(&cut_batch[i]);
        take_unless_stalled(cut, &cut_batch[i], &busy);
        if (cut_batch[i].timer)
            credit_open_time(cut_batch[i].timer, cut_batch[i].ledger, cut->now);
    }
    cut->cells = cut->pages = 0;
    cut->was_inlined = false;
}

/* P1. */
static void want(struct srg_cut *cut, struct cut_item *item, uint64_t state)
{
    size_t pages = 0;
    if ((!item->spare && !(item->spare = srg_pool_take(SRG_64_WORDS))) ||
        (state & SRG_BINNED &&
         (pages = srg_bins_make_spares(&item->spare->cell, item->cell)) == SIZE_MAX)) {
        cut->error = srg_no_memory();
        return;
    }
    /* Release: pairs with srg_cell_enter. */
    __atomic_store_n(&item->cell->state, (uint64_t)item->spare | SRG_WANTED | (state & SRG_BINNED),
                     __ATOMIC_RELEASE);
    item->spare = NULL;
    cut->pages += pages;
    cut->was_inlined |= STATREG_TUNED_ && state & STATREG_FAST_;
}

struct srg_cut srg_cut_begin(uint64_t now)
{
    return (struct srg_cut){.now = now, .patience = PATIENCE};
}

void srg_cut_cell(struct srg_cut *cut, struct statreg_cell_ *cell, bool is_timer,
                  const uint64_t *busy, struct srg_ledger *ledger)
{
    struct srg_timer *timer = is_timer ? (struct srg_timer *)cell : NULL;
    uint64_t state = state_of(cell);
    if (timer && !state)
        credit_open_time(timer, ledger, cut->now);
    if (cut->error || !(state & ~(uint64_t)SRG_BINNED))
        return;
    struct cut_item *item = &cut_batch[cut->cells++];
    *item = (struct cut_item){cell, timer, busy, ledger, item->spare};
    if (state & SRG_LIVE && (!srg_parcel_in(state) || take_cut_item(cut, item, state)))
        want(cut, item, state);
    if (cut->cells == BATCH_CELLS || cut->pages >= BATCH_PAGES)
        finish_batch(cut);
}

int srg_cut_end(struct srg_cut *cut)
{
    finish_batch(cut);
    /* Updates already past W4 have had no fence, so let their W2 reach memory. */
    if (cut->must_sleep)
        srg_await_stores();
    return cut->error ? cut->error : cut->must_sleep ? -EAGAIN : 0;
}

/* No sample is lost: until R3 they are all in the cell, and from then on in the parcel. */
static void abandon_renewal(struct statreg_cell_ *cell)
{
    bool binned = cell->state & SRG_BINNED;
    if (cell->state & SRG_COPYING) {
        cell->state = (cell->state & SRG_BINNED) | SRG_LIVE;
    } else if (binned && !(cell->state & SRG_WANTED)) {
        struct srg_parcel no_pages = {0}; /* some of its own may be the parcel's too */
        srg_bins_copy(cell, &no_pages.cell);
    }
}

static uint64_t discard_cell(struct statreg_cell_ *cell)
{
    bool binned = cell->state & SRG_BINNED;
    struct srg_tally tally = {0};
    cell->min = 0; /* its last sample may be in the bins and not yet in the range */
    cell->max = INT64_MAX;
    if (cell->state & (SRG_LIVE | SRG_WANTED))
        srg_cell_read(cell, binned, &tally, NULL);
    srg_cell_empty(cell, binned);
    if (!srg_parcel_in(cell->state))
        cell->state &= SRG_BINNED;
    return tally.count;
}

/* A child gets none of a live file's lanes. It counts what it loses with them, if it can. */
static struct {
    statreg_registry *registry;
    uint64_t count;
} held_back[256];
static size_t held_back_count;

void srg_cuts_before_fork(void)
{
    held_back_count = 0;
    srg_words_visit();
    for (struct srg_lane *lane = srg_first_lane(); lane; lane = lane->next) {
        srg_words_pin(&lane->words);
        uint64_t mark =
            __atomic_load_n(&srg_words_array(&lane->words)[STATREG_BUSY_], __ATOMIC_ACQUIRE);
        struct statreg_cell_ *cell = (struct statreg_cell_ *)(mark & ~(uint64_t)SRG_MARK_FLAGS);
        if (cell && state_of(cell) & SRG_WANTED &&
            held_back_count < sizeof held_back / sizeof *held_back) {
            struct srg_tally tally;
            srg_cell_read(cell, state_of(cell) & SRG_BINNED, &tally, NULL);
            held_back[held_back_count].registry = cell->annex->registry;
            held_back[held_back_count++].count = tally.count;
        }
        srg_words_unpin(&lane->words);
    }
    srg_words_end_visit();
}

void srg_cuts_after_fork(void (*discarded)(statreg_registry *registry, uint64_t count))
{
    for (struct srg_lane *lane = srg_first_lane(); lane; lane = lane->next) {
        uint64_t *words = srg_words_array(&lane->words);
        uint64_t mark = words[STATREG_BUSY_];
        struct statreg_cell_ *cell = (struct statreg_cell_ *)(mark & ~(uint64_t)SRG_MARK_FLAGS);
        if (mark & SRG_RENEWING)
            abandon_renewal(cell);
        else if (cell)
            discarded(cell->annex->registry, discard_cell(cell));
        statreg_leave_(words);
        lane->undo.cell = NULL;
    }
    for (size_t i = 0; srg_live && i < BATCH_CELLS; i++)
        cut_batch[i].spare = NULL;
    for (size_t i = 0; i < held_back_count; i++)
        discarded(held_back[i].registry, held_back[i].count);
    srg_timers_after_fork();
}
