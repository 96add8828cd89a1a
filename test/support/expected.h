/*
 * Samples of every magnitude, and the figures that they must give, worked out apart from the
 * library. test/release compiles this against the first release's headers, so it uses nothing
 * newer.
 */
#ifndef TEST_EXPECTED_H
#define TEST_EXPECTED_H

#include <statreg/statreg.h>

enum {
    DETAILS = 150,
    AUTOMATIC_BUCKETS = 3713,
    BUCKET_WIDTH = 37,
    BUCKET_COUNT = 100,
};

STAT_GROUP(summed_stats, STAT_EXPORTED(total), STAT_AVG_EXPORTED(mean),
           STAT_STDDEV_EXPORTED(spread), STAT_DETAILED_EXPORTED(parts),
           STAT_HISTOGRAM_EXPORTED(sizes),
           STAT_HISTOGRAM_EXPORTED(steps, .bucket_width = BUCKET_WIDTH,
                                   .bucket_count = BUCKET_COUNT),
           STAT_REGION_EXPORTED(kernel));

/* The fields above, in order. */
enum field {
    TOTAL,
    MEAN,
    SPREAD,
    PARTS,
    SIZES,
    STEPS,
    KERNEL,
    FIELDS
};

/* `size` is for the histograms and the region, which take nothing negative. */
struct sample {
    int64_t value, size;
    size_t detail;
};

struct expected {
    uint64_t count;
    __int128_t sum;
    int64_t min, max;
    __uint128_t squares;
    uint64_t squares_carry;
    uint64_t bins[AUTOMATIC_BUCKETS];
};

/*
 * Each seed gives an endless sequence. It has long runs of small samples, of large ones and of
 * both, with and without signs, and favours the neighbours of powers of two.
 */
struct sample sample_at(uint64_t seed, uint64_t index);

void name_details(const struct summed_stats *stats);
/* One STAT_EVENT for each field. */
static inline void record_events(const struct summed_stats *stats, struct sample sample)
{
    STAT_EVENT(*stats, total, sample.value);
    STAT_EVENT(*stats, mean, sample.value);
    STAT_EVENT(*stats, spread, sample.value);
    STAT_EVENT(*stats, parts, sample.value, sample.detail);
    STAT_EVENT(*stats, sizes, sample.size);
    STAT_EVENT(*stats, steps, sample.size);
    STAT_EVENT(*stats, kernel, sample.size);
}

void expect(struct expected *expected, enum field field, struct sample sample);
/* `expected` has an element for each field. */
void expect_in_all(struct expected *expected, struct sample sample);

/* These work on the fixture's snapshot. */
struct statreg_stat field_of(const char *instance, enum field field);
void assert_group(const char *instance, const struct expected *expected);

/* The name of the first figure that is not as expected, or NULL. */
const char *wrong_figure(const struct statreg_stat *stat, enum field field,
                         const struct expected *expected);
/* The same for a stat whose samples are unknown: its figures must be possible together. */
const char *impossible_figure(const struct statreg_stat *stat, enum field field);
void assert_no_figure(const char *figure, const struct statreg_stat *stat);

#endif
