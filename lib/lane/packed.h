/* An avg's part of a lane: a packed word, and the totals that it spills into. They only grow. */
#ifndef SRG_PACKED_H
#define SRG_PACKED_H

#include <statreg/handle.h>

/* Both wrap. */
struct srg_totals {
    uint64_t count, sum_low, sum_high;
};

struct srg_packed {
    uint64_t word;
    struct srg_totals spilled;
};

/* All that a cell's packed words have spilled. */
struct srg_spills {
    struct srg_totals totals;
    uint64_t squares[3];
};

/* A lane's spill in progress. */
struct srg_journal {
    struct srg_packed *target;
    struct srg_totals totals;
};

static inline __uint128_t srg_totals_sum(struct srg_totals totals)
{
    return (__uint128_t)totals.sum_high << 64 | totals.sum_low;
}

static inline struct srg_totals srg_totals_plus(struct srg_totals totals, uint64_t count,
                                                __uint128_t sum)
{
    sum += srg_totals_sum(totals);
    return (struct srg_totals){totals.count + count, (uint64_t)sum, (uint64_t)(sum >> 64)};
}

static inline struct srg_totals srg_totals_with_word(struct srg_totals totals, uint64_t packed)
{
    uint64_t count = packed / STATREG_ONE_;
    return srg_totals_plus(totals, count,
                           (__uint128_t)(int64_t)(packed % STATREG_ONE_ - count * STATREG_BIAS_));
}

/* For the lane's owner. */
void srg_packed_record(struct srg_packed *packed, struct srg_journal *journal, int64_t sample);
/* For any thread. It never waits, even for an owner that has stalled. */
struct srg_totals srg_packed_read(const struct srg_packed *packed,
                                  const struct srg_journal *journal);
/* Finishes the spill that an owner was making when it vanished, if any. */
void srg_journal_replay(struct srg_journal *journal);

#endif
