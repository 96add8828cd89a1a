/* The samples are made up, in the layouts of ML-Agents' timers.py and Timer.cs. */
#include <math.h>

#include "text.h"

#define NODE "'total':1,'count':1,'self':1"

static void assert_timer(const char *key, uint64_t count, int64_t total, bool parallel)
{
    struct statreg_stat stat = stat_of(key);
    assert_int_equal(stat.kind, STATREG_TIMER);
    assert_int_equal(stat.count, count);
    assert_int_equal(stat.sum.low, total);
    assert_int_equal(stat.parallel, parallel);
}

static void assert_gauge(const char *key, double value, double min, double max, uint64_t count)
{
    struct statreg_stat stat = stat_of(key);
    assert_int_equal(stat.kind, STATREG_REAL_GAUGE);
    assert_true(stat.real == value && stat.real_min == min && stat.real_max == max);
    assert_int_equal(stat.count, count);
}

TEST(from_python)
{
    load_sample("timers_python.json");
    assert_int_equal(statreg_snapshot_count(snapshot), 10);
    assert_timer("timer", 1, 12500000000, false);
    assert_timer("timer/advance", 300, 10000000000, false);
    assert_timer("timer/advance/workers", 0, 0, false);
    assert_timer("timer/advance/workers/worker_root", 1200, 36250000000, true);
    assert_timer("timer/advance/io%2F50%25", 1, 1, false);
    assert_gauge("Walker.Reward.mean", 1.5, -INFINITY, 2.25, 40);
    assert_flat("metadata/command_line_arguments{value=\"learn walker.yaml --run-id=\\\"a b\\\"\"}",
                1);
    assert_int_equal(statreg_snapshot_get_info(snapshot)->time_ns, 1700000013000000000);
    assert_int_equal(statreg_snapshot_get_info(snapshot)->interval_ns, 12500000000);
}

TEST(from_csharp)
{
    load_sample("timers_csharp.json");
    assert_timer("timer/Agent%2FAct", 1500, 300000000, false);
    assert_timer("timer/Setup", 1, 100, false);
    assert_gauge("Walker.CumulativeReward", 2, -1, 3, 12);
    assert_flat("metadata/scene_name", 1);
    assert_int_equal(statreg_snapshot_get_info(snapshot)->time_ns, 1700000020000001300);

    statreg_tree *tree = statreg_tree_new(snapshot, STATREG_BY_PATH);
    assert_true(statreg_tree_at(tree, 0)->self == 19700001200);
    assert_string_equal(statreg_tree_at(tree, 1)->name, "Agent/Act");
    assert_true(statreg_tree_at(tree, 1)->self == 300000000);
    statreg_tree_free(tree);
}

TEST(a_parallel_root_may_have_no_time_of_its_own)
{
    assert_ok(load_quoted("{'total':10,'count':1,'children':{'advance':{'total':8,'count':4},'"
                          "thread_root':{'total':0,'count':0,'is_parallel':true,'children':{'train'"
                          ":{'total':3,'count':2,'is_parallel':true}}}}}"));
    assert_timer("timer/thread_root", 0, 0, true);

    statreg_tree *tree = statreg_tree_new(snapshot, STATREG_BY_PATH);
    assert_true(statreg_tree_at(tree, 0)->self == 2e9);
    assert_true(statreg_tree_at(tree, 2)->parallel && statreg_tree_at(tree, 2)->total == 0);
    statreg_tree_free(tree);
}

TEST(gauges_that_are_not_finite)
{
    static const struct {
        const char *word;
        double value;
    } cases[] = {{"NaN", NAN},
                 {"'NaN'", NAN},
                 {"null", NAN},
                 {"Infinity", INFINITY},
                 {"-Infinity", -INFINITY},
                 {"INF", INFINITY},
                 {"-INF", -INFINITY},
                 {"'INF'", INFINITY},
                 {"'-INF'", -INFINITY},
                 {"'-Infinity'", -INFINITY},
                 {"1e999", INFINITY}};
    char text[256];

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *word = cases[i].word;
        snprintf(text, sizeof text,
                 "{" NODE ",'gauges':{'NaN':{'value':%s,'min': %s,'count':1,'max':%s}}}", word,
                 word, word);
        assert_ok(load_quoted(text));
        if (isnan(cases[i].value))
            assert_true(isnan(stat_of("NaN").real));
        else
            assert_gauge("NaN", cases[i].value, cases[i].value, cases[i].value, 1);
    }
}

TEST(a_negative_total_is_taken_for_zero)
{
    assert_ok(load_quoted("{" NODE ",'children':{'a':\n{'total':-3599.5,'count':2}}}"));
    assert_timer("timer/a", 2, 0, false);
    assert_string_equal(warning, "in:2:1: \"timer/a\" has a negative total, which was taken for 0");
}

TEST(a_long_command_line_costs_no_timer)
{
    char text[2 * STATREG_MAX_KEY];

    snprintf(text, sizeof text, "{" NODE ",'metadata':{'line':\n'%*s'}}", STATREG_MAX_KEY, "");
    assert_ok(load_quoted(text));
    assert_timer("timer", 1, 1000000000, false);
    assert_string_equal(warning,
                        "in:2:1: metadata \"line\" is too long for a key, and was left out");
}

TEST(the_table_makes_up_no_extremes)
{
    assert_ok(load_quoted("{'total':4,'count':1,'children':{'step':{'total':3,'count':2}}}"));
    char *table = text_of(snapshot, STATREG_TABLE);
    assert_non_null(strstr(table, "2    -    -\n"));
    free(table);
}

TEST(our_own_files_come_back_the_same)
{
    char *text = with_double_quotes(
        "{'name':'root','gauges':{'big':{'value':9007199254740993,'min':0,'max':9007199254740993,"
        "'count':2},'lost':{'value':null,'min':null,'max':null,'count':0},'n{a=\\'b\\'}':{'value':"
        "0.1,'min':0.1,'max':0.1,'count':0}},'metadata':{'timer_format_version':'0.1.0','scene':"
        "'maze'},'total':12.000000001,'count':1,'self':5,'children':{'a/%':{'total':7.000000001,"
        "'count':3,'self':7.000000001,'is_parallel':true}}}\n");
    assert_ok(load_bytes(text, strlen(text)));
    char *written = text_of(snapshot, STATREG_TIMERS_JSON);
    assert_string_equal(written, text);
    free(written);
    free(text);
}

static char deepest[STATREG_MAX_SCOPE_DEPTH * 64];

static void *load_deepest(void *unused)
{
    char *json = with_double_quotes(deepest);
    FILE *stream = fmemopen(json, strlen(json), "r");

    statreg_load("in", stream, snapshot, &warning);
    fclose(stream);
    free(json);
    return unused;
}

TEST(the_deepest_scopes_fit_on_the_least_stack)
{
    char *end = deepest;

    for (int i = 0; i < STATREG_MAX_SCOPE_DEPTH; i++)
        end = stpcpy(end, "{" NODE ",'children':{'a':");
    end = stpcpy(end, "{'total':-0.5,'count':1}");
    for (int i = 0; i < STATREG_MAX_SCOPE_DEPTH; i++)
        end = stpcpy(end, "}}");
    run_on_least_stack(load_deepest);
    assert_int_equal(statreg_snapshot_count(snapshot), STATREG_MAX_SCOPE_DEPTH + 1);
}

TEST(refusals)
{
    static const struct {
        const char *members, *message;
    } cases[] = {
        {"'children':{'a':{'count':1}}", "in:2:17: 'timer/a': 'total' is missing"},
        {"'children':{'a':{'total':NaN,'count':1}}", "in:2:17: 'timer/a': 'total' is not a finite"},
        {"'children':{'a':{'total':1e30,'count':1}}", "in:2:17: 'timer/a': 'total' is out of"},
        {"'children':{'a':{'total':1,'total':1}}", "in:2:17: 'timer/a': 'total' appears twice"},
        {"'children':{'a':{" NODE "},\n'a':{" NODE "}}", "in:3:5: 'timer/a': the key appears"},
        {"'children':{'':{" NODE "}}", "in:2:16: a timer's name is empty"},
        {"'children':{'a\\u0000':{}}", "in:2:23: a name holds a NUL character"},
        {"'children':{'a':3}", "in:2:17: the timer 'a' is not an object"},
        {"'children':[]", "in:1:1: 'timer': 'children' is not an object"},
        {"'gauges':{'g':{'value':1,'min':2,'max':1,'count':1}}",
         "in:2:15: gauges 'g': 'min' is above 'max'"},
        {"'gauges':{'g':{'count':1}}", "in:2:15: gauges 'g': 'value' is missing"},
        {"'metadata':{'m':1}", "in:2:17: metadata 'm': 'm' is not a string"},
    };
    char text[2 * STATREG_MAX_KEY];

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        snprintf(text, sizeof text, "{" NODE ",\n%s}", cases[i].members);
        assert_refused(text, -EBADMSG, cases[i].message);
    }
    assert_refused("{" NODE ",'metadata':{'timer_format_version':\n'0.2.0'}}", -ENOTSUP,
                   "in:2:1: metadata 'timer_format_version': statreg 1.");
    snprintf(text, sizeof text, "{" NODE ",'children':{'%*s':\n{}}}", STATREG_MAX_KEY, "");
    assert_refused(text, -EBADMSG, "in:2:1: a timer's path is longer than 4096 bytes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(from_python),
        WITH_FIXTURE(from_csharp),
        WITH_FIXTURE(a_parallel_root_may_have_no_time_of_its_own),
        WITH_FIXTURE(gauges_that_are_not_finite),
        WITH_FIXTURE(a_negative_total_is_taken_for_zero),
        WITH_FIXTURE(a_long_command_line_costs_no_timer),
        WITH_FIXTURE(the_table_makes_up_no_extremes),
        WITH_FIXTURE(our_own_files_come_back_the_same),
        WITH_FIXTURE(the_deepest_scopes_fit_on_the_least_stack),
        WITH_FIXTURE(refusals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
