/* Scopes that do not nest make a bounded number of paths. The tests use up one allowance, in order.
 */
#include "common.h"

enum {
    NAMES = 8,
    FIBERS = 200,
    DEPTH = 3,
};

static const char *const names[NAMES] = {"a", "b", "c", "d", "e", "f", "g", "h"};

static size_t count_timers(void)
{
    size_t count = 0;
    struct statreg_stat stat;
    publish(0);
    for (size_t i = 0; statreg_snapshot_at(snapshot, i, &stat) == 0; i++)
        count += stat.kind == STATREG_TIMER;
    return count;
}

static void make_paths_under(const char *parent, int count)
{
    STAT_SCOPE(parent);
    for (int i = 0; i < count; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        spend(name, 1);
    }
}

TEST(one_mistake_costs_no_path)
{
    {
        STAT_SCOPE("outer");
        statreg_scope_begin("forgotten");
    }
    make_paths_under("forgotten", 1000);
    publish(0);
    assert_timer("timer/forgotten/999", 1, 1);
    assert_absent("statreg/dropped/tangled_scopes");
}

/* The scopes of a fiber, whose every step begins or ends one and then yields. */
struct fiber {
    struct statreg_node_ *open[DEPTH];
    size_t depth;
};

static void step(struct fiber *fiber, uint64_t random)
{
    if (fiber->depth == DEPTH || (fiber->depth && random % 2))
        statreg_scope_leave_(&fiber->open[--fiber->depth]);
    else
        fiber->open[fiber->depth++] = statreg_scope_enter_(names[random / 2 % NAMES]);
}

TEST(fibers_that_yield_in_scopes_make_few_paths_and_are_named)
{
    static struct fiber fibers[FIBERS];
    uint64_t seed = 1;
    size_t before = count_timers();
    for (int i = 0; i < 100000; i++) {
        struct fiber *fiber = &fibers[next_random(&seed) % FIBERS];
        step(fiber, next_random(&seed));
    }
    for (size_t i = 0; i < FIBERS; i++)
        while (fibers[i].depth)
            step(&fibers[i], 1);
    assert_in_range(count_timers() - before, NAMES, 500);
    assert_true(flat_value("statreg/dropped/tangled_scopes") > 0);
    assert_non_null(strstr(stat_of("statreg/dropped/tangled_scopes").options->help, "fibers"));
}

TEST(forgotten_ends_make_few_paths)
{
    uint64_t seed = 2;
    size_t before = count_timers();
    for (int i = 0; i < 5000; i++) {
        STAT_SCOPE("request");
        for (int j = 0; j < 6; j++)
            statreg_scope_begin(names[next_random(&seed) % NAMES]);
    }
    assert_in_range(count_timers() - before, 1, 1 + NAMES);
}

TEST(known_paths_and_other_names_still_work)
{
    make_paths_under("innocent", 1000);
    {
        STAT_SCOPE("outer");
        statreg_scope_begin("forgotten");
    }
    make_paths_under("forgotten", 1001);
    publish(0);
    assert_timer("timer/innocent/999", 1, 1);
    assert_timer("timer/forgotten/0", 1, 1);
    assert_flat("statreg/dropped/tangled_scopes", 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_GLOBAL(one_mistake_costs_no_path),
        IN_GLOBAL(fibers_that_yield_in_scopes_make_few_paths_and_are_named),
        IN_GLOBAL(forgotten_ends_make_few_paths),
        IN_GLOBAL(known_paths_and_other_names_still_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
