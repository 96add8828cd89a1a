/* Code of one mode is exact with the library of the other, since it leaves cells to the library. */
#ifdef STATREG_PORTABLE
#undef STATREG_PORTABLE
#else
#define STATREG_PORTABLE
#endif

#include "support.h"

TEST(no_cell_is_written_with_the_wrong_fence)
{
    statreg_counter counter;
    statreg_stddev stddev;
    statreg_histogram histogram;
    assert_ok(statreg_counter_open(&counter, registry, "counter", NULL));
    assert_ok(statreg_stddev_open(&stddev, registry, "stddev", NULL));
    assert_ok(statreg_histogram_open(&histogram, registry, "histogram", NULL));
    uint64_t start = statreg_now();
    for (int64_t sample = 1; sample <= 10; sample++) {
        statreg_counter_add(&counter, sample);
        statreg_stddev_record(&stddev, sample);
        statreg_histogram_record(&histogram, sample);
    }
    assert_in_range(statreg_now(), start, start + UINT64_C(600000000000));
    assert_false(statreg_try_stddev_(&stddev.handle, 0, 5, 0));
    assert_false(statreg_try_histogram_(&histogram.handle, 0, 5, 0));

    publish(0);
    assert_flat("counter", 55);
    assert_flat("stddev/sum", 55);
    assert_flat("histogram/count", 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(no_cell_is_written_with_the_wrong_fence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
