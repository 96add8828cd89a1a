/*
 * format-fixture FORMAT [NAME...]
 *
 * Writes a snapshot of every kind, in the environment's locale. Each NAME becomes a key and all the
 * text of one stat, and each binary double on standard input becomes a real gauge.
 */
#include <err.h>
#include <locale.h>
#include <string.h>

#include <statreg/statreg.h>

/* clang-format off */
STAT_GROUP(every_kind,
    STAT_EXPORTED(plain),
    STAT_EXPORTED(at_limit, .help = "Still a double", .unit = "bytes"),
    STAT_EXPORTED(past_limit),
    STAT_STATIC(lowest),
    STAT_STATIC(level, .range = true),
    STAT_STATIC(unset, .range = true),
    STAT_STATIC_REAL(load, .range = true),
    STAT_AVG_EXPORTED(negative),
    STAT_AVG_EXPORTED(empty_avg),
    STAT_STDDEV_EXPORTED(spread, .unit = "ns"),
    STAT_STDDEV_EXPORTED(wide),
    STAT_STDDEV_EXPORTED(single),
    STAT_STDDEV_EXPORTED(empty_stddev),
    STAT_DETAILED_EXPORTED(errors),
    STAT_HISTOGRAM_EXPORTED(automatic),
    STAT_HISTOGRAM_EXPORTED(fixed, .bucket_width = 100, .bucket_count = 3),
    STAT_HISTOGRAM_EXPORTED(empty_histogram));
/* clang-format on */

static void check(int result)
{
    if (result != 0)
        errx(1, "%s", statreg_last_error());
}

static void record_every_kind(void)
{
    static struct every_kind stats;
    check(every_kind_init(&stats, "k"));
    check(statreg_set_details(&stats.errors, (const char *[]){"unused", "low", "high"}, 3));

    STAT_EVENT(stats, plain, 100);
    STAT_EVENT(stats, at_limit, INT64_C(1) << 53);
    STAT_EVENT(stats, past_limit, (INT64_C(1) << 53) + 1);
    STAT_EVENT(stats, lowest, INT64_MIN);
    STAT_EVENT(stats, single, 7);
    STAT_EVENT(stats, errors, -2, 1);
    STAT_EVENT(stats, errors, INT64_MAX, 2);
    for (int64_t i = 1; i <= 3; i++) {
        STAT_EVENT(stats, level, 4 - i);
        STAT_EVENT(stats, load, (double)i / 4);
        STAT_EVENT(stats, negative, INT64_MIN);
        STAT_EVENT(stats, spread, i * 10);
        STAT_EVENT(stats, fixed, i == 1 ? 30 : 500);
    }
    for (int64_t i = 0; i < 1000; i++) {
        STAT_EVENT(stats, wide, INT64_MAX - i);
        STAT_EVENT(stats, automatic, (i + 1) * 1000);
    }
}

static void record_huge_bounds(void)
{
    const struct statreg_options options = {.bounds = (int64_t[]){5, INT64_MAX - 2},
                                            .bound_count = 2};
    statreg_histogram histogram;
    check(statreg_histogram_open(&histogram, statreg_global(), "huge_bounds", &options));
}

static void record_name(const char *name)
{
    const struct statreg_options options = {
        .help = name,
        .unit = name,
        .labels = (struct statreg_label[]){{"z", name}, {"a", "1"}},
        .label_count = 2,
        .details = &name,
        .detail_count = 1,
    };
    statreg_detailed detailed;
    check(statreg_detailed_open(&detailed, statreg_global(), "text", &options));
    check(statreg_add(statreg_global(), name, 1));
}

static void record_reals(void)
{
    double value;
    for (unsigned i = 0; fread(&value, sizeof value, 1, stdin) == 1; i++) {
        char key[32];
        statreg_real_gauge gauge;
        (void)snprintf(key, sizeof key, "real/%u", i);
        check(statreg_real_gauge_open(&gauge, statreg_global(), key, NULL));
        statreg_real_gauge_set(&gauge, value);
    }
}

static enum statreg_format format_named(const char *name)
{
    static const char *const names[] = {
        [STATREG_TABLE] = "table",
        [STATREG_JSON] = "json",
        [STATREG_PROMETHEUS] = "prometheus",
        [STATREG_OPENMETRICS] = "openmetrics",
        [STATREG_CSV] = "csv",
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(name, names[i]) == 0)
            return (enum statreg_format)i;
    errx(2, "unknown format %s", name);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "usage: format-fixture json|table|prometheus|openmetrics|csv [NAME...]");
    if (!setlocale(LC_ALL, ""))
        errx(1, "the environment's locale is not installed");

    record_every_kind();
    record_huge_bounds();
    for (int i = 2; i < argc; i++)
        record_name(argv[i]);
    record_reals();

    statreg_snapshot *snapshot = statreg_snapshot_new();
    check(statreg_publish(statreg_global(), snapshot, 0));
    statreg_snapshot_set_info(
        snapshot, &(struct statreg_snapshot_info){
                      .time_ns = 1700000000123456789, .interval_ns = UINT64_MAX, .reset = true});
    check(statreg_snapshot_write(snapshot, format_named(argv[1]), stdout));
    statreg_snapshot_free(snapshot);
    return 0;
}
