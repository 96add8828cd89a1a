/*
 * The spill: how a full word moves into the totals while others read both.
 *
 * Assumes one writer. Guarantees that a reader gets whole samples, and never fewer than before.
 *
 *     writer                                   reader
 *     S1  journal = the new totals             R1  count = spilled.count
 *     S2  word = a mark with the new count     R2  word = word
 *     S3  spilled.sum = journal.sum            R3  read the journal if that is a mark, else spilled
 *     S4  spilled.count = journal.count        R4  start again if a mark has come or gone,
 *     S5  word = 0                             R5  or if spilled.count has changed
 *
 * S2 commits. If R3 saw any store of a later spill, R4 sees that spill's mark, or else R5 sees its
 * count. A reader starts again only when the writer has moved on, so a stalled one delays nobody.
 * Every store is a release and every load an acquire, since each must follow the one before.
 */
#include "lane/packed.h"

#define PACKED_MARK (UINT64_C(1) << 63)
#define STORE_PACKED(word, value) __atomic_store_n(&(word), value, __ATOMIC_RELEASE)
#define LOAD_PACKED(word) __atomic_load_n(&(word), __ATOMIC_ACQUIRE)

static void store_totals(struct srg_totals *to, struct srg_totals totals)
{
    STORE_PACKED(to->sum_low, totals.sum_low);
    STORE_PACKED(to->sum_high, totals.sum_high);
    STORE_PACKED(to->count, totals.count);
}

static struct srg_totals load_totals(const struct srg_totals *from)
{
    return (struct srg_totals){LOAD_PACKED(from->count), LOAD_PACKED(from->sum_low),
                               LOAD_PACKED(from->sum_high)};
}

void srg_journal_replay(struct srg_journal *journal)
{
    struct srg_packed *packed = journal->target;
    if (packed && packed->word & PACKED_MARK) {
        store_totals(&packed->spilled, journal->totals);
        STORE_PACKED(packed->word, 0);
    }
    STORE_PACKED(journal->target, NULL);
}

void srg_packed_record(struct srg_packed *packed, struct srg_journal *journal, int64_t sample)
{
    uint64_t word = packed->word;
    if (statreg_plus_sample_(&word, sample)) {
        __atomic_store_n(&packed->word, word, __ATOMIC_RELAXED);
        return;
    }
    struct srg_totals totals = srg_totals_plus(srg_totals_with_word(packed->spilled, packed->word),
                                               1, (__uint128_t)sample);
    STORE_PACKED(journal->target, packed);
    store_totals(&journal->totals, totals);
    STORE_PACKED(packed->word, PACKED_MARK | totals.count);
    srg_journal_replay(journal);
}

struct srg_totals srg_packed_read(const struct srg_packed *packed,
                                  const struct srg_journal *journal)
{
    for (;;) {
        uint64_t count = LOAD_PACKED(packed->spilled.count), word = LOAD_PACKED(packed->word);
        struct srg_totals totals =
            load_totals(word & PACKED_MARK ? &journal->totals : &packed->spilled);
        uint64_t again = LOAD_PACKED(packed->word);
        if (word & PACKED_MARK && again == word)
            return totals;
        if (!((word | again) & PACKED_MARK) && LOAD_PACKED(packed->spilled.count) == count)
            return srg_totals_with_word(totals, word);
    }
}
