/*
 * Automatic buckets up to 2^40 are packed words, so their count and sum come with the bins. When
 * one is full, its sum moves to the cell, and it keeps the number of such spills in the bits that
 * its sum cannot need: all its samples lie within one bucket's width of a known value.
 *
 * Other buckets, and spills that no longer fit, are plain bins in pages of their own. Each is what
 * an avg has in a lane, so it too has whole samples at every instant.
 */
#include "lane/bins.h"

#include <statreg/handle.h>
#include <sys/param.h>

#include "lane/change.h"
#include "lane/pool.h"
#include "lane/words.h"
#include "snapshot/buckets.h"
#include "snapshot/options.h"

enum {
    PAGE_BINS = SRG_PAGE_BINS,
    PLAIN_PAGES = SRG_PLAIN_PAGES,
    COUNT_BITS = 10,
    SPILL_COUNT = 1 << COUNT_BITS,
};

_Static_assert(STATREG_ONE_ << COUNT_BITS == UINT64_C(1) << 63, "a word is full at its top bit");

/* Acquire and release: a page was zeroed before a reader can find it. */
#define LOAD_POINTER(pointer) __atomic_load_n(&(pointer), __ATOMIC_ACQUIRE)
#define STORE_POINTER(pointer, value) __atomic_store_n(&(pointer), value, __ATOMIC_RELEASE)

/* A histogram has no squares, so that word leads to its plain pages. */
typedef struct srg_plain_pages *plain_pages __attribute__((may_alias));
#define PLAIN_OF(cell) (*(plain_pages *)(cell)->squares)

static uint64_t below(int64_t sample)
{
    return sample > 0 ? (uint64_t)sample - 1 : 0;
}

/* The page for buckets that are 2^shift wide. */
static size_t shift_of(int64_t sample)
{
    return 57 - (size_t)__builtin_clzll(below(sample) | 64);
}

static uint64_t **page_for(struct statreg_cell_ *cell, size_t shift)
{
    return &statreg_pages_(cell)[STATREG_PAGES_ - 1 - shift];
}

/* A page's indexes end at 128, and its pointer is to where index 0 would be. */
static size_t first_index(size_t shift)
{
    return shift ? PAGE_BINS : 0;
}

static enum srg_piece piece_for(size_t shift)
{
    return shift ? SRG_64_WORDS : SRG_128_WORDS;
}

static uint64_t *reach_page(struct statreg_cell_ *cell, size_t shift)
{
    uint64_t **page = page_for(cell, shift), *piece;
    if (!*page && (piece = srg_pool_take(piece_for(shift))))
        STORE_POINTER(*page, (uint64_t *)((uintptr_t)piece - first_index(shift) * sizeof *piece));
    return *page;
}

static struct srg_packed *reach_plain(struct statreg_cell_ *cell, size_t bin)
{
    if (!PLAIN_OF(cell))
        STORE_POINTER(PLAIN_OF(cell), srg_pool_take(SRG_PAGE_TABLE));
    struct srg_packed **page = PLAIN_OF(cell) ? &PLAIN_OF(cell)->pages[bin / PAGE_BINS] : NULL;
    if (page && !*page)
        STORE_POINTER(*page, srg_pool_take(SRG_256_WORDS));
    return page && *page ? &(*page)[bin % PAGE_BINS] : NULL;
}

struct unpacked {
    uint64_t count, sum, spills;
};

static struct unpacked unpack(uint64_t word, size_t shift, size_t index)
{
    uint64_t count = word / STATREG_ONE_, least = count * (index << shift);
    uint64_t spills = (word % STATREG_ONE_ - least) >> (shift + COUNT_BITS);
    return (struct unpacked){count, word % STATREG_ONE_ - (spills << (shift + COUNT_BITS)), spills};
}

static bool spill(uint64_t *words, struct statreg_cell_ *cell, int64_t sample, size_t shift,
                  size_t index)
{
    uint64_t *word = &(*page_for(cell, shift))[index];
    struct unpacked full = unpack(*word, shift, index);
    uint64_t spills = full.spills + 1, sum = full.sum + (uint64_t)sample;
    struct srg_packed *plain = NULL;
    if (spills << (shift + COUNT_BITS) >= STATREG_ONE_ / 2 &&
        !(plain = reach_plain(cell, shift * PAGE_BINS + index + 1)))
        return false;
    statreg_cell_widen_(words, cell, sample);
    struct srg_spills *spilled =
        srg_cell_begin_spill(cell, word, plain ? plain->spilled.count : SRG_NO_PLAIN_COUNT);
    if (plain) {
        plain->spilled.count += spills * SPILL_COUNT;
        spills = 0;
    }
    /* The count is that of the samples of 1, to tell them from those of 0. */
    spilled->totals = srg_totals_plus(spilled->totals, index == 0 ? sum : 0, sum);
    *word = spills << (shift + COUNT_BITS);
    return true;
}

bool srg_bins_record_in(uint64_t *words, struct statreg_cell_ *cell, int64_t sample, size_t bin)
{
    struct srg_packed *plain = reach_plain(cell, bin);
    if (!plain)
        return false;
    statreg_cell_widen_(words, cell, sample);
    srg_packed_record(plain, &srg_this_thread()->lane->journal, sample);
    return true;
}

bool srg_bins_record_automatic(uint64_t *words, struct statreg_cell_ *cell, int64_t sample)
{
    size_t shift = shift_of(sample), index = below(sample) >> shift;
    if (shift >= STATREG_PAGES_)
        return srg_bins_record_in(words, cell, sample, srg_bucket_of(&srg_no_options, sample));
    uint64_t *page = reach_page(cell, shift);
    if (!page)
        return false;
    if (page[index] / STATREG_ONE_ == SPILL_COUNT - 1)
        return spill(words, cell, sample, shift, index);
    statreg_cell_widen_(words, cell, sample);
    __atomic_store_n(&page[index], page[index] + (uint64_t)sample + STATREG_ONE_, __ATOMIC_RELAXED);
    return true;
}

/* The bins that a reading has changed. */
struct bin_range {
    size_t first, end;
};

static void extend_bin_range(struct bin_range *extent, size_t first, size_t end)
{
    *extent = (struct bin_range){MIN(extent->first, first), MAX(extent->end, end)};
}

SRG_READS_LIVE_WORDS static void read_plain(struct statreg_cell_ *cell, struct srg_tally *tally,
                                            uint64_t *bins, struct bin_range *extent)
{
    static const struct srg_journal none; /* a reading that meets a spill is not used */
    struct srg_plain_pages *plain = LOAD_POINTER(PLAIN_OF(cell));
    for (size_t number = 0; plain && number < PLAIN_PAGES; number++) {
        const struct srg_packed *page = LOAD_POINTER(plain->pages[number]);
        for (size_t i = 0; page && i < PAGE_BINS; i++) {
            struct srg_totals totals; /* nor is one that meets the writer's clearing: P5 fails */
            SRG_UNWATCHED(totals = srg_packed_read(&page[i], &none));
            tally->count += totals.count;
            tally->sum = (__int128_t)((__uint128_t)tally->sum + srg_totals_sum(totals));
            if (bins)
                bins[number * PAGE_BINS + i] += totals.count;
        }
        if (page)
            extend_bin_range(extent, number * PAGE_BINS, (number + 1) * PAGE_BINS);
    }
}

SRG_READS_LIVE_WORDS static void read_packed(struct statreg_cell_ *cell, size_t shift,
                                             uint64_t spilled_ones, struct srg_tally *tally,
                                             uint64_t *bins, struct bin_range *extent)
{
    const volatile uint64_t *page = LOAD_POINTER(*page_for(cell, shift));
    size_t first = MAX(first_index(shift), below(tally->min) >> shift);
    size_t end = MIN(2 * (size_t)PAGE_BINS, (below(tally->max) >> shift) + 1);
    size_t offset = shift * PAGE_BINS + 1;
    if (!page || first >= end)
        return;
    uint64_t count = 0, sum = 0;
    for (size_t index = first; index < end; index++) {
        struct unpacked bin = unpack(page[index], shift, index);
        sum += bin.sum;
        count += bin.count += bin.spills * SPILL_COUNT;
        if (bins)
            bins[offset + index] += bin.count;
    }
    tally->count += count;
    tally->sum = (__int128_t)((__uint128_t)tally->sum + sum);
    extend_bin_range(extent, offset + first - 1, offset + end);
    if (first == 0 && bins) {
        uint64_t ones = unpack(page[0], 0, 0).sum + spilled_ones;
        bins[0] = bins[1] - ones;
        bins[1] = ones;
    }
}

void srg_bins_read(struct statreg_cell_ *cell, struct srg_tally *tally, uint64_t *bins)
{
    struct bin_range extent = {SRG_MAX_BINS, 0};
    uint64_t spilled_ones = tally->count;
    tally->count = 0;
    read_plain(cell, tally, bins, &extent);
    size_t last = MIN(shift_of(tally->max), STATREG_PAGES_ - 1);
    for (size_t shift = shift_of(tally->min); shift <= last; shift++)
        read_packed(cell, shift, spilled_ones, tally, bins, &extent);
    if (bins && extent.first < extent.end) {
        tally->bins = &bins[extent.first];
        tally->first_bin = (uint16_t)extent.first;
        tally->bin_count = (uint16_t)(extent.end - extent.first);
        srg_tally_trim(tally);
    }
}

SRG_READS_LIVE_WORDS uint64_t srg_bins_peek_sum(struct statreg_cell_ *cell)
{
    struct srg_tally tally = {.max = INT64_MAX};
    read_plain(cell, &tally, NULL, &(struct bin_range){0});
    for (size_t shift = 0; shift < STATREG_PAGES_; shift++)
        read_packed(cell, shift, 0, &tally, NULL, &(struct bin_range){0});
    return (uint64_t)tally.sum;
}

void srg_bins_clear(struct statreg_cell_ *cell)
{
    size_t last = MIN(shift_of(cell->max), STATREG_PAGES_ - 1);
    for (size_t shift = shift_of(cell->min); shift <= last; shift++)
        if (*page_for(cell, shift))
            srg_zero_words(*page_for(cell, shift) + first_index(shift),
                           2 * (size_t)PAGE_BINS - first_index(shift));
    for (size_t number = 0; PLAIN_OF(cell) && number < PLAIN_PAGES; number++)
        if (PLAIN_OF(cell)->pages[number])
            srg_zero_words(PLAIN_OF(cell)->pages[number],
                           PAGE_BINS * sizeof(struct srg_packed) / sizeof(uint64_t));
}

size_t srg_bins_make_spares(struct statreg_cell_ *spare, struct statreg_cell_ *cell)
{
    size_t count = 0;
    bool made = true;
    for (size_t shift = 0; made && shift < STATREG_PAGES_; shift++) {
        if (LOAD_POINTER(*page_for(cell, shift))) {
            made = reach_page(spare, shift);
            count++;
        }
    }
    struct srg_plain_pages *plain = LOAD_POINTER(PLAIN_OF(cell));
    for (size_t number = 0; made && plain && number < PLAIN_PAGES; number++) {
        if (LOAD_POINTER(plain->pages[number])) {
            made = reach_plain(spare, number * PAGE_BINS);
            count++;
        }
    }
    if (!made)
        srg_bins_free(spare);
    return made ? count : SIZE_MAX;
}

void srg_bins_copy(struct statreg_cell_ *to, struct statreg_cell_ *from)
{
    for (size_t shift = 0; shift < STATREG_PAGES_; shift++)
        STORE_POINTER(*page_for(to, shift), *page_for(from, shift));
    STORE_POINTER(PLAIN_OF(to), PLAIN_OF(from));
}

void srg_bins_free(struct statreg_cell_ *cell)
{
    for (size_t shift = 0; shift < STATREG_PAGES_; shift++) {
        if (*page_for(cell, shift))
            srg_pool_give_zeroed(piece_for(shift), *page_for(cell, shift) + first_index(shift));
        *page_for(cell, shift) = NULL;
    }
    for (size_t number = 0; PLAIN_OF(cell) && number < PLAIN_PAGES; number++)
        if (PLAIN_OF(cell)->pages[number])
            srg_pool_give_zeroed(SRG_256_WORDS, PLAIN_OF(cell)->pages[number]);
    if (PLAIN_OF(cell))
        srg_pool_give(SRG_PAGE_TABLE, PLAIN_OF(cell));
    PLAIN_OF(cell) = NULL;
}
