/* The table, byte for byte. */
#include "support.h"

static void assert_table(const char *expected)
{
    char text[4096] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");

    publish(0);
    assert_ok(statreg_snapshot_write(snapshot, STATREG_TABLE, stream));
    assert_ok(fclose(stream));
    assert_string_equal(text, expected);
}

static void add(struct statreg_stat stat, const char *unit)
{
    stat.options = &(struct statreg_options){.unit = unit};
    assert_ok(statreg_update_stat(registry, &stat));
}

static void add_real(const char *name, double value, const char *unit)
{
    add((struct statreg_stat){.name = name, .kind = STATREG_REAL_GAUGE, .real = value}, unit);
}

TEST(an_empty_snapshot_is_a_heading)
{
    assert_table("key  value\n");
}

TEST(totals_stay_exact)
{
    add((struct statreg_stat){.name = "a", .value = 3565159}, "bytes");
    add((struct statreg_stat){.name = "b", .value = INT64_MIN}, NULL);
    add((struct statreg_stat){.name = "c", .value = 1234567}, "rows");
    assert_table("key                 value\n"
                 "a                 3565159  (3.4 MiB)\n"
                 "b    -9223372036854775808\n"
                 "c                 1234567  rows\n");
}

TEST(figures_are_rounded_and_scaled)
{
    add_real("a", 1200000, "ns");
    add_real("b", 999.7, "us");
    add_real("c", -0.01234, "seconds");
    add_real("d", 86400000, "ms");
    add_real("e", 1023, "bytes");
    add_real("f", 0x1p63, "bytes");
    add_real("g", 0.1 + 0.2, NULL);
    add_real("h", 12345678.9, NULL);
    add_real("i", 1e-300, NULL);
    add_real("j", -INFINITY, "ns");
    assert_table("key     value\n"
                 "a      1.2 ms\n"
                 "b        1 ms\n"
                 "c    -12.3 ms\n"
                 "d     86400 s\n"
                 "e      1023 B\n"
                 "f       8 EiB\n"
                 "g         0.3\n"
                 "h    12345679\n"
                 "i      1e-300\n"
                 "j        -Inf\n");
}

/* clang-format off */
STAT_GROUP(mixed,
    STAT_AVG_EXPORTED(avg),
    STAT_STATIC(gauge, .range = true),
    STAT_HISTOGRAM_EXPORTED(hist),
    STAT_STDDEV_EXPORTED(time, .unit = "us"));
/* clang-format on */

TEST(no_samples_is_not_zero)
{
    struct mixed stats;
    assert_ok(mixed_init_in(&stats, registry, "m", NULL, 0));
    assert_table("key      value  count  mean  stddev  min  p50  p90  p99  max\n"
                 "m/avg        -      0     -\n"
                 "m/gauge      0      0                  -                   -\n"
                 "m/hist       -      0     -            -    -    -    -    -\n"
                 "m/time       -      0     -       -    -                   -\n");
    mixed_release(&stats);
}

TEST(each_kind_fills_its_columns)
{
    struct mixed stats;
    assert_ok(mixed_init_in(&stats, registry, "m", NULL, 0));
    for (int64_t i = 1; i <= 3; i++) {
        STAT_EVENT(stats, avg, i * i);
        STAT_EVENT(stats, gauge, -i);
        STAT_EVENT(stats, hist, i);
        STAT_EVENT(stats, time, i * 500);
    }
    assert_table("key      value  count     mean  stddev     min  p50  p90  p99     max\n"
                 "m/avg       14      3  4.66667\n"
                 "m/gauge     -3      3                       -3                     -1\n"
                 "m/hist       6      3        2               1    2    3    3       3\n"
                 "m/time    3 ms      3     1 ms  500 us  500 us                 1.5 ms\n");
    mixed_release(&stats);
}

TEST(details_are_indented_under_a_labelled_key)
{
    const struct statreg_options options = {
        .labels = &(struct statreg_label){"disk", "a"},
        .label_count = 1,
        .details = (const char *[]){"full", "bad\n"},
        .detail_count = 2,
    };
    statreg_detailed errors;
    assert_ok(statreg_detailed_open(&errors, registry, "io", &options));
    statreg_detailed_add(&errors, -3, 1);
    statreg_detailed_add(&errors, 10, 2);
    assert_table("key           value\n"
                 "io{disk=\"a\"}      7\n"
                 "  full            0\n"
                 "  bad\\n          -3\n");
}

TEST(columns_align_by_display_width)
{
    assert_ok(statreg_add(registry, "e\u0301", 1));
    assert_ok(statreg_add(registry, "日本語", 2));
    assert_ok(statreg_add(registry, "😀", 3));
    assert_table("key     value\n"
                 "e\u0301           1\n"
                 "日本語      2\n"
                 "😀          3\n");
}

TEST(controls_never_reach_the_terminal)
{
    add((struct statreg_stat){.name = "a\033[2J"}, "\a");
    assert_ok(statreg_add(registry, "b\177\302\233", 1));
    assert_ok(statreg_add(registry, "c\342\200\217", 2));
    assert_ok(statreg_add(registry, "d\364\217\277\277", 3));
    assert_table("key            value\n"
                 "a\\u001b[2J         0  \\u0007\n"
                 "b\\u007f\\u009b      1\n"
                 "c\\u200f            2\n"
                 "d\\udbff\\udfff      3\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(an_empty_snapshot_is_a_heading),
        WITH_FIXTURE(totals_stay_exact),
        WITH_FIXTURE(figures_are_rounded_and_scaled),
        WITH_FIXTURE(no_samples_is_not_zero),
        WITH_FIXTURE(each_kind_fills_its_columns),
        WITH_FIXTURE(details_are_indented_under_a_labelled_key),
        WITH_FIXTURE(columns_align_by_display_width),
        WITH_FIXTURE(controls_never_reach_the_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
