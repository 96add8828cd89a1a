/* Tracks go in groups, each through one lane after another, so that memory is read in sequence. */
#include "lane/collect.h"

#include <string.h>
#include <sys/param.h>

#include "base/error.h"
#include "lane/cut.h"
#include "lane/words.h"

enum {
    GROUP_SIZE = 512,
    COLLECT_PREFETCH_DISTANCE = 16,
};

static struct member {
    struct srg_track *track;
    uint32_t position;
    enum srg_shape shape;
    struct srg_totals totals; /* SRG_PACKED: of the lanes so far */
} collect_group[GROUP_SIZE];

static struct statreg_cell_ *cell_in(uint64_t *words, enum srg_shape shape)
{
    /* Acquire: pairs with the store of a timer's address, which follows its making. */
    return shape == SRG_TIMER ? (struct statreg_cell_ *)__atomic_load_n(words, __ATOMIC_ACQUIRE)
                              : (struct statreg_cell_ *)words;
}

static void collect_lane(struct srg_cut *cut, const struct srg_lane *lane, size_t count)
{
    const struct srg_window window = srg_window_of(&lane->words);
    for (struct member *member = collect_group; member < collect_group + count; member++) {
        if (collect_group + count - member > COLLECT_PREFETCH_DISTANCE &&
            member[COLLECT_PREFETCH_DISTANCE].position < window.limit)
            __builtin_prefetch(&window.array[member[COLLECT_PREFETCH_DISTANCE].position]);
        uint64_t *words = srg_window_word(&window, member->position);
        struct statreg_cell_ *cell;
        if (words && member->shape == SRG_PACKED) {
            struct srg_totals more = srg_packed_read((struct srg_packed *)words, &lane->journal);
            member->totals = srg_totals_plus(member->totals, more.count, srg_totals_sum(more));
        } else if (words && (cell = cell_in(words, member->shape))) {
            srg_cut_cell(cut, cell, member->shape == SRG_TIMER, &window.array[STATREG_BUSY_],
                         &member->track->ledger);
        }
    }
}

static void add_increase(struct srg_track *track, struct srg_totals totals)
{
    if (totals.count == track->collected.count)
        return;
    const struct srg_tally increase = {
        .count = totals.count - track->collected.count,
        .sum = (__int128_t)(srg_totals_sum(totals) - srg_totals_sum(track->collected)),
    };
    srg_ledger_add(&track->ledger, &increase);
    track->collected = totals;
}

static int collect_parts(struct srg_track *track)
{
    static uint64_t words[SRG_BLOCK_SIZE + STATREG_MAX_BUCKETS];
    struct srg_parts *parts = track->parts;
    size_t count = track->length + parts->more_count * SRG_BLOCK_SIZE;
    memset(words, 0, count * sizeof *words);
    srg_lanes_sum(track->position, track->length, words);
    for (size_t i = 0; i < parts->more_count; i++)
        srg_lanes_sum(parts->more[i], SRG_BLOCK_SIZE, &words[track->length + i * SRG_BLOCK_SIZE]);
    if (memcmp(words, parts->collected, count * sizeof *words) == 0)
        return 0;

    struct srg_tally increase = {.bins = &words[1], .bin_count = (uint16_t)parts->named};
    if (!srg_ledger_reserve(&track->ledger, &increase))
        return srg_no_memory();
    for (size_t i = 0; i < count; i++) {
        parts->collected[i] += words[i] -= parts->collected[i];
        increase.sum += (int64_t)words[i];
    }
    parts->collected_sum += (uint64_t)increase.sum;
    srg_ledger_add(&track->ledger, &increase);
    return 0;
}

/* Collects the parts at once. Returns how many others are in the group. */
static size_t gather(struct srg_cut *cut, struct srg_track *const *tracks, size_t count,
                     bool *has_cells)
{
    size_t members = 0;
    for (size_t i = 0; i < count && !cut->error; i++) {
        if (i + COLLECT_PREFETCH_DISTANCE < count)
            __builtin_prefetch(tracks[i + COLLECT_PREFETCH_DISTANCE]);
        /* Acquire: pairs with srg_track_open. */
        uint32_t position = __atomic_load_n(&tracks[i]->position, __ATOMIC_ACQUIRE);
        if (position && tracks[i]->shape == SRG_PARTS) {
            cut->error = collect_parts(tracks[i]);
        } else if (position) {
            collect_group[members++] = (struct member){tracks[i], position, tracks[i]->shape, {0}};
            *has_cells |= tracks[i]->shape != SRG_PACKED;
        }
    }
    return members;
}

static int make_pass(struct srg_track *const *tracks, size_t count, uint64_t now)
{
    struct srg_lane *const lanes = srg_first_lane();
    struct srg_cut cut = srg_cut_begin(now);
    bool has_cells = false, pinned = false;

    srg_words_visit();
    for (size_t first = 0; first < count && !cut.error; first += GROUP_SIZE) {
        size_t members = gather(&cut, &tracks[first], MIN(count - first, GROUP_SIZE), &has_cells);
        for (struct srg_lane *lane = lanes; members && lane; lane = lane->next) {
            if (has_cells && !pinned)
                srg_words_pin(&lane->words);
            collect_lane(&cut, lane, members);
        }
        pinned = has_cells;
        for (size_t i = 0; i < members; i++)
            if (collect_group[i].shape == SRG_PACKED)
                add_increase(collect_group[i].track, collect_group[i].totals);
    }
    int error = srg_cut_end(&cut);
    for (struct srg_lane *lane = lanes; pinned && lane; lane = lane->next)
        srg_words_unpin(&lane->words);
    srg_words_end_visit();
    return error;
}

int srg_collect(struct srg_track *const *tracks, size_t count, uint64_t now)
{
    int error;
    while ((error = make_pass(tracks, count, now)) == -EAGAIN)
        continue;
    return error;
}

SRG_READS_LIVE_WORDS static uint64_t peek_lane(const struct srg_track *track,
                                               const struct srg_lane *lane)
{
    const struct srg_window window = srg_window_of(&lane->words);
    uint64_t *words = srg_window_word(&window, track->position);
    if (!words)
        return 0;
    if (track->shape == SRG_PACKED)
        return srg_packed_read((struct srg_packed *)words, &lane->journal).sum_low;
    struct statreg_cell_ *cell = cell_in(words, track->shape);
    /* Acquire: pairs with the end of srg_cell_enter, which follows the making of the annex. */
    if (!cell || !(__atomic_load_n(&cell->state, __ATOMIC_ACQUIRE) & (SRG_LIVE | SRG_WANTED)))
        return 0;
    const volatile struct statreg_cell_ *live = cell;
    const volatile struct srg_annex *annex = live->annex;
    return annex->spills.totals.sum_low +
           srg_totals_with_word((struct srg_totals){0}, live->packed).sum_low +
           (track->shape == SRG_BINNED_CELL ? srg_bins_peek_sum(cell) : 0);
}

SRG_READS_LIVE_WORDS static uint64_t peek_parts(const struct srg_track *track)
{
    const volatile struct srg_parts *parts = track->parts;
    uint64_t sum = -parts->collected_sum;
    for (size_t word = 0; word < MAX(track->length, srg_parts_named(track->parts) + 1); word++)
        srg_lanes_sum(srg_part_position(track, word), 1, &sum);
    return sum;
}

SRG_READS_LIVE_WORDS uint64_t srg_peek_sum(const struct srg_track *track)
{
    const volatile struct srg_track *live = track;
    uint64_t sum = (uint64_t)live->ledger.total.tally.sum;
    srg_words_visit();
    if (track->shape == SRG_PARTS) {
        sum += peek_parts(track);
    } else {
        sum -= live->collected.sum_low;
        for (const struct srg_lane *lane = srg_first_lane(); lane; lane = lane->next)
            sum += peek_lane(track, lane);
    }
    srg_words_end_visit();
    return sum;
}
