/*
 * The bank protocol: how a publisher takes whole samples from a writer that never waits for it.
 *
 * Assumes: a cell has one writer, its lane's owner, and one publisher at a time, the holder of the
 * publish lock. Guarantees: they never touch the same bank at once, so no sample is torn or lost.
 *
 *     writer                               publisher
 *     W1  b = live                         P1  live = the other bank
 *     W2  busy = b                         P2  fence, on every running thread
 *     W3  fence                            P3  if busy is the idle bank, hold it back
 *     W4  if live != b, start again        P4  else merge the idle bank and empty it
 *     W5  update bank b with plain code
 *     W6  busy = 0
 *
 * With a fence on each side, W4 sees P1 or P3 sees W2. So either the writer moves to the new bank,
 * or the publisher knows that the writer is in the old one. W3 restrains only the compiler: P2 is
 * membarrier(2), which runs a real fence on the writer's processor, once for all cells.
 *
 * An inlined W1 only confirms the bank that the lane's hint names, or else takes the slow path.
 *
 * Nobody waits for a stalled thread. A bank that was held back is merged by a later publish, and
 * its cell is not flipped until then.
 *
 * A scope that is still open has no sample yet. A publisher credits its time so far to the tallies,
 * and takes that credit off the cell's next sample, so intervals add up to the scope's length.
 */
#include "lane/bank.h"

#include <ck_pr.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "lane/cells.h"
#include "lane/walk.h"
#include "snapshot/buckets.h"

/* From linux/membarrier.h, which musl's headers lack. */
enum {
    PRIVATE_EXPEDITED = 1 << 3,
    REGISTER_PRIVATE_EXPEDITED = 1 << 4
};

/*
 * membarrier interrupts writers, often in mid-update, and may return before they resume. A publish
 * spins this many times in all, some hundreds of microseconds, before it takes them for stalled.
 */
enum {
    PATIENCE = 10000
};

/* Far longer than any processor keeps a store to itself. */
enum {
    STORE_DRAIN_NS = 20000000
};

uint64_t srg_cell_enter(struct statreg_cell_ *cell)
{
    for (;;) {
        uint64_t live = __atomic_load_n(&cell->live, __ATOMIC_RELAXED), offset = (uint32_t)live;
        if (live & SRG_CELL_FENCED) {
            /* W2 and a real W3. Sequentially consistent, as are W4, P1 and P3. */
            __atomic_exchange_n(&cell->busy, offset, __ATOMIC_SEQ_CST);
        } else {
            /* As in statreg_enter_. */
            __atomic_store_n(&cell->busy, offset, __ATOMIC_RELEASE);
            __atomic_signal_fence(__ATOMIC_SEQ_CST);
        }
        if (__atomic_load_n(&cell->live, __ATOMIC_SEQ_CST) == live)
            return offset;
    }
}

static bool membarrier(int command)
{
    return syscall(SYS_membarrier, command, 0, 0) == 0;
}

/* P2. A sandbox may start to refuse membarrier at any time. */
static void fence_writers(void)
{
    if (membarrier(PRIVATE_EXPEDITED) ||
        (membarrier(REGISTER_PRIVATE_EXPEDITED) && membarrier(PRIVATE_EXPEDITED)))
        return;
    srg_columns_fence_all();
    /* Updates already past W4 have had no fence, so let their W2 reach memory. */
    struct timespec left = {.tv_nsec = STORE_DRAIN_NS};
    /* The bare system call is no cancellation point, which matters under the publish lock. */
    while (syscall(SYS_nanosleep, &left, &left) != 0 && errno == EINTR)
        continue;
}

/* P3. It also acquires W6, and so the updates before it. */
static bool writer_is_in_held_bank(const struct statreg_cell_ *cell)
{
    return __atomic_load_n(&cell->busy, __ATOMIC_SEQ_CST) == cell->held;
}

static uint64_t source_of(struct statreg_cell_ *cell)
{
    uint64_t source = __atomic_load_n(&cell->source, __ATOMIC_RELAXED);
    if (!(source & SRG_MANY_SOURCES))
        return source;
    __atomic_fetch_and(&cell->source, ~SRG_MANY_SOURCES, __ATOMIC_RELAXED);
    return SRG_MANY_SOURCES;
}

void srg_cell_claim(struct statreg_cell_ *cell, uint64_t source)
{
    bool mixed = !srg_cell_is_empty(cell);
    __atomic_store_n(&cell->source, source | (mixed ? SRG_MANY_SOURCES : 0), __ATOMIC_RELAXED);
}

/* P3 and P4. `held` is the idle bank's offset from P1 until that bank is merged. */
static int merge_held_bank(struct srg_state *state, struct statreg_cell_ *cell, unsigned *patience)
{
    static uint64_t bins[SRG_MAX_BINS];

    if (!cell->held)
        return 0;
    while (writer_is_in_held_bank(cell)) {
        if (*patience == 0)
            return 0;
        --*patience;
        ck_pr_stall();
    }
    struct srg_tally tally = srg_bank_read(state->column, cell, cell->held, bins);
    if (!srg_state_reserve(state, &tally))
        return srg_no_memory();
    if (cell->credited)
        tally.sum -= MIN(tally.sum, (__int128_t)cell->credited);
    cell->credited = 0;
    tally.source = source_of(cell);
    srg_state_add(state, &tally);
    srg_bank_empty(state->column, cell, cell->held);
    cell->held = 0;
    return 0;
}

/* P1, if the live bank has a finished update. Returns whether the cell needs P2. */
static bool flip(struct statreg_cell_ *cell)
{
    uint64_t offset = (uint32_t)__atomic_load_n(&cell->live, __ATOMIC_RELAXED);
    if (cell->held || srg_bank_is_empty(cell, offset))
        return false;
    cell->held = offset;
    /* It also releases the emptied bank to W4. */
    return !(__atomic_fetch_xor(&cell->live, SRG_FIRST_BANK ^ SRG_SECOND_BANK, __ATOMIC_SEQ_CST) &
             SRG_CELL_FENCED);
}

/*
 * A writer reads the clock for a scope's end after W2. So if, after P2, the cell is neither busy
 * nor holds a sample, the scope ends after `now` and is the cell's next sample.
 */
static void credit_open_time(struct srg_state *state, struct statreg_cell_ *cell, uint64_t now)
{
    /* Acquire, twice: pairs with the stores to `opened` and with W6, which follow the samples. */
    uint64_t opened = __atomic_load_n(&cell->opened, __ATOMIC_ACQUIRE);
    if (!opened || __atomic_load_n(&cell->busy, __ATOMIC_ACQUIRE) || !srg_cell_is_empty(cell))
        return;
    int64_t more = (int64_t)(now + 1 - opened - cell->credited);
    if (more <= 0)
        return;
    cell->credited += (uint64_t)more;
    srg_state_add(state, &(struct srg_tally){.sum = more, .source = source_of(cell)});
}

static bool fences_itself(const struct statreg_cell_ *cell)
{
    return __atomic_load_n(&cell->live, __ATOMIC_RELAXED) & SRG_CELL_FENCED;
}

static bool has_unfenced_scope(const struct statreg_cell_ *cell)
{
    return __atomic_load_n(&cell->opened, __ATOMIC_RELAXED) && !fences_itself(cell);
}

int srg_banks_collect(struct srg_state *const *states, size_t count, uint64_t now)
{
    unsigned no_patience = 0, patience = PATIENCE;
    bool needs_fence = false;
    int error = 0;
    struct srg_step at;

    /* No early return: a flipped cell must have its fence before any publisher reaches P3. */
    for (struct srg_walk walk = srg_walk_of(states, count); srg_walk_next(&walk, &at);) {
        if (!error)
            error = merge_held_bank(at.state, at.cell, &no_patience);
        needs_fence |= flip(at.cell) || has_unfenced_scope(at.cell);
    }
    if (needs_fence)
        fence_writers();
    for (struct srg_walk walk = srg_walk_of(states, count); !error && srg_walk_next(&walk, &at);) {
        error = merge_held_bank(at.state, at.cell, &patience);
        /* A scope that came into view after the first pass may have had no P2. */
        if (needs_fence || fences_itself(at.cell))
            credit_open_time(at.state, at.cell, now);
    }
    return error;
}
