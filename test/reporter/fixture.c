/*
 * reporter-fixture [NAME]...
 *
 * Records every kind in three intervals, and reports as the environment says, in its locale. Each
 * NAME becomes a counter and the value of a label.
 */
#include <err.h>
#include <locale.h>
#include <math.h>

#include <statreg/statreg.h>

static void check(int error)
{
    if (error)
        errx(1, "%s", statreg_last_error());
}

static void set_real(const char *name, double value)
{
    statreg_real_gauge gauge;
    check(statreg_real_gauge_open(&gauge, statreg_global(), name, NULL));
    statreg_real_gauge_set(&gauge, value);
}

static void record_every_kind(statreg_registry *registry)
{
    statreg_gauge level;
    statreg_avg batch;
    statreg_stddev spread;
    statreg_histogram latency;
    statreg_detailed errors;
    struct statreg_options details = {.details = (const char *[]){"timed out"}, .detail_count = 1};
    check(statreg_gauge_open(&level, registry, "level", &(struct statreg_options){.range = true}));
    check(statreg_avg_open(&batch, registry, "batch", NULL));
    check(statreg_stddev_open(&spread, registry, "spread", NULL));
    check(statreg_histogram_open(&latency, registry, "latency", NULL));
    check(statreg_detailed_open(&errors, registry, "errors", &details));
    for (int64_t sample = 10; sample <= 30; sample += 10) {
        statreg_avg_record(&batch, sample);
        statreg_stddev_record(&spread, sample);
        statreg_histogram_record(&latency, sample);
    }
    statreg_gauge_set(&level, -5);
    statreg_detailed_add(&errors, 2, 0);
    set_real("ratio", -0.25);
    set_real("zero", -0.0);
    set_real("unknown", NAN);
}

int main(int argc, char **argv)
{
    if (!setlocale(LC_ALL, ""))
        errx(1, "the environment's locale is not installed");
    statreg_registry *registry = statreg_global();
    statreg_reporter *reporter;
    check(statreg_reporter_start_from_env(&reporter, registry));
    for (int interval = 0; interval < 3; interval++) {
        check(interval ? statreg_reporter_flush(reporter) : 0);
        record_every_kind(registry);
        for (int i = 1; i < argc; i++) {
            statreg_counter labelled;
            struct statreg_options options = {.labels = &(struct statreg_label){"v", argv[i]},
                                              .label_count = 1};
            check(statreg_counter_open(&labelled, registry, "by", &options));
            statreg_counter_add(&labelled, i);
            check(statreg_add(registry, argv[i], i));
        }
    }
    check(statreg_reporter_stop(reporter));
    return 0;
}
