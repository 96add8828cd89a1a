/* StatsD's signs, and the DogStatsD series that Datadog would take for one. */
#include <regex.h>

#include "support.h"

static void assert_lines(enum statreg_format format, const char *pattern)
{
    regex_t expected;

    publish(0);
    char *text = snapshot_text(snapshot, format);
    assert_ok(regcomp(&expected, pattern, REG_EXTENDED | REG_NOSUB));
    if (regexec(&expected, text, 0, NULL, 0) != 0)
        fail_msg("%s", text);
    regfree(&expected);
    free(text);
}

#define MARK "[0-9]{10}"

static void add(enum statreg_kind kind, const char *name, const char *label, const char *value)
{
    const struct statreg_options options = {.labels = &(struct statreg_label){label, value},
                                            .label_count = label != NULL};
    struct statreg_stat stat = {.name = name, .kind = kind, .options = &options};
    stat.value = kind == STATREG_GAUGE ? -3 : kind == STATREG_COUNTER;
    assert_ok(statreg_update_stat(registry, &stat));
}

TEST(a_negative_gauge_is_first_set_to_zero)
{
    add(STATREG_GAUGE, "level", "a", "b");
    assert_lines(STATREG_STATSD, "^level.a__.b:0[|]g\nlevel.a__.b:-3[|]g\n$");
    assert_lines(STATREG_DOGSTATSD, "^level:0[|]g[|]#a:b\nlevel:-3[|]g[|]#a:b\n$");
}

TEST(a_figure_gives_way_to_the_stat_that_has_its_stored_name)
{
    add(STATREG_AVG, "wait", NULL, NULL);
    add(STATREG_COUNTER, "wait_sum", "other", "tags");
    assert_lines(STATREG_DOGSTATSD,
                 "^wait__sum:0[|]c\nwait__count:0[|]c\nwait_sum:1[|]c[|]#other:tags\n$");
    add(STATREG_COUNTER, "wait_count", NULL, NULL);
    assert_lines(STATREG_DOGSTATSD,
                 "^wait__sum:0[|]c\nwait__count__key" MARK ":0[|]c\nwait_count:1[|]c\n");
    assert_lines(STATREG_STATSD, "^wait__sum:0[|]c\nwait__count:0[|]c\nwait_count:1[|]c\n");
}

TEST(a_twin_is_marked_even_while_the_other_has_no_value)
{
    add(STATREG_STDDEV, "x", NULL, NULL);
    add(STATREG_COUNTER, "x_min_", NULL, NULL);
    assert_lines(STATREG_DOGSTATSD, "\nx_min___key" MARK ":1[|]c\n$");
}

TEST(each_rewrite_of_a_name_is_foreseen)
{
    static const char *const names[] = {"9a/b", "_a/b", "a.b",  "a/_b",
                                        "a/b",  "a/b_", "a_/b", "a_2Eb"};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        add(STATREG_COUNTER, names[i], NULL, NULL);
    add(STATREG_COUNTER, "404", NULL, NULL);
    add(STATREG_COUNTER, "500", NULL, NULL);
    assert_lines(STATREG_DOGSTATSD,
                 "^404:1[|]c\n500:1[|]c\n([^:]+__key" MARK ":1[|]c\n){4}a[.]b:1[|]c\n"
                 "([^:]+__key" MARK ":1[|]c\n){2}a_2Eb:1[|]c\n$");
}

TEST(twins_by_their_tags_keep_their_name)
{
    char long_value[300] = "";

    add(STATREG_COUNTER, "hits_", "method", "GET");
    add(STATREG_COUNTER, "hits_", "method", "PUT");
    add(STATREG_COUNTER, "hits_", "method", "get");
    add(STATREG_COUNTER, "hits_", "method", "get_");
    for (size_t length = 250; length <= 251; length++)
        add(STATREG_COUNTER, "long", "path", memset(long_value, 'p', length));
    assert_lines(STATREG_DOGSTATSD, "^hits_:1[|]c[|]#method:GET,statreg_key:" MARK "\n"
                                    "hits_:1[|]c[|]#method:PUT\n"
                                    "(hits_:1[|]c[|]#method:get_?,statreg_key:" MARK "\n){2}"
                                    "(long:1[|]c[|]#path:p+,statreg_key:" MARK "\n){2}$");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(a_negative_gauge_is_first_set_to_zero),
        WITH_FIXTURE(a_figure_gives_way_to_the_stat_that_has_its_stored_name),
        WITH_FIXTURE(a_twin_is_marked_even_while_the_other_has_no_value),
        WITH_FIXTURE(each_rewrite_of_a_name_is_foreseen),
        WITH_FIXTURE(twins_by_their_tags_keep_their_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
