/* When the library allocates. test/fault has what it does when it cannot. */
#include "allocator.h"
#include "sample_stats.h"

TEST(updates_and_a_reused_snapshot_allocate_nothing)
{
    struct sample_stats stats;
    sample_stats_open(&stats, "g");
    sample_stats_record(&stats, 1);
    assert_ok(statreg_add(registry, "by name", 1));
    allocator.watching = true;
    publish(STATREG_RESET);
    assert_true(allocator.requests > 0);

    allocator.requests = 0;
    for (int64_t round = 1; round <= 100; round++) {
        sample_stats_record(&stats, round);
        assert_ok(statreg_add(registry, "by name", 1));
        publish(round % 2 ? 0 : STATREG_RESET);
    }
    assert_flat("g/errors/refused", 199);
    assert_int_equal(stat_of("g/run_ns").max, 100);
    assert_int_equal(allocator.requests, 0);
    sample_stats_release(&stats);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(updates_and_a_reused_snapshot_allocate_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
