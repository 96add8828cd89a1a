/* Which keys a reader's patterns let through. */
#include "support.h"

static statreg_reader *new_reader(const char *const *patterns, size_t count)
{
    return statreg_reader_new(
        registry, &(struct statreg_reader_options){.patterns = patterns, .pattern_count = count});
}

/* The keys in the reader's next snapshot, each followed by a space. */
static const char *shown(statreg_reader *reader, unsigned flags)
{
    static char keys[256];
    char *end = keys;
    struct statreg_stat stat;
    *end = '\0';
    assert_ok(statreg_reader_publish(reader, snapshot, flags));
    for (size_t i = 0; statreg_snapshot_at(snapshot, i, &stat) == 0; i++)
        end = stpcpy(stpcpy(end, stat.key), " ");
    return keys;
}

TEST(the_last_matching_pattern_decides)
{
    static const struct {
        const char *patterns[3], *keys;
    } cases[] = {
        {{NULL}, "db/a/x db/b web web{code=\"500\"} "},
        {{"db/*"}, "db/a/x db/b "},
        {{"db"}, ""},
        {{"web"}, "web "},
        {{"db/?", "*code=\"5*"}, "db/b web{code=\"500\"} "},
        {{"db/[a]*"}, "db/a/x "},
        {{"!db/*", "!web"}, "web{code=\"500\"} "},
        {{"db/*", "!*/x"}, "db/b "},
        {{"!*/x", "db/*"}, "db/a/x db/b "},
        {{"*", "!db/*", "db/b"}, "db/b web web{code=\"500\"} "},
    };
    const struct statreg_label code = {"code", "500"};
    statreg_avg labelled;
    assert_ok(statreg_avg_open(&labelled, registry, "web",
                               &(struct statreg_options){.labels = &code, .label_count = 1}));
    assert_ok(statreg_add(registry, "db/a/x", 1));
    assert_ok(statreg_add(registry, "db/b", 1));
    assert_ok(statreg_add(registry, "web", 1));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        size_t count = 0;
        while (count < COUNT_OF(cases[i].patterns) && cases[i].patterns[count])
            count++;
        assert_string_equal(shown(new_reader(cases[i].patterns, count), 0), cases[i].keys);
    }
}

TEST(a_filter_follows_keys_as_they_come_and_go)
{
    statreg_reader *reader = new_reader((const char *[]){"in*"}, 1);
    assert_string_equal(shown(reader, STATREG_RESET), "");
    statreg_histogram in, out;
    assert_ok(statreg_histogram_open(&out, registry, "hidden", NULL));
    assert_ok(statreg_histogram_open(&in, registry, "in", NULL));
    statreg_histogram_record(&in, 3);
    statreg_histogram_record(&out, 4);
    statreg_release(&in.handle);
    statreg_release(&out.handle);
    assert_string_equal(shown(reader, STATREG_RESET), "in ");
    assert_flat("in/sum", 3);
    assert_string_equal(shown(reader, STATREG_RESET), "");

    publish(STATREG_RESET);
    assert_flat("in/sum", 3);
    assert_flat("hidden/sum", 4);
    publish(0);
    assert_int_equal(statreg_snapshot_count(snapshot), 0);
}

TEST(bad_patterns_are_refused)
{
    assert_null(new_reader(NULL, 1));
    assert_null(new_reader((const char *[]){"a", NULL}, 2));
    assert_null(new_reader((const char *[]){""}, 1));
    assert_null(new_reader((const char *[]){"\xff"}, 1));
    assert_non_null(strstr(statreg_last_error(), "UTF-8"));
}

TEST(an_unknown_option_is_refused)
{
    assert_null(statreg_reader_new(registry, &(struct statreg_reader_options){.reserved[3] = 1}));
    assert_non_null(strstr(statreg_last_error(), "does not know"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(the_last_matching_pattern_decides),
        WITH_FIXTURE(a_filter_follows_keys_as_they_come_and_go),
        WITH_FIXTURE(bad_patterns_are_refused),
        WITH_FIXTURE(an_unknown_option_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
