#include "expected.h"

#include "support.h"

enum {
    RUN = 9000
};

struct sample sample_at(uint64_t seed, uint64_t index)
{
    static const unsigned widest[] = {10, 63, 3, 39, 22, 52, 63};
    uint64_t run = seed + index / RUN, state = seed << 40 | index;
    uint64_t choice = next_random(&state), bits = next_random(&state);
    unsigned width = widest[run % COUNT_OF(widest)];
    if (run % 3)
        width = (unsigned)(choice % (width + 1));

    uint64_t most = (UINT64_C(1) << width) - 1;
    uint64_t size = (choice >> 8) % 16 ? bits & most : (most + bits % 3) & INT64_MAX;
    bool negative = run % 4 == 1 || (run % 4 == 2 && choice >> 63);
    return (struct sample){.value = (int64_t)(negative ? ~size : size),
                           .size = (int64_t)size,
                           .detail = (choice >> 16) % (run % 2 ? DETAILS : 3)};
}

void name_details(const struct summed_stats *stats)
{
    char texts[DETAILS][8];
    const char *names[DETAILS];
    for (int i = 0; i < DETAILS; i++) {
        snprintf(texts[i], sizeof texts[i], "d%d", (uint8_t)i);
        names[i] = texts[i];
    }
    assert_ok(statreg_set_details(&stats->parts, names, DETAILS));
}

/* Stored files hold these indexes, so they never change. */
static size_t bucket_of(enum field field, int64_t size)
{
    if (field == STEPS)
        return size / BUCKET_WIDTH < BUCKET_COUNT ? (size_t)size / BUCKET_WIDTH : BUCKET_COUNT - 1;
    if (size <= 128)
        return (size_t)size;
    size_t halvings = (size_t)(57 - __builtin_clzll((uint64_t)size - 1));
    return 64 * halvings + (((size_t)size - 1) >> halvings) + 1;
}

void expect(struct expected *expected, enum field field, struct sample sample)
{
    int64_t value = field >= SIZES ? sample.size : sample.value;
    if (!expected->count || value < expected->min)
        expected->min = value;
    if (!expected->count || value > expected->max)
        expected->max = value;
    expected->count++;
    expected->sum += value;
    __uint128_t square = (__uint128_t)((__int128_t)value * value);
    expected->squares += square;
    expected->squares_carry += expected->squares < square;
    if (field == PARTS && sample.detail < DETAILS)
        expected->bins[sample.detail] += (uint64_t)value;
    if (field == SIZES || field == STEPS)
        expected->bins[bucket_of(field, value)]++;
}

void expect_in_all(struct expected *expected, struct sample sample)
{
    for (enum field field = 0; field < FIELDS; field++)
        expect(&expected[field], field, sample);
}

struct statreg_stat field_of(const char *instance, enum field field)
{
    static const char *const names[] = {"total", "mean",  "spread", "parts",
                                        "sizes", "steps", "kernel"};
    char key[80];
    snprintf(key, sizeof key, "%s/%s", instance, names[field]);
    return stat_of(key);
}

void assert_no_figure(const char *figure, const struct statreg_stat *stat)
{
    if (figure)
        fail_msg("%s, with a count of %ju, has the wrong %s", stat->key, (uintmax_t)stat->count,
                 figure);
}

void assert_group(const char *instance, const struct expected *expected)
{
    for (enum field field = 0; field < FIELDS; field++) {
        struct statreg_stat stat = field_of(instance, field);
        assert_no_figure(wrong_figure(&stat, field, &expected[field]), &stat);
    }
}

static __int128_t sum_of(const struct statreg_stat *stat)
{
    return (__int128_t)((__uint128_t)(uint64_t)stat->sum.high << 64 | stat->sum.low);
}

static uint64_t sum_of_bins(const struct statreg_stat *stat)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < stat->bin_count; i++)
        sum += stat->bins[i];
    return sum;
}

static bool has_bins(const struct statreg_stat *stat, const uint64_t *bins, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (statreg_stat_bin(stat, i) != bins[i])
            return false;
    }
    return true;
}

const char *wrong_figure(const struct statreg_stat *stat, enum field field,
                         const struct expected *expected)
{
    if (field == TOTAL || field == PARTS) {
        if (stat->value != (int64_t)expected->sum)
            return "value";
        return field == PARTS && !has_bins(stat, expected->bins, DETAILS) ? "details" : NULL;
    }
    if (stat->count != expected->count)
        return "count";
    if (sum_of(stat) != expected->sum)
        return "sum";
    if (field != MEAN && (stat->min != expected->min || stat->max != expected->max))
        return "extremes";
    if (field == SPREAD &&
        (((__uint128_t)stat->squares[1] << 64 | stat->squares[0]) != expected->squares ||
         stat->squares[2] != expected->squares_carry))
        return "squares";
    if ((field == SIZES || field == STEPS) &&
        (sum_of_bins(stat) != stat->count ||
         (stat->bin_count &&
          memcmp(stat->bins, expected->bins + stat->first_bin, stat->bin_count * 8) != 0)))
        return "buckets";
    return NULL;
}

static bool buckets_fit(const struct statreg_stat *stat, enum field field)
{
    size_t first = bucket_of(field, stat->min), last = bucket_of(field, stat->max);
    uint64_t inside = 0;
    for (size_t i = 0; i < stat->bin_count; i++) {
        if (stat->first_bin + i >= first && stat->first_bin + i <= last)
            inside += stat->bins[i];
    }
    return inside == stat->count && statreg_stat_bin(stat, first) && statreg_stat_bin(stat, last);
}

const char *impossible_figure(const struct statreg_stat *stat, enum field field)
{
    if (field == TOTAL)
        return NULL;
    if (field == PARTS)
        return sum_of_bins(stat) != (uint64_t)stat->value ? "details" : NULL;
    bool histogram = field == SIZES || field == STEPS;
    if (histogram && sum_of_bins(stat) != stat->count)
        return "buckets";
    if (!stat->count)
        return sum_of(stat) || stat->min || stat->max || stat->squares[0] ? "count" : NULL;
    if (field == MEAN)
        return NULL;

    /* One sample is the least and one the greatest, and the others lie between. */
    __int128_t others = stat->count - 1;
    if (sum_of(stat) < stat->max + others * stat->min ||
        sum_of(stat) > stat->min + others * stat->max)
        return "extremes";
    /* A number and its square are both odd or both even. */
    if (field == SPREAD && (stat->squares[0] ^ stat->sum.low) & 1)
        return "squares";
    return histogram && !buckets_fit(stat, field) ? "buckets" : NULL;
}
