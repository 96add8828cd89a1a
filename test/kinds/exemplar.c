/* Which exemplars a snapshot has. */
#include <inttypes.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support.h"

static statreg_histogram histogram;

static void open_with(const struct statreg_options *options)
{
    assert_ok(statreg_histogram_open(&histogram, registry, "h", options));
}

static void record(int64_t sample, const char *trace_id)
{
    assert_ok(statreg_histogram_record_exemplar(&histogram, sample, trace_id, NULL));
}

static void assert_exemplars(const statreg_snapshot *source, const char *expected)
{
    struct statreg_stat stat;
    char text[512] = "", *end = text;
    assert_ok(statreg_snapshot_find(source, "h", &stat));
    for (size_t i = 0; i < stat.exemplar_count; i++)
        end += sprintf(end, "%s%s=%" PRId64, i ? " " : "", stat.exemplars[i].trace_id,
                       stat.exemplars[i].value);
    assert_string_equal(text, expected);
}

TEST(common_samples_leave_the_slow_one)
{
    open_with(NULL);
    record(INT64_MAX, "top");
    record(5000, "slow");
    for (int i = 0; i < 1000; i++)
        record(65 + i % 64, "common");
    record(128, "last");
    record(129, "next");
    record(0, "zero");
    record(1, "one");
    record(127, NULL);
    record(127, "");
    record(-1, "negative");
    publish(0);
    assert_exemplars(snapshot, "zero=0 one=1 last=128 next=129 slow=5000 top=9223372036854775807");
    assert_flat("h/count", 1008);
    assert_flat("statreg/dropped/negative", 1);

    struct statreg_stat stat = stat_of("h");
    assert_string_equal(statreg_stat_exemplar(&stat, 1, 5000)->trace_id, "next");
    assert_null(statreg_stat_exemplar(&stat, 129, 4999));
    assert_in_range(system_ns(CLOCK_REALTIME) - (uint64_t)stat.exemplars->time_ns, 0, 600e9);
}

TEST(own_buckets_are_the_ranges)
{
    open_with(&(struct statreg_options){.bounds = (int64_t[]){100, 101, 9999}, .bound_count = 3});
    record(1, "a");
    record(100, "b");
    record(101, "c");
    record(10000, "d");
    publish(0);
    assert_exemplars(snapshot, "b=100 c=101 d=10000");
}

TEST(round_bounds_are_the_ranges)
{
    open_with(&(struct statreg_options){STATREG_ROUND_BOUNDS});
    record(251, "late");
    record(101, "a");
    record(250, "b");
    record(100, "c");
    record(INT64_MAX, "d");
    publish(0);
    assert_exemplars(snapshot, "c=100 b=250 late=251 d=9223372036854775807");
}

TEST(the_most_buckets_have_the_most_exemplars)
{
    open_with(&(struct statreg_options){.bucket_width = 1, .bucket_count = STATREG_MAX_BUCKETS});
    for (int i = 0; i < STATREG_MAX_BUCKETS; i++)
        record(i, "a");
    publish(0);
    assert_int_equal(stat_of("h").exemplar_count, STATREG_MAX_EXEMPLARS);
}

TEST(a_bad_id_loses_no_sample)
{
    char id[STATREG_MAX_TRACE_ID + 2] = "";
    memset(id, 'a', sizeof id - 1);
    open_with(NULL);
    assert_int_equal(statreg_histogram_record_exemplar(&histogram, 1, id, NULL), -EINVAL);
    assert_int_equal(statreg_histogram_record_exemplar(&histogram, 1, "a", id + 32), -EINVAL);
    assert_int_equal(statreg_histogram_record_exemplar(&histogram, 1, "a\n", NULL), -EINVAL);
    assert_int_equal(statreg_histogram_record_exemplar(&histogram, 1, "é", NULL), -EINVAL);
    assert_ok(statreg_histogram_record_exemplar(&histogram, 2, id + 1, id + 33));
    assert_ok(statreg_histogram_record_exemplar(&(statreg_histogram){0}, 2, "closed", NULL));
    publish(0);
    assert_flat("h/count", 5);
    assert_int_equal(stat_of("h").exemplar_count, 1);
    assert_string_equal(stat_of("h").exemplars->trace_id, id + 1);
    assert_string_equal(stat_of("h").exemplars->span_id, id + 33);
}

TEST(each_reader_has_those_of_its_interval)
{
    statreg_reader *other = statreg_reader_new(registry, NULL);
    use_fake_clock();
    open_with(NULL);
    record(10, "old");
    fake_now_ns++;
    publish(STATREG_RESET);
    assert_exemplars(snapshot, "old=10");
    record(10, NULL);
    record(99, "new");
    publish(0);
    assert_exemplars(snapshot, "new=99");
    assert_ok(statreg_reader_publish(other, snapshot, 0));
    assert_exemplars(snapshot, "old=10 new=99");
    assert_ok(statreg_restart(registry));
    assert_ok(statreg_reader_publish(other, snapshot, 0));
    assert_exemplars(snapshot, "");
    statreg_reader_free(other);
}

TEST(they_survive_the_operations_on_snapshots)
{
    statreg_snapshot *earlier = statreg_snapshot_new(), *copy = statreg_snapshot_new();
    statreg_avg first;
    assert_ok(statreg_avg_open(&first, registry, "a", NULL));
    open_with(NULL);
    record(10, "stays");
    record(99, "goes");
    assert_ok(statreg_publish(registry, earlier, 0));
    record(10, NULL);
    record(100, "comes");
    publish(0);

    assert_ok(statreg_snapshot_copy(copy, snapshot));
    assert_ok(statreg_snapshot_filter(copy, (const char *[]){"h"}, 1));
    assert_exemplars(copy, "stays=10 comes=100");
    assert_ok(statreg_snapshot_subtract(snapshot, earlier));
    assert_exemplars(snapshot, "comes=100");
    assert_ok(statreg_snapshot_copy(copy, snapshot));
    assert_ok(statreg_snapshot_merge(copy, earlier));
    assert_exemplars(copy, "stays=10 comes=100");

    statreg_registry *total = statreg_registry_new();
    assert_ok(statreg_update(total, snapshot));
    assert_ok(statreg_update(total, earlier));
    assert_ok(statreg_publish(total, copy, 0));
    assert_exemplars(copy, "stays=10 comes=100");
    statreg_registry_free(total);

    assert_ok(statreg_snapshot_merge(earlier, snapshot));
    assert_exemplars(earlier, "stays=10 comes=100");
    assert_ok(statreg_read(&histogram.handle, earlier, NULL));
    assert_exemplars(earlier, "");
    statreg_snapshot_free(earlier);
    statreg_snapshot_free(copy);
}

TEST(a_window_has_those_of_its_intervals)
{
    statreg_window *window = statreg_window_new(registry, NULL);
    open_with(NULL);
    record(10, "stays");
    record(99, "goes");
    assert_ok(statreg_window_tick(window));
    record(100, "comes");
    assert_ok(statreg_window_tick(window));
    assert_ok(statreg_window_read(window, 0, snapshot));
    assert_exemplars(snapshot, "stays=10 comes=100");
    statreg_window_free(window);
}

TEST(openmetrics_alone_has_them_on_their_buckets)
{
    const struct statreg_options options = {
        .unit = "ms", .bounds = (int64_t[]){5, 250}, .bound_count = 2};
    const struct statreg_exemplar exemplars[] = {{900, 0, "late", ""},
                                                 {5, 1500000000, "a\"\\", "b"}};
    const struct statreg_stat stat = {.name = "h",
                                      .kind = STATREG_HISTOGRAM,
                                      .options = &options,
                                      .count = 2,
                                      .sum = {905, 0},
                                      .min = 5,
                                      .max = 900,
                                      .bins = (uint64_t[]){1, 0, 1},
                                      .bin_count = 3,
                                      .exemplars = exemplars,
                                      .exemplar_count = 2};
    assert_ok(statreg_update_stat(registry, &stat));
    publish(0);
    char *text = snapshot_text(snapshot, STATREG_OPENMETRICS);
    assert_non_null(strstr(text,
                           "{le=\"0.005\"} 1 # {trace_id=\"a\\\"\\\\\",span_id=\"b\"} 0.005 1.5\n"
                           "h_seconds_bucket{le=\"0.25\"} 1\n"
                           "h_seconds_bucket{le=\"+Inf\"} 2 # {trace_id=\"late\"} 0.9\n"));
    free(text);
    text = snapshot_text(snapshot, STATREG_PROMETHEUS);
    assert_null(strstr(text, "trace_id"));
    free(text);
}

TEST(a_real_sample_is_kept_in_steps_and_shown_in_the_unit)
{
    const struct statreg_options options = {.unit = "ms", .decimals = 2};
    statreg_real_histogram real;
    assert_ok(statreg_real_histogram_open(&real, registry, "h", &options));
    assert_ok(statreg_real_histogram_record_exemplar(&real, 1.25, "real", NULL));
    assert_ok(statreg_real_histogram_record_exemplar(&real, NAN, "dropped", NULL));
    publish(0);
    assert_exemplars(snapshot, "real=125");
    char *text = snapshot_text(snapshot, STATREG_OPENMETRICS);
    assert_non_null(strstr(text, "{le=\"0.00128\"} 1 # {trace_id=\"real\"} 0.00125 "));
    free(text);
}

/* Every byte of both ids follows from the value, and all the values are in one range. */
static void record_many(void *context, size_t thread)
{
    char id[STATREG_MAX_TRACE_ID + 1] = "";
    (void)context;
    for (size_t i = 0; i < 100000; i++) {
        int letter = 'A' + (int)((i + thread) % 26);
        memset(id, letter, sizeof id - 1);
        statreg_histogram_record_exemplar(&histogram, letter, id, id + 32);
    }
}

static void assert_whole(void *context)
{
    (void)context;
    publish(0);
    struct statreg_stat stat = stat_of("h");
    for (size_t i = 0; i < stat.exemplar_count; i++) {
        const char letter[] = {(char)stat.exemplars[i].value, 0};
        assert_int_equal(strspn(stat.exemplars[i].trace_id, letter), STATREG_MAX_TRACE_ID);
        assert_int_equal(strspn(stat.exemplars[i].span_id, letter), STATREG_MAX_SPAN_ID);
    }
}

TEST(no_exemplar_is_made_of_two)
{
    open_with(NULL);
    run_threads(3, record_many, assert_whole, NULL);
    assert_whole(NULL);
    assert_flat("h/count", 300000);
    assert_int_equal(stat_of("h").exemplar_count, 1);
}

TEST(a_forked_child_keeps_them_and_records_its_own)
{
    int status;
    open_with(NULL);
    record(1, "parent");
    pid_t child = fork();
    if (child == 0) {
        struct statreg_stat stat;
        _exit(statreg_histogram_record_exemplar(&histogram, 2, "child", NULL) ||
              statreg_publish(registry, snapshot, 0) ||
              statreg_snapshot_find(snapshot, "h", &stat) || stat.exemplar_count != 2);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    publish(0);
    assert_exemplars(snapshot, "parent=1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(common_samples_leave_the_slow_one),
        WITH_FIXTURE(own_buckets_are_the_ranges),
        WITH_FIXTURE(round_bounds_are_the_ranges),
        WITH_FIXTURE(the_most_buckets_have_the_most_exemplars),
        WITH_FIXTURE(a_bad_id_loses_no_sample),
        WITH_FIXTURE(each_reader_has_those_of_its_interval),
        WITH_FIXTURE(they_survive_the_operations_on_snapshots),
        WITH_FIXTURE(a_window_has_those_of_its_intervals),
        WITH_FIXTURE(openmetrics_alone_has_them_on_their_buckets),
        WITH_FIXTURE(a_real_sample_is_kept_in_steps_and_shown_in_the_unit),
        WITH_FIXTURE(no_exemplar_is_made_of_two),
        WITH_FIXTURE(a_forked_child_keeps_them_and_records_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
