/* No format writes the bound of an unknown extreme as the extreme. */
#include "support.h"

static void build(const struct statreg_stat *stats, size_t count)
{
    statreg_builder *builder = statreg_builder_new();

    for (size_t i = 0; i < count; i++)
        assert_ok(statreg_builder_add(builder, &stats[i]));
    assert_ok(statreg_builder_finish(builder, snapshot));
    statreg_builder_free(builder);
}

static void assert_holds(enum statreg_format format, const char *part)
{
    char *text = snapshot_text(snapshot, format);
    if (!strstr(text, part))
        fail_msg("%s", text);
    free(text);
}

static struct statreg_stat timer(const char *key, int64_t min, int64_t max,
                                 struct statreg_unknown unknown)
{
    return (struct statreg_stat){.name = key,
                                 .kind = STATREG_TIMER,
                                 .count = 2,
                                 .sum.low = 100,
                                 .min = min,
                                 .max = max,
                                 .unknown = unknown};
}

TEST(only_json_has_the_bounds)
{
    const struct statreg_options range = {.range = true};
    const struct statreg_stat stats[] = {
        timer("timer/a", 17, 60, (struct statreg_unknown){.min = true}),
        {.name = "load",
         .kind = STATREG_REAL_GAUGE,
         .options = &range,
         .count = 2,
         .real = 2,
         .real_min = 1,
         .real_max = 17.5,
         .unknown.max = true},
    };

    build(stats, COUNT_OF(stats));
    assert_holds(STATREG_JSON, "\"min\":null,\"min_bound\":17,\"max\":60,\"parallel\"");
    assert_holds(STATREG_JSON, "\"min\":1,\"max\":null,\"max_bound\":17.5,");
    assert_holds(STATREG_CSV, ",2,100,50,,,60,");
    assert_holds(STATREG_TABLE, "2    -  60 ns\n");
    assert_holds(STATREG_PROMETHEUS, "\nload_max NaN\n");
    assert_holds(STATREG_STATSD, "load__min:1|g\ntimer");
    assert_holds(STATREG_TIMERS_JSON, "{\"value\":2,\"min\":1,\"max\":null,\"count\":2}");
    for (enum statreg_format format = STATREG_TABLE; format <= STATREG_FOLDED; format++) {
        char *text = snapshot_text(snapshot, format);
        assert_int_equal(strstr(text, "17") != NULL, format == STATREG_JSON);
        free(text);
    }
}

TEST(a_name_has_an_extreme_if_no_bound_lies_beyond_it)
{
    const struct statreg_stat stats[] = {
        timer("timer/a/f", 10, 60, (struct statreg_unknown){true, true}),
        timer("timer/b/f", 40, 60, (struct statreg_unknown){0}),
    };

    build(stats, COUNT_OF(stats));
    assert_holds(STATREG_TIMERS_FLAT, "4    -  60 ns\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(only_json_has_the_bounds),
        WITH_FIXTURE(a_name_has_an_extreme_if_no_bound_lies_beyond_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
