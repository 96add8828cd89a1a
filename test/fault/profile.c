/* Scopes, regions and metadata without memory. */
#include "starve.h"

static void use_global_registry(void)
{
    statreg_registry_free(registry);
    registry = statreg_global();
    assert_ok(statreg_restart(registry));
}

/* The global registry keeps its keys, so those that only a failure makes would look like leaks. */
static void make_drop_counters(void)
{
    assert_ok(statreg_add(registry, "statreg/dropped/no_memory", 0));
    assert_ok(statreg_add(registry, "statreg/dropped/scopes", 0));
}

static int64_t flat_or_zero(const char *key)
{
    return flat_error(key) == -ENOENT ? 0 : flat_value(key);
}

static void nest(void)
{
    STAT_SCOPE("outer");
    statreg_scope_begin("inner");
    statreg_scope_end("inner");
}

static void a_scope_is_recorded_or_counted_as_dropped(void)
{
    use_global_registry();
    size_t refusals = allocator.refusals;
    STARVED(nest());
    nest();
    make_drop_counters();
    publish(0);
    assert_int_equal(flat_value("timer/outer/count") + flat_value("timer/outer/inner/count") +
                         flat_value("statreg/dropped/scopes"),
                     4);
    assert_true(allocator.refusals > refusals || flat_value("statreg/dropped/scopes") == 0);
    assert_flat("timer/count", 1);
}

static void fold_and_switch(statreg_fiber *fiber)
{
    STAT_SCOPE_WITH("outer", STATREG_SCOPE_CPU);
    STAT_SCOPE_WITH("outer", STATREG_SCOPE_FOLD);
    statreg_fiber_switch(fiber);
    {
        STAT_SCOPE("outer");
        statreg_fiber_switch(NULL);
        statreg_fiber_switch(fiber);
    }
    statreg_fiber_switch(NULL);
}

static void a_framed_scope_is_recorded_or_counted_as_dropped(void)
{
    use_global_registry();
    make_drop_counters();
    statreg_fiber *fiber = statreg_fiber_new();
    STARVED(fold_and_switch(fiber));
    fold_and_switch(fiber);
    statreg_fiber_free(fiber);
    publish(0);
    assert_int_equal(flat_value("timer/outer/count") + flat_value("statreg/dropped/scopes"), 6);
    assert_absent("timer/outer/outer/count");
}

static void a_mismatch_is_counted_somewhere(void)
{
    static const char unnamed[] = "statreg/scope_mismatches{cause=\"not_open\"}";
    static const char named[] = "statreg/scope_mismatches{cause=\"not_open\",scope=\"stray\"}";
    use_global_registry();
    make_drop_counters();
    STARVED(statreg_scope_end("stray"));
    statreg_scope_end(NULL);
    publish(0);
    assert_true(flat_or_zero(named) == 1 || flat_value("statreg/dropped/no_memory") > 0);
    assert_in_range(flat_or_zero(named) + flat_value(unnamed), 1, 2);
}

static void a_region_sample_is_recorded_or_counted_as_dropped(void)
{
    STARVED(statreg_region_record(statreg_region_named(registry, "r"), 7));
    STARVED(statreg_region_add_work(statreg_region_named(registry, "r"), 1));
    publish(0);
    assert_int_equal(flat_or_zero("r/count") + flat_or_zero("r/work") +
                         flat_or_zero("statreg/dropped/no_memory"),
                     2);
}

static void metadata_is_replaced_or_kept(void)
{
    use_global_registry();
    make_drop_counters();
    bool lacks_old = FAILS(statreg_set_metadata("mesh", "old"));
    bool lacks_new = FAILS(statreg_set_metadata("mesh", "new"));
    publish(0);
    assert_int_equal(flat_or_zero("metadata/mesh{value=\"old\"}"), !lacks_old && lacks_new);
    assert_int_equal(flat_or_zero("metadata/mesh{value=\"new\"}"), !lacks_new);
    assert_false(FAILS(statreg_set_metadata("mesh", NULL)));
    assert_ok(statreg_restart(registry));
}

const struct scenario scenarios[] = {
    SCENARIO(a_scope_is_recorded_or_counted_as_dropped),
    SCENARIO(a_framed_scope_is_recorded_or_counted_as_dropped),
    SCENARIO(a_mismatch_is_counted_somewhere),
    SCENARIO(a_region_sample_is_recorded_or_counted_as_dropped),
    SCENARIO(metadata_is_replaced_or_kept),
};
const size_t scenario_count = COUNT_OF(scenarios);
