/* Each inlined call is also a symbol of the shared library, for other languages to bind. */
#include <dlfcn.h>

#include "support.h"

#define REAL(name) ((__typeof__(name) *)find_symbol(#name))

static void *find_symbol(const char *name)
{
    void *symbol = dlsym(RTLD_DEFAULT, name);
    if (!symbol) {
        print_error("%s is not exported\n", name);
        abort();
    }
    return symbol;
}

TEST(real_and_inlined_updates_reach_the_same_stat)
{
    statreg_counter counter;
    statreg_avg avg;
    statreg_stddev stddev;
    statreg_histogram histogram;
    statreg_detailed detailed;
    assert_ok(statreg_counter_open(&counter, registry, "counter", NULL));
    assert_ok(statreg_avg_open(&avg, registry, "avg", NULL));
    assert_ok(statreg_stddev_open(&stddev, registry, "stddev", NULL));
    assert_ok(statreg_histogram_open(&histogram, registry, "histogram", NULL));
    assert_ok(statreg_detailed_open(&detailed, registry, "detailed", NULL));
    assert_ok(statreg_set_details(&detailed, (const char *[]){"a", "b"}, 2));
    for (int i = 0; i < 2; i++) {
        REAL(statreg_counter_add)(&counter, 1);
        statreg_counter_add(&counter, 10);
        REAL(statreg_avg_record)(&avg, 2);
        statreg_avg_record(&avg, 10);
        REAL(statreg_stddev_record)(&stddev, 3);
        statreg_stddev_record(&stddev, 10);
        REAL(statreg_histogram_record)(&histogram, 4);
        statreg_histogram_record(&histogram, 10);
        REAL(statreg_detailed_add)(&detailed, 5, 1);
        statreg_detailed_add(&detailed, 10, 1);
    }
    publish(0);
    assert_flat("counter", 22);
    assert_flat("avg/sum", 24);
    assert_flat("stddev/sum", 26);
    assert_flat("histogram/sum", 28);
    assert_flat("detailed/b", 30);
}

TEST(real_symbols_set_gauges)
{
    statreg_gauge gauge;
    statreg_real_gauge real;
    assert_ok(statreg_gauge_open(&gauge, registry, "gauge", NULL));
    assert_ok(statreg_real_gauge_open(&real, registry, "real", NULL));
    REAL(statreg_gauge_set)(&gauge, -6);
    REAL(statreg_real_gauge_set)(&real, 0.25);
    publish(0);
    assert_flat("gauge", -6);
    assert_close(stat_of("real").real, 0.25, 0);
}

TEST(the_real_symbol_reads_the_same_clock)
{
    use_fake_clock();
    assert_int_equal(REAL(statreg_now)(), fake_now_ns);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(real_and_inlined_updates_reach_the_same_stat),
        WITH_FIXTURE(real_symbols_set_gauges),
        WITH_FIXTURE(the_real_symbol_reads_the_same_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
