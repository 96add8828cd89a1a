#include "any_stat.h"

#include <errno.h>

static const char *const details[DETAILS] = {"a", "b", "c"};
static const int64_t bounds[] = {0, 10, 1000, INT64_C(1) << 40};

const struct variety varieties[VARIETIES] = {
    {"counter", STATREG_COUNTER, {0}},
    {"gauge", STATREG_GAUGE, {0}},
    {"ranged_gauge", STATREG_GAUGE, {.range = true}},
    {"real_gauge", STATREG_REAL_GAUGE, {0}},
    {"ranged_real_gauge", STATREG_REAL_GAUGE, {.range = true}},
    {"avg", STATREG_AVG, {0}},
    {"stddev", STATREG_STDDEV, {.help = "Time of a run", .unit = "ns"}},
    {"detailed", STATREG_DETAILED, {.details = details, .detail_count = DETAILS}},
    {"histogram", STATREG_HISTOGRAM, {0}},
    {"bounded_histogram", STATREG_HISTOGRAM, {.bounds = bounds, .bound_count = 4}},
    {"fixed_histogram", STATREG_HISTOGRAM, {.bucket_width = 100, .bucket_count = 200}},
};

int any_open(struct any_stat *stat, statreg_registry *home, const char *name,
             const struct variety *variety)
{
    const struct statreg_options *options = &variety->options;
    stat->kind = variety->kind;
    switch (stat->kind) {
    case STATREG_COUNTER:
        return statreg_counter_open(&stat->counter, home, name, options);
    case STATREG_GAUGE:
        return statreg_gauge_open(&stat->gauge, home, name, options);
    case STATREG_REAL_GAUGE:
        return statreg_real_gauge_open(&stat->real_gauge, home, name, options);
    case STATREG_AVG:
        return statreg_avg_open(&stat->avg, home, name, options);
    case STATREG_STDDEV:
        return statreg_stddev_open(&stat->stddev, home, name, options);
    case STATREG_DETAILED:
        return statreg_detailed_open(&stat->detailed, home, name, options);
    case STATREG_HISTOGRAM:
        return statreg_histogram_open(&stat->histogram, home, name, options);
    default:
        return -EINVAL;
    }
}

void any_record(const struct any_stat *stat, int64_t value, size_t index)
{
    switch (stat->kind) {
    case STATREG_COUNTER:
        statreg_counter_add(&stat->counter, value);
        break;
    case STATREG_GAUGE:
        statreg_gauge_set(&stat->gauge, value);
        break;
    case STATREG_REAL_GAUGE:
        statreg_real_gauge_set(&stat->real_gauge, (double)value);
        break;
    case STATREG_AVG:
        statreg_avg_record(&stat->avg, value);
        break;
    case STATREG_STDDEV:
        statreg_stddev_record(&stat->stddev, value);
        break;
    case STATREG_DETAILED:
        statreg_detailed_add(&stat->detailed, value, index);
        break;
    case STATREG_HISTOGRAM:
        statreg_histogram_record(&stat->histogram, value);
        break;
    default:
        break;
    }
}
