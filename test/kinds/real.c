/* Counters, avgs, stddevs and histograms of doubles. */
#include <fenv.h>
#include <float.h>

#include "support.h"

STAT_GROUP(model_stats, STAT_REAL_EXPORTED(joules), STAT_REAL_AVG_EXPORTED(reward),
           STAT_REAL_STDDEV_EXPORTED(loss, .decimals = 9), STAT_REAL_HISTOGRAM_EXPORTED(score),
           STAT_REAL_HISTOGRAM_EXPORTED(wait, .unit = "seconds", .bound_count = 2,
                                        .real_bounds = ((const double[]){0.005, 0.25})),
           STAT_FAMILY(STAT_REAL_AVG_EXPORTED(served, .unit = "ms"), "path"),
           STAT_REAL_EXPORTED(busy, .unit = "ms", .decimals = 1),
           STAT_REAL_AVG_EXPORTED(fine, .unit = "ns", .decimals = 12));

static struct model_stats stats;

static int open_model(void **state)
{
    return fixture_setup(state) || model_stats_init_in(&stats, registry, "m", NULL, 0);
}

static int release_model(void **state)
{
    model_stats_release(&stats);
    return fixture_teardown(state);
}

static void assert_writes(enum statreg_format format, const char *part)
{
    char *text = snapshot_text(snapshot, format);
    if (!strstr(text, part))
        fail_msg("no %s in %s", part, text);
    free(text);
}

static void add_tenths(void *context __attribute__((unused)), size_t thread __attribute__((unused)))
{
    for (int i = 0; i < 5000000; i++)
        STAT_EVENT(stats, joules, 0.1);
}

TEST(ten_million_tenths_make_a_million)
{
    run_threads(2, add_tenths, NULL, NULL);
    assert_close(statreg_real_counter_value(&stats.joules), 1000000, 0);
    publish(0);
    assert_flat("m/joules", 1000000);
    assert_writes(STATREG_JSON, "\"kind\":\"real_counter\",\"value\":1000000,");
    assert_writes(STATREG_PROMETHEUS, "model_stats_joules_total{group=\"m\"} 1000000\n");
}

/* The C library prints every digit of a double, so this rounds by reading them. */
static bool nearest_steps(double sample, unsigned decimals, int64_t *steps)
{
    char text[1500];
    __int128_t size = 0;
    if (!(fabs(sample) < 1e19))
        return false;
    snprintf(text, sizeof text, "%.1100f", fabs(sample));
    const char *end = strchr(text, '.') + 1 + decimals;
    for (const char *at = text; at < end; at++)
        size = *at == '.' ? size : size * 10 + (*at - '0');
    size += *end >= '5';
    *steps = (int64_t)(sample < 0 ? -size : size);
    return size <= INT64_MAX;
}

static void check_rounding(const statreg_real_counter *counter, const statreg_real_avg *avg,
                           unsigned decimals, double sample)
{
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    static size_t turn;
    int64_t steps = 0;
    bool fits = nearest_steps(sample, decimals, &steps);

    fesetround(modes[turn++ % COUNT_OF(modes)]);
    feclearexcept(FE_ALL_EXCEPT);
    errno = EDOM;
    statreg_real_counter_add(counter, sample);
    statreg_real_avg_record(avg, sample);
    assert_int_equal(errno, EDOM);
    assert_int_equal(fetestexcept(FE_ALL_EXCEPT), 0);
    fesetround(FE_TONEAREST);

    publish(STATREG_RESET);
    assert_int_equal(stat_of("a").count, fits);
    assert_int_equal(stat_of("a").sum.low, fits ? steps : 0);
    assert_int_equal(stat_of("c").value, fits ? steps : 0);
    if (!fits)
        assert_flat("statreg/dropped/out_of_range", 2);
}

TEST(a_sample_goes_to_the_nearest_step_or_is_a_counted_drop)
{
    const double edges[] = {0, DBL_TRUE_MIN, DBL_MAX, INFINITY, NAN, 0.25, 0.125, 0x1p63, 0.1};
    uint64_t seed = 1;
    for (unsigned decimals = 1; decimals <= STATREG_MAX_DECIMALS; decimals++) {
        const struct statreg_options options = {.decimals = decimals};
        statreg_real_counter counter;
        statreg_real_avg avg;
        assert_ok(statreg_real_counter_open(&counter, registry, "c", &options));
        assert_ok(statreg_real_avg_open(&avg, registry, "a", &options));
        double step = pow(10, -(double)decimals), limit = 0x1p63 * step;
        const double near[] = {step / 2, step * 1.5, limit};
        for (int sign = -1; sign <= 1; sign += 2) {
            for (size_t i = 0; i < COUNT_OF(edges); i++)
                check_rounding(&counter, &avg, decimals, copysign(edges[i], sign));
            for (size_t i = 0; i < COUNT_OF(near); i++) {
                check_rounding(&counter, &avg, decimals, sign * nextafter(near[i], 0));
                check_rounding(&counter, &avg, decimals, sign * near[i]);
                check_rounding(&counter, &avg, decimals, sign * nextafter(near[i], INFINITY));
            }
            for (int exponent = -130; exponent < 4; exponent++)
                check_rounding(&counter, &avg, decimals,
                               sign * ldexp((double)next_random(&seed), exponent));
        }
        statreg_release(&counter.handle);
        statreg_release(&avg.handle);
        publish(STATREG_RESET);
        publish(STATREG_RESET);
    }
}

static void record_some(void)
{
    STAT_EVENT(stats, joules, 2.5);
    STAT_EVENT(stats, joules);
    STAT_EVENT(stats, reward, -1.25F);
    STAT_EVENT(stats, reward, 0.000001);
    STAT_EVENT(stats, loss, 0.5);
    STAT_EVENT(stats, loss, 2.5);
    STAT_EVENT(stats, loss, 4.5);
    STAT_EVENT(stats, wait, 0.005);
    STAT_EVENT(stats, wait, 0.005001);
    STAT_EVENT(stats, busy, 1.5);
    for (int i = 1; i <= 1000; i++)
        STAT_EVENT(stats, score, i / 1000.0);
    publish(0);
}

TEST(figures_are_in_the_unit_and_members_in_steps)
{
    record_some();
    struct statreg_stat loss = stat_of("m/loss"), score = stat_of("m/score");
    assert_int_equal(loss.kind, STATREG_REAL_STDDEV);
    assert_int_equal(statreg_stat_decimals(&loss), 9);
    assert_int_equal(loss.min, 500000000);
    assert_close(statreg_stat_sum(&loss), 7.5, 0);
    assert_close(statreg_stat_mean(&loss), 2.5, 0);
    assert_close(statreg_stat_variance(&loss), 4, 1e-15);
    assert_close((double)statreg_stat_figure(&loss, STATREG_FIGURE_MAX), 4.5, 0);
    assert_close(statreg_stat_quantile(&score, 0.99), 0.99, 0.01);
    assert_close(stat_of("m/wait").options->real_bounds[1], 0.25, 0);

    assert_flat("m/joules", 4);
    assert_flat("m/reward/sum", -1);
    assert_flat("m/loss/count", 3);
    assert_flat("m/loss/sumoffset", 6);
    assert_flat("m/loss/sumsqoffset", 20);
}

TEST(every_format_has_exact_decimals)
{
    STAT_EVENT(stats, joules, 9e12);
    STAT_EVENT(stats, joules, 0.000001);
    record_some();
    assert_writes(STATREG_JSON, "\"value_exact\":\"9000000000003.500001\"");
    assert_writes(STATREG_JSON, "\"sum\":-1.249999,");
    assert_writes(STATREG_JSON, "\"squares_exact\":\"26.75\"");
    assert_writes(STATREG_JSON, "\"decimals\":6,\"bounds\":[0.005,0.25]");
    assert_writes(STATREG_CSV, ",9000000000003.500001,");
    assert_writes(STATREG_TABLE, " 9000000000003.500001");
    assert_writes(STATREG_TABLE, " 1.5  (1.5 ms)");
    assert_writes(STATREG_STATSD, "m.joules:9000000000003.500001|c\n");
    assert_writes(STATREG_DOGSTATSD, "m.loss__stddev:2|g\n");
    assert_writes(STATREG_PROMETHEUS, "_joules_total{group=\"m\"} 9000000000003.500001\n");
    assert_writes(STATREG_PROMETHEUS, "_busy_seconds_total{group=\"m\"} 0.0015\n");
    assert_writes(STATREG_PROMETHEUS, "_loss_stddev{group=\"m\"} 2\n");
    assert_writes(STATREG_PROMETHEUS, "_loss_min{group=\"m\"} 0.5\n");
    assert_writes(STATREG_OPENMETRICS, "_wait_seconds_bucket{group=\"m\",le=\"0.005\"} 1\n");
    assert_writes(STATREG_OPENMETRICS, "_wait_seconds_sum{group=\"m\"} 0.010001\n");
    assert_writes(STATREG_OPENMETRICS, "_score_bucket{group=\"m\",le=\"0.524288\"} 524\n");
}

TEST(a_histogram_drops_what_is_negative_after_rounding)
{
    STAT_EVENT(stats, score, -0.0);
    STAT_EVENT(stats, score, -1e-7);
    STAT_EVENT(stats, score, -1e-6);
    publish(0);
    assert_flat("m/score/count", 2);
    assert_flat("statreg/dropped/negative", 1);
}

TEST(bounds_and_exemplars_are_in_the_unit)
{
    const struct statreg_options round = {STATREG_ROUND_BOUNDS}, fine = {.decimals = 12};
    statreg_real_histogram first, second;
    assert_ok(statreg_real_histogram_open(&first, registry, "round", &round));
    assert_ok(statreg_real_histogram_open(&second, registry, "fine", &fine));
    assert_ok(statreg_real_histogram_record_exemplar(&first, 0.2, "abc", NULL));
    assert_ok(statreg_real_histogram_record_exemplar(&first, NAN, "def", NULL));
    statreg_real_histogram_record(&second, 1000);
    publish(0);
    assert_writes(STATREG_OPENMETRICS, "round_bucket{le=\"0.25\"} 1");
    assert_writes(STATREG_OPENMETRICS, "fine_bucket{le=\"1125.899906842624\"} 1\n");
    assert_int_equal(stat_of("round").exemplar_count, 1);
    assert_int_equal(stat_of("round").exemplars[0].value, 200000);
    statreg_release(&first.handle);
    statreg_release(&second.handle);
}

TEST(a_duration_keeps_fractions_of_its_unit)
{
    use_fake_clock();
    for (int i = 0; i < 10; i++) {
        STAT_DURATION(stats, wait);
        STAT_DURATION(stats, busy);
        STAT_DURATION(stats, STAT_IN(served, "/"));
        STAT_DURATION(stats, fine);
        fake_now_ns += 30000;
    }
    {
        STAT_DURATION(stats, fine);
        fake_now_ns += 10000000;
    }
    STAT_EVENT(stats, STAT_IN(served, "/"), 1.5);
    publish(0);
    assert_writes(STATREG_PROMETHEUS, "_served_seconds_sum{group=\"m\",path=\"/\"} 0.0018\n");
    assert_writes(STATREG_PROMETHEUS, "_wait_seconds_sum{group=\"m\"} 0.0003\n");
    assert_writes(STATREG_PROMETHEUS, "_busy_seconds_total{group=\"m\"} 0.0003\n");
    assert_flat("m/fine/sum", 300000);
    assert_flat("m/fine/count", 10);
    assert_flat("statreg/dropped/out_of_range", 1);
}

TEST(a_family_has_real_members)
{
    const struct statreg_options options = {
        .decimals = 2, .real_bounds = (const double[]){0.5}, .bound_count = 1};
    const char *const names[] = {"shop"}, *const values[] = {"a"};
    statreg_family *prices =
        statreg_family_new(registry, STATREG_REAL_HISTOGRAM, "price", names, 1, &options);
    statreg_family *sales =
        statreg_family_new(registry, STATREG_REAL_COUNTER, "sales", names, 1, NULL);
    statreg_real_histogram_record(statreg_real_histogram_in(prices, values), 19.99);
    statreg_real_counter_add(statreg_real_counter_in(sales, values), 19.99);
    statreg_counter_add(statreg_counter_in(sales, values), 1);
    statreg_real_avg_record(statreg_real_avg_in(sales, values), NAN);
    publish(0);
    assert_int_equal(stat_of("price{shop=\"a\"}").sum.low, 1999);
    assert_int_equal(stat_of("price{shop=\"a\"}").options->bounds[0], 50);
    assert_int_equal(stat_of("sales{shop=\"a\"}").value, 19990000);
    statreg_family_free(prices);
    statreg_family_free(sales);
}

static void assert_refused(enum statreg_kind kind, struct statreg_options options, const char *why)
{
    assert_null(statreg_family_new(registry, kind, "f", NULL, 0, &options));
    assert_non_null(strstr(statreg_last_error(), why));
}

TEST(options_that_would_mislead_are_refused)
{
    const struct statreg_options whole = {.bounds = (const int64_t[]){1}, .bound_count = 1};
    const struct statreg_options close = {.real_bounds = (const double[]){1, 1.0000001},
                                          .bound_count = 2};
    statreg_real_histogram histogram;
    assert_int_equal(statreg_real_histogram_open(&histogram, registry, "h", &whole), -EINVAL);
    assert_refused(STATREG_REAL_HISTOGRAM, whole, "takes real_bounds");
    assert_refused(STATREG_REAL_HISTOGRAM, close, "do not ascend");
    assert_refused(STATREG_HISTOGRAM, close, "only a real histogram");
    assert_refused(STATREG_REAL_HISTOGRAM,
                   (struct statreg_options){.bucket_width = 1, .bucket_count = 2},
                   "takes real_bounds");
    assert_refused(STATREG_AVG, (struct statreg_options){.decimals = 2}, "has decimals");
    assert_refused(STATREG_REAL_AVG, (struct statreg_options){.decimals = 19}, "18 decimals");
}

TEST(a_key_keeps_its_kind_and_decimals)
{
    const struct statreg_options six = {.decimals = 6};
    statreg_real_stddev again;
    assert_int_equal(statreg_real_stddev_open(&again, registry, "m/loss", &six), -EPROTOTYPE);
    assert_string_equal(statreg_last_error(), "the key exists with 9 decimals, not 6");
    assert_ok(statreg_real_stddev_open(&again, registry, "m/loss", NULL));
    statreg_real_stddev_record(&again, 1e-9);
    statreg_real_stddev_record(&again, 1e-9);
    statreg_release(&again.handle);

    /* This pins the key, after which a call by name looks for it another way. */
    struct statreg_stat more = {.name = "m/joules", .kind = STATREG_REAL_COUNTER, .value = 500000};
    assert_ok(statreg_update_stat(registry, &more));
    more.name = "pinned";
    assert_ok(statreg_update_stat(registry, &more));
    assert_int_equal(statreg_add(registry, "m/joules", 1), -EPROTOTYPE);
    assert_int_equal(statreg_add(registry, "pinned", 1), -EPROTOTYPE);
    publish(0);
    assert_int_equal(stat_of("m/loss").sum.low, 2);
    assert_int_equal(stat_of("m/joules").value, 500000);
}

TEST(merges_are_exact_and_need_the_same_decimals)
{
    statreg_snapshot *total = statreg_snapshot_new();
    record_some();
    assert_ok(statreg_snapshot_merge(total, snapshot));
    assert_ok(statreg_snapshot_merge(total, snapshot));
    assert_ok(statreg_update(registry, total));
    publish(0);
    assert_writes(STATREG_STATSD, "m.reward__sum:-3.749997|c\n");
    assert_ok(statreg_snapshot_subtract(snapshot, total));
    assert_writes(STATREG_STATSD, "m.joules:3.5|c\n");
    statreg_snapshot_free(total);

    statreg_builder *builder = statreg_builder_new();
    struct statreg_stat stat = {.name = "c", .kind = STATREG_REAL_COUNTER};
    assert_ok(statreg_builder_merge(builder, &stat));
    stat.options = &(struct statreg_options){.decimals = 2};
    assert_int_equal(statreg_builder_merge(builder, &stat), -EPROTOTYPE);
    assert_string_equal(statreg_last_error(), "'c' has 6 decimals and 2 decimals");
    statreg_builder_free(builder);
}

#define WITH_MODEL(name) cmocka_unit_test_setup_teardown(name, open_model, release_model)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MODEL(ten_million_tenths_make_a_million),
        WITH_FIXTURE(a_sample_goes_to_the_nearest_step_or_is_a_counted_drop),
        WITH_MODEL(figures_are_in_the_unit_and_members_in_steps),
        WITH_MODEL(every_format_has_exact_decimals),
        WITH_MODEL(a_histogram_drops_what_is_negative_after_rounding),
        WITH_FIXTURE(bounds_and_exemplars_are_in_the_unit),
        WITH_MODEL(a_duration_keeps_fractions_of_its_unit),
        WITH_FIXTURE(a_family_has_real_members),
        WITH_FIXTURE(options_that_would_mislead_are_refused),
        WITH_MODEL(a_key_keeps_its_kind_and_decimals),
        WITH_MODEL(merges_are_exact_and_need_the_same_decimals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
