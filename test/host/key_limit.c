/* A registry refuses keys past its limit, counts them, and goes on working. */
#include "heap.h"
#include "registry/registry.h"
#include "sample_stats.h"

enum {
    LIMIT = 1000,
    KEYS = 1000000 / SLOWDOWN
};

TEST(the_default_limit_is_four_million_or_more)
{
    assert_true(STATREG_DEFAULT_KEY_LIMIT >= 4000000);
    assert_int_equal(registry->key_limit, STATREG_DEFAULT_KEY_LIMIT);
    assert_int_equal(statreg_global()->key_limit, STATREG_DEFAULT_KEY_LIMIT);
}

static int add_to(int number)
{
    char key[16];
    snprintf(key, sizeof key, "k%d", number);
    return statreg_add(registry, key, 1);
}

TEST(refused_keys_are_counted_and_take_no_memory)
{
    assert_ok(statreg_set_key_limit(registry, LIMIT));
    for (int i = 0; i < LIMIT; i++)
        assert_ok(add_to(i));
    heap_take_peak();
    size_t bytes = heap_take_peak();
    for (int i = LIMIT; i < KEYS; i++)
        assert_int_equal(add_to(i), -ENOSPC);
    assert_int_equal(heap_take_peak(), bytes);
    assert_non_null(strstr(statreg_last_error(), "limit"));

    assert_ok(add_to(0));
    publish(0);
    assert_flat("k0", 2);
    assert_flat("statreg/dropped/key_limit", KEYS - LIMIT);
    assert_int_equal(statreg_snapshot_count(snapshot), LIMIT + 1);
}

TEST(refused_handles_and_slots_are_harmless)
{
    struct sample_stats kept, refused;
    statreg_slot *slot;
    sample_stats_open(&kept, "kept");
    sample_stats_record(&kept, 1);
    assert_ok(statreg_set_key_limit(registry, 1));
    assert_int_equal(sample_stats_init_in(&refused, registry, "refused", NULL, 0), -ENOSPC);
    assert_int_equal(statreg_slot_get(registry, "slot", &slot), -ENOSPC);
    sample_stats_record(&refused, 100);
    statreg_slot_add(slot, 100);
    sample_stats_release(&refused);

    publish(0);
    assert_flat("kept/runs", 1);
    assert_flat("kept/batch/sum", 1);
    assert_flat("kept/run_ns/sum", 1);
    assert_flat("kept/errors", 1);
    assert_flat("kept/depth", 1);
    assert_flat("statreg/dropped/key_limit", 6);
    assert_int_equal(statreg_snapshot_count(snapshot), 6);
    sample_stats_release(&kept);
}

TEST(a_release_makes_room_even_after_a_refusal_was_reported)
{
    statreg_counter counter;
    assert_ok(statreg_set_key_limit(registry, 1));
    assert_ok(statreg_counter_open(&counter, registry, "first", NULL));
    assert_int_equal(add_to(0), -ENOSPC);
    publish(0);
    statreg_release(&counter.handle);
    assert_ok(add_to(0));
    assert_int_equal(add_to(1), -ENOSPC);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(the_default_limit_is_four_million_or_more),
        WITH_FIXTURE(refused_keys_are_counted_and_take_no_memory),
        WITH_FIXTURE(refused_handles_and_slots_are_harmless),
        WITH_FIXTURE(a_release_makes_room_even_after_a_refusal_was_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
