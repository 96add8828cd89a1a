/* Totals of logs that span restarts and upgrades. */
#include "text.h"

#define LOOK(time, interval, value) \
    HEAD "'time_ns':" #time ",'interval_ns':" #interval ",'stats':[" COUNTER("n", value) "]}\n"
#define COUNTER(key, value) "{'key':'" key "','kind':'counter','value':" #value "}"
#define INTERVAL(stat) HEAD "'reset':true,'stats':[" COUNTER("n", 1) "," stat "]}\n"
#define AVG(sum, options) INTERVAL("{'key':'x','kind':'avg','count':1,'sum':" #sum options "}")
#define HISTOGRAM(bound)                                                                         \
    INTERVAL("{'key':'x','kind':'histogram','count':1,'sum':3,'min':3,'max':3,'bounds':[" #bound \
             "],'buckets':[{'index':0,'count':1}]}")

static void assert_total(const char *text, int64_t total, const char *said)
{
    if (load_quoted(text) != 0)
        fail_msg("%s", statreg_last_error());
    assert_flat("n", total);
    if (said ? !warning || !strstr(warning, said) : warning != NULL)
        fail_msg("the warning is %s", warning);
}

TEST(cumulative_runs_add_up)
{
    assert_total(LOOK(110, 10, 2) LOOK(120, 20, 5) LOOK(140, 10, 6) LOOK(150, 20, 7), 12, NULL);
    assert_int_equal(statreg_snapshot_get_info(snapshot)->interval_ns, 40);
    assert_total(LOOK(0, 20, 5) LOOK(0, 10, 7) LOOK(0, 20, 8), 13, NULL);
    assert_total(LOOK(120, 20, 5) LOOK(30, 10, 7), 12, NULL);
    assert_total(LOOK(120, 20, 5) LOOK(160, 30, 7), 12,
                 "in:1:1: this cumulative snapshot was added");
}

TEST(one_run_is_never_counted_twice)
{
    assert_total(LOOK(110, 10, 5) LOOK(123, 20, 2) LOOK(128, 30, 3), 3, NULL);
    assert_total(LOOK(120, 20, 7) LOOK(110, 10, 5), 5, NULL);
    assert_total(LOOK(110, 0, 5) LOOK(120, 0, 7), 7, NULL);
    assert_total(LOOK(120, 20, 5) LOOK(125, 10, 7), 7, "in:1:1: this cumulative snapshot was left");
}

TEST(units_are_never_mixed)
{
    assert_total(AVG(5, ",'unit':'ms'") AVG(5000000, ",'unit':'ns'") AVG(1, ",'unit':'ns'"), 3,
                 "in:2:1: \"x\" counts only from here");
    assert_non_null(strstr(warning, "unit"));
    assert_flat("x/sum", 5000001);
    assert_string_equal(stat_of("x").options->unit, "ns");

    assert_total(AVG(1, "") AVG(2, ",'unit':'ms'") AVG(4, "") AVG(8, ",'unit':'ns'"), 4,
                 "in:4:1: ");
    assert_flat("x/sum", 8);
}

TEST(a_unit_may_be_left_unsaid)
{
    assert_total(AVG(1, "") AVG(2, ",'unit':'ms'") AVG(4, ",'help':'New'"), 3,
                 "in:2:1: \"x\" was taken to be in ms");
    assert_flat("x/sum", 7);
    assert_string_equal(stat_of("x").options->unit, "ms");
}

TEST(a_key_that_changes_costs_no_other)
{
    assert_total(AVG(1, "") INTERVAL(COUNTER("x", 2)) INTERVAL(COUNTER("x", 4)), 3,
                 "in:2:1: \"x\"");
    assert_flat("x", 6);
    assert_total(HISTOGRAM(5) HISTOGRAM(9) HISTOGRAM(9), 3, "in:2:1: \"x\"");
    assert_flat("x/count", 2);
    assert_total(INTERVAL(COUNTER("x/sum", 2)) AVG(5, ""), 2, "in:2:1: \"x\"");
    assert_flat("x/sum", 5);
    assert_total(INTERVAL("{'key':'x','kind':'gauge','value':1}") INTERVAL(
                     "{'key':'x','kind':'gauge','range':true,'value':3,'count':2,'min':2,'max':3}"),
                 2, "in:2:1: \"x\"");
    assert_flat("x/min", 2);
}

TEST(an_unknown_extreme_keeps_its_bound)
{
    assert_ok(load_quoted(SNAPSHOT_OF("{'key':'x','kind':'stddev','count':2,'sum':8,'min':null,'"
                                      "min_bound':1,'max':5,'squares':34,'offset':3}")));
    struct statreg_stat stat = stat_of("x");
    assert_true(stat.unknown.min && !stat.unknown.max);
    assert_true(stat.min == 1 && stat.max == 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(cumulative_runs_add_up),
        WITH_FIXTURE(one_run_is_never_counted_twice),
        WITH_FIXTURE(units_are_never_mixed),
        WITH_FIXTURE(a_unit_may_be_left_unsaid),
        WITH_FIXTURE(a_key_that_changes_costs_no_other),
        WITH_FIXTURE(an_unknown_extreme_keeps_its_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
