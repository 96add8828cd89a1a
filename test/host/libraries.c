/* A program and its shared libraries have one global registry. */
#include "library.h"
#include "support.h"

static STAT_GLOBAL(shared_stats, stats, "shared");

static void record_everywhere(void *context, size_t thread)
{
    (void)context, (void)thread;
    record_in_first(1);
    STAT_EVENT(stats, total, 10);
    STAT_EVENT(stats, sizes, 10);
    record_in_second(100);
}

TEST(hidden_libraries_add_to_the_programs_total)
{
    run_threads(4, record_everywhere, NULL, NULL);
    assert_ok(statreg_publish(statreg_global(), snapshot, 0));
    assert_int_equal(statreg_snapshot_count(snapshot), 3);
    assert_flat("shared/total", 444);
    assert_flat("shared/sizes/sum", 444);
    assert_flat("shared/sizes/count", 12);
    assert_flat("by name", 404);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(hidden_libraries_add_to_the_programs_total),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
