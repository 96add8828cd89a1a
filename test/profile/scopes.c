/* The shape of the timer tree: paths, names, depth, threads and misuse. */
#include <dlfcn.h>

#include "common.h"

#define MISMATCH(cause, scope) "statreg/scope_mismatches{cause=\"" cause "\",scope=\"" scope "\"}"

static const char *plugin_path;

TEST(a_node_is_its_path)
{
    {
        STAT_SCOPE("foo");
        for (uint64_t ns = 1; ns <= 5; ns++) {
            STAT_SCOPE("bar");
            fake_now_ns += ns;
        }
        fake_now_ns += 100;
    }
    spend("bar", 1000);
    publish(STATREG_RESET);
    assert_timer("timer", 1, 1115);
    assert_timer("timer/foo", 1, 115);
    assert_timer("timer/foo/bar", 5, 15);
    assert_timer("timer/bar", 1, 1000);
    struct statreg_stat bar = stat_of("timer/foo/bar");
    assert_true(bar.kind == STATREG_TIMER && bar.min == 1 && bar.max == 5 && !bar.parallel);
    assert_string_equal(bar.options->unit, "ns");

    fake_now_ns += 7;
    publish(0);
    assert_timer("timer", 1, 7);
    assert_timer("timer/foo", 0, 0);
    assert_timer("timer/foo/bar", 0, 0);
}

TEST(a_name_is_its_content)
{
    char name[1001] = "built";
    spend(name, 1);
    {
        STAT_SCOPE("built");
        fake_now_ns += 2;
    }
    statreg_scope_begin(name);
    name[1] = 'e'; /* the same buffer, length and cache chain */
    spend(name, 4);
    statreg_scope_end("built");
    spend(name, 8);

    memset(name, 'x', sizeof name - 1);
    spend(name, 16);
    name[998] = 'y';
    spend(name, 32);

    publish(0);
    assert_timer("timer/built", 3, 7);
    assert_timer("timer/built/beilt", 1, 4);
    assert_timer("timer/beilt", 1, 8);
    char key[1024];
    snprintf(key, sizeof key, "timer/%s", name);
    assert_timer(key, 1, 32);
}

#define VISIT(literal)       \
    do {                     \
        STAT_SCOPE(literal); \
    } while (0)

/* Names of one length share a cache chain here, and each differs from the first in one word. */
TEST(literals_are_compared_in_full)
{
    for (int round = 0; round < 2; round++) {
        VISIT("a_______________________z");
        VISIT("a1______________________z");
        VISIT("a_______________2_______z");
        VISIT("a_____z");
        VISIT("a1____z");
        VISIT("a____2z");
    }
    publish(0);
    assert_timer("timer/a_______________________z", 2, 0);
    assert_timer("timer/a_____z", 2, 0);
}

TEST(odd_names_get_keys_of_their_own)
{
    static const char *const names[][2] = {
        {"a/b", "timer/a%2Fb"},   {"a%2Fb", "timer/a%252Fb"},         {"sum", "timer/sum"},
        {"count", "timer/count"}, {"a{b=\"c\"}", "timer/a{b=\"c\"}"}, {"\n;é", "timer/\n;é"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        spend(names[i][0], i + 1);
    publish(0);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_timer(names[i][1], 1, i + 1);
    assert_flat("timer/count", 1);
    assert_flat("timer/count/sum", 4);
}

TEST(a_bad_name_drops_its_scope_and_those_inside)
{
    static char too_long[STATREG_MAX_KEY + 2], too_long_escaped[STATREG_MAX_KEY / 2];
    memset(too_long, 'x', sizeof too_long - 1);
    memset(too_long_escaped, '/', sizeof too_long_escaped - 1);
    const char *const names[] = {NULL, "", "\xff", too_long, too_long_escaped};
    statreg_scope_begin("good");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        STAT_SCOPE(names[i]);
        spend("inside", 1);
    }
    statreg_scope_begin("");
    statreg_scope_end("");
    spend("after", 10);
    statreg_scope_end("good");
    publish(0);
    assert_flat("statreg/dropped/scopes", 11);
    assert_timer("timer/good", 1, 15);
    assert_timer("timer/good/after", 1, 10);
    assert_absent("timer/good/inside/count");
}

TEST(the_key_limit_drops_only_new_paths)
{
    spend("old", 1);
    assert_ok(statreg_set_key_limit(registry, 1));
    spend("new", 2);
    spend("old", 4);
    statreg_scope_end("unheard_of");
    assert_ok(statreg_set_key_limit(registry, STATREG_DEFAULT_KEY_LIMIT));
    spend("new", 8);
    publish(0);
    assert_timer("timer/old", 2, 5);
    assert_timer("timer/new", 1, 8);
    assert_flat("statreg/dropped/scopes", 1);
    assert_flat("statreg/scope_mismatches{cause=\"not_open\"}", 1);
}

TEST(thousands_of_siblings_stay_apart)
{
    enum {
        SIBLINGS = 5000,
        ROUNDS = 3
    };
    char text[32];
    for (unsigned i = 0; i < ROUNDS * SIBLINGS; i++) {
        snprintf(text, sizeof text, "n%u", i % SIBLINGS);
        STAT_SCOPE("wide");
        STAT_SCOPE(text);
        spend("leaf", i % SIBLINGS);
    }
    publish(0);
    for (unsigned i = 0; i < SIBLINGS; i++) {
        snprintf(text, sizeof text, "timer/wide/n%u/leaf", i);
        assert_timer(text, ROUNDS, (uint64_t)ROUNDS * i);
    }
}

TEST(an_end_closes_what_is_open_inside)
{
    statreg_scope_begin("A");
    statreg_scope_begin("B");
    fake_now_ns += 5;
    statreg_scope_end("A");
    statreg_scope_begin("C");
    statreg_scope_end("B");
    fake_now_ns += 7;
    statreg_scope_end(NULL);
    statreg_scope_end(NULL);
    {
        STAT_SCOPE("block");
        statreg_scope_begin("forgotten");
    }
    spend("C", 1);
    publish(0);
    assert_timer("timer/A", 1, 5);
    assert_timer("timer/A/B", 1, 5);
    assert_timer("timer/C", 2, 8);
    assert_flat(MISMATCH("not_ended", "B"), 1);
    assert_flat(MISMATCH("not_ended", "forgotten"), 1);
    assert_flat(MISMATCH("not_open", "B"), 1);
    assert_flat("statreg/scope_mismatches{cause=\"not_open\"}", 1);
}

static void exit_in_a_scope(void *context, size_t thread)
{
    (void)context, (void)thread;
    statreg_scope_begin("left");
    statreg_scope_begin("open");
    statreg_scope_begin("");
    fake_now_ns += 3;
}

TEST(a_thread_that_exits_closes_its_scopes)
{
    run_threads(1, exit_in_a_scope, NULL, NULL);
    run_threads(1, exit_in_a_scope, NULL, NULL);
    fake_now_ns += 100;
    publish(0);
    assert_timer("timer/left", 2, 6);
    assert_timer("timer/left/open", 2, 6);
    assert_flat(MISMATCH("thread_exit", "left"), 2);
    assert_flat(MISMATCH("thread_exit", "open"), 2);
}

static void end_what_another_began(void *context, size_t thread)
{
    (void)context, (void)thread;
    statreg_scope_end("mine");
    spend("theirs", 2);
}

TEST(an_end_on_another_thread_harms_neither)
{
    statreg_scope_begin("mine");
    run_threads(1, end_what_another_began, NULL, NULL);
    spend("child", 1);
    statreg_scope_end("mine");
    publish(0);
    assert_timer("timer/mine", 1, 3);
    assert_timer("timer/mine/child", 1, 1);
    assert_timer("timer/theirs", 1, 2);
    assert_flat(MISMATCH("not_open", "mine"), 1);
}

static void recurse(unsigned depth) /* NOLINT(misc-no-recursion) */
{
    STAT_SCOPE("r");
    if (depth > 1)
        recurse(depth - 1);
    else
        fake_now_ns += 1000000000;
}

/* The outermost `depth` levels ran once, for a second, and there is nothing below them. */
static void assert_recursion(unsigned depth)
{
    char key[512] = "timer", *end = key + strlen(key);
    while (depth--) {
        end = stpcpy(end, "/r");
        assert_timer(key, 1, 1000000000);
    }
    stpcpy(end, "/r/count");
    assert_absent(key);
}

TEST(depth_is_bounded_and_the_excess_counted)
{
    enum {
        DEEP = 100000
    };
    recurse(10);
    publish(STATREG_RESET);
    assert_recursion(10);

    for (int i = 0; i < DEEP - 200; i++)
        statreg_scope_begin("r");
    recurse(200);
    for (int i = 0; i < DEEP - 200; i++)
        statreg_scope_end("r");
    spend("surfaced", 1);
    publish(0);
    assert_recursion(STATREG_MAX_SCOPE_DEPTH);
    assert_flat("statreg/dropped/scopes", DEEP - STATREG_MAX_SCOPE_DEPTH);
    assert_timer("timer/surfaced", 1, 1);
}

TEST(a_step_back_of_the_clock_is_clamped)
{
    spend("back", (uint64_t)-50);
    spend("back", 9);
    publish(0);
    assert_timer("timer/back", 2, 9);
    assert_int_equal(stat_of("timer/back").min, 0);
    assert_flat("statreg/dropped/clock", 1);
}

static void visit_shared(void *context, size_t thread)
{
    (void)context, (void)thread;
    STAT_SCOPE("shared");
    spend("below", 1);
}

static void assert_parallel(bool expected)
{
    publish(STATREG_RESET);
    assert_int_equal(stat_of("timer/shared").parallel, expected);
    assert_int_equal(stat_of("timer/shared/below").parallel, expected);
}

/* Each new thread takes over the lane of the one before. */
TEST(parallel_means_several_threads_in_the_interval)
{
    run_threads(1, visit_shared, NULL, NULL);
    assert_parallel(false);
    run_threads(1, visit_shared, NULL, NULL);
    assert_parallel(false);

    run_threads(1, visit_shared, NULL, NULL);
    run_threads(1, visit_shared, NULL, NULL);
    assert_parallel(true);

    run_threads(1, visit_shared, NULL, NULL);
    publish(0);
    run_threads(1, visit_shared, NULL, NULL);
    assert_parallel(true);

    visit_shared(NULL, 0);
    run_threads(1, visit_shared, NULL, NULL);
    assert_parallel(true);
    assert_timer("timer/shared/below", 2, 2);

    visit_shared(NULL, 0);
    visit_shared(NULL, 0);
    assert_parallel(false);
}

TEST(a_name_outlives_its_plugin)
{
    for (int load = 0; load < 3; load++) {
        void *plugin = dlopen(plugin_path, RTLD_NOW);
        assert_non_null(plugin);
        void (*run)(void) = dlsym(plugin, "plugin_run");
        assert_non_null(run);
        run();
        assert_ok(dlclose(plugin));
        spend("plugin_literal", 1);
    }
    publish(0);
    assert_timer("timer/plugin_literal", 6, 3);
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        IN_GLOBAL(a_node_is_its_path),
        IN_GLOBAL(a_name_is_its_content),
        IN_GLOBAL(literals_are_compared_in_full),
        IN_GLOBAL(odd_names_get_keys_of_their_own),
        IN_GLOBAL(a_bad_name_drops_its_scope_and_those_inside),
        IN_GLOBAL(the_key_limit_drops_only_new_paths),
        IN_GLOBAL(an_end_closes_what_is_open_inside),
        IN_GLOBAL(a_thread_that_exits_closes_its_scopes),
        IN_GLOBAL(an_end_on_another_thread_harms_neither),
        IN_GLOBAL(depth_is_bounded_and_the_excess_counted),
        IN_GLOBAL(a_step_back_of_the_clock_is_clamped),
        IN_GLOBAL(parallel_means_several_threads_in_the_interval),
        IN_GLOBAL(a_name_outlives_its_plugin),
        IN_GLOBAL(thousands_of_siblings_stay_apart),
    };
    if (count != 2)
        return 1;
    plugin_path = arguments[1];
    return cmocka_run_group_tests(tests, NULL, NULL);
}
