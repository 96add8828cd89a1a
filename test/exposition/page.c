/* Exact Prometheus text, and the page that snapshots of the same keys share. */
#include "support.h"

enum {
    THREADS = 4
};

static void assert_page(const statreg_snapshot *source, enum statreg_format format,
                        const char *expected)
{
    char *text = snapshot_text(source, format);
    assert_non_null(text);
    assert_string_equal(text, expected);
    free(text);
}

TEST(no_keys_make_an_empty_page)
{
    for (int round = 0; round < 2; round++) {
        assert_page(snapshot, STATREG_PROMETHEUS, "");
        assert_page(snapshot, STATREG_OPENMETRICS, "# EOF\n");
        publish(0);
    }
}

TEST(figures_types_and_keys_follow_the_snapshot)
{
    assert_ok(statreg_add(registry, "b", -1));
    publish(0);
    assert_page(snapshot, STATREG_OPENMETRICS,
                "# HELP b_total b\n# TYPE b_total unknown\nb_total -1\n# EOF\n");
    assert_ok(statreg_add(registry, "b", 3));
    publish(0);
    assert_page(snapshot, STATREG_OPENMETRICS, "# HELP b b\n# TYPE b counter\nb_total 2\n# EOF\n");
    assert_ok(statreg_add(registry, "a", 1));
    publish(0);
    statreg_registry_free(registry);
    registry = NULL;
    assert_page(snapshot, STATREG_PROMETHEUS,
                "# HELP a_total a\n# TYPE a_total counter\na_total 1\n"
                "# HELP b_total b\n# TYPE b_total counter\nb_total 2\n");
}

#define ERRORS "# HELP errors_total errors\n# TYPE errors_total counter\n"

TEST(details_named_later_appear_in_later_snapshots_only)
{
    statreg_snapshot *later = statreg_snapshot_new();
    statreg_detailed errors;

    assert_ok(statreg_detailed_open(&errors, registry, "errors", NULL));
    statreg_detailed_add(&errors, 5, 0);
    publish(0);
    assert_page(snapshot, STATREG_PROMETHEUS, ERRORS "errors_total 5\n");

    assert_ok(statreg_set_details(&errors, (const char *[]){"denied"}, 1));
    statreg_detailed_add(&errors, 2, 0);
    assert_ok(statreg_publish(registry, later, 0));
    assert_page(later, STATREG_PROMETHEUS,
                ERRORS "errors_total 5\nerrors_total{detail=\"denied\"} 2\n");
    assert_page(snapshot, STATREG_PROMETHEUS, ERRORS "errors_total 5\n");
    statreg_snapshot_free(later);
    statreg_release(&errors.handle);
}

TEST(bounds_are_canonical_and_distinct_as_doubles)
{
    const int64_t huge = INT64_C(1) << 60;
    const int64_t bounds[] = {0, 99, 100, 1000000, 1500000, 1000000000000, huge, huge + 1};
    const struct statreg_options options = {
        .help = "Wait", .unit = "us", .bounds = bounds, .bound_count = COUNT_OF(bounds)};
    statreg_histogram wait;

    assert_ok(statreg_histogram_open(&wait, registry, "wait_us", &options));
    statreg_histogram_record(&wait, 100);
    statreg_histogram_record(&wait, huge);
    publish(0);
    char *text = snapshot_text(snapshot, STATREG_OPENMETRICS);
    assert_non_null(text);
    assert_non_null(strstr(text, "# HELP wait_seconds Wait\n"
                                 "# TYPE wait_seconds histogram\n"
                                 "# UNIT wait_seconds seconds\n"
                                 "wait_seconds_bucket{le=\"0.0\"} 0\n"
                                 "wait_seconds_bucket{le=\"9.9e-05\"} 0\n"
                                 "wait_seconds_bucket{le=\"0.0001\"} 1\n"
                                 "wait_seconds_bucket{le=\"1.0\"} 1\n"
                                 "wait_seconds_bucket{le=\"1.5\"} 1\n"
                                 "wait_seconds_bucket{le=\"1e+06\"} 1\n"
                                 "wait_seconds_bucket{le=\"1.152921504606846977e+12\"} 2\n"
                                 "wait_seconds_bucket{le=\"+Inf\"} 2\n"
                                 "wait_seconds_sum 1152921504606.847076\n"
                                 "wait_seconds_count 2\n"));
    free(text);
    statreg_release(&wait.handle);
}

static void write_page(void *pages, size_t thread)
{
    ((char **)pages)[thread] = snapshot_text(snapshot, STATREG_PROMETHEUS);
}

TEST(threads_may_be_the_first_to_write_together)
{
    for (int round = 0; round < 10; round++) {
        char *pages[THREADS], key[32];
        for (int i = 0; i < 300; i++) {
            (void)snprintf(key, sizeof key, "key_%d_%d", round, i);
            assert_ok(statreg_add(registry, key, i));
        }
        publish(0);
        run_threads(THREADS, write_page, NULL, pages);
        for (size_t i = 0; i < THREADS; i++) {
            assert_non_null(pages[i]);
            assert_non_null(strstr(pages[i], key));
            assert_page(snapshot, STATREG_PROMETHEUS, pages[i]);
            free(pages[i]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(no_keys_make_an_empty_page),
        WITH_FIXTURE(figures_types_and_keys_follow_the_snapshot),
        WITH_FIXTURE(details_named_later_appear_in_later_snapshots_only),
        WITH_FIXTURE(bounds_are_canonical_and_distinct_as_doubles),
        WITH_FIXTURE(threads_may_be_the_first_to_write_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
