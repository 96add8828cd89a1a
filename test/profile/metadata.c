/* Metadata strings, as a snapshot holds them. */
#include "common.h"

#define KEY(name, value) "metadata/" name "{value=\"" value "\"}"

/* A reset of the profile adds the root timer. */
static size_t count_strings(void)
{
    return statreg_snapshot_count(snapshot) - (flat_error("timer/count") == 0);
}

TEST(only_the_current_string_is_one)
{
    assert_ok(statreg_set_metadata("mesh", "coarse"));
    assert_ok(statreg_set_metadata("mesh", "fine"));
    assert_ok(statreg_set_metadata("mesh", "fine"));
    publish(STATREG_RESET);
    assert_flat(KEY("mesh", "coarse"), 0);
    assert_flat(KEY("mesh", "fine"), 1);

    assert_ok(statreg_profile_reset(registry));
    assert_ok(statreg_restart(registry));
    publish(0);
    assert_absent(KEY("mesh", "coarse"));
    assert_flat(KEY("mesh", "fine"), 1);

    assert_ok(statreg_set_metadata("mesh", NULL));
    assert_ok(statreg_set_metadata("never_set", NULL));
    publish(STATREG_RESET);
    assert_flat(KEY("mesh", "fine"), 0);
    publish(0);
    assert_int_equal(count_strings(), 0);
}

TEST(a_refused_string_leaves_the_old_one)
{
    static char too_long[STATREG_MAX_KEY + 1];
    memset(too_long, 'x', STATREG_MAX_KEY);
    assert_ok(statreg_set_metadata("note", "a \"b\"\n"));
    assert_int_equal(statreg_set_metadata("note", "\xff"), -EILSEQ);
    assert_int_equal(statreg_set_metadata("note", too_long), -ENAMETOOLONG);
    assert_int_equal(statreg_set_metadata(too_long, "x"), -ENAMETOOLONG);
    assert_int_equal(statreg_set_metadata("", "x"), -EINVAL);
    assert_int_equal(statreg_set_metadata(NULL, "x"), -EFAULT);
    publish(0);
    struct statreg_stat stat;
    assert_int_equal(count_strings(), 1);
    assert_ok(statreg_snapshot_at(snapshot, 0, &stat));
    assert_int_equal(stat.value, 1);
    assert_string_equal(stat.options->labels[0].value, "a \"b\"\n");

    assert_ok(statreg_set_metadata("note", ""));
    publish(0);
    assert_flat("metadata/note", 1);
    assert_ok(statreg_set_metadata("note", NULL));
}

static void keep_replacing(void *context, size_t thread)
{
    static const char *const values[] = {"a", "b", "c"};
    (void)context;
    for (size_t i = 0; i < 5000; i++)
        statreg_set_metadata("raced", values[(thread + i) % COUNT_OF(values)]);
}

static void publish_and_reset(void *unused)
{
    (void)unused;
    publish(STATREG_RESET);
}

TEST(racing_setters_leave_one_string)
{
    run_threads(3, keep_replacing, publish_and_reset, NULL);
    publish(STATREG_RESET);
    publish(0);
    struct statreg_stat stat;
    assert_int_equal(count_strings(), 1);
    assert_ok(statreg_snapshot_at(snapshot, 0, &stat));
    assert_int_equal(stat.value, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_GLOBAL(only_the_current_string_is_one),
        IN_GLOBAL(a_refused_string_leaves_the_old_one),
        IN_GLOBAL(racing_setters_leave_one_string),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
