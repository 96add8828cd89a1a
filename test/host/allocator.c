/* An allocator records every kind of stat inside its own calls, on a thread that has no lane yet.
 */
#include <pthread.h>

#include "support.h"

STAT_GROUP(heap_stats, STAT_EXPORTED(calls), STAT_AVG_EXPORTED(mean), STAT_STDDEV_EXPORTED(spread),
           STAT_HISTOGRAM_EXPORTED(sizes), STAT_DETAILED_EXPORTED(parts));

static struct heap_stats stats;
static _Thread_local volatile bool counting;

static void count(size_t size)
{
    if (!counting)
        return;
    STAT_EVENT(stats, calls);
    STAT_EVENT(stats, mean, size);
    STAT_EVENT(stats, spread, size);
    STAT_EVENT(stats, sizes, size);
    STAT_EVENT(stats, parts, size, 100);
}

static _Thread_local volatile bool timing;
static int64_t timed_calls;

static void time_call(void)
{
    if (!timing)
        return;
    timing = false;
    {
        STAT_SCOPE_WITH("folded", STATREG_SCOPE_FOLD);
        statreg_trace_source(__FILE__, __LINE__);
    }
    timed_calls++;
    timing = true;
}

#define WRAP(name, parameters, arguments) \
    void *__real_##name parameters;       \
    void *__wrap_##name parameters;       \
    void *__wrap_##name parameters        \
    {                                     \
        count(size);                      \
        time_call();                      \
        return __real_##name arguments;   \
    }

WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t items, size_t size), (items, size))
WRAP(aligned_alloc, (size_t alignment, size_t size), (alignment, size))

static void allocate(void *unused, size_t thread)
{
    (void)unused;
    (void)thread;
    counting = true;
    for (size_t size = 1; size <= 1 << 19; size *= 2) {
        void *volatile block = malloc(size);
        free(block);
    }
    counting = false;
}

TEST(only_the_programs_own_calls_are_counted)
{
    assert_ok(heap_stats_init_in(&stats, registry, "heap", NULL, 0));
    run_threads(2, allocate, NULL, NULL);
    publish(0);
    assert_flat("heap/calls", 40);
    assert_flat("heap/sizes/count", 40);
    assert_flat("heap/spread/sum", 2 * ((1 << 20) - 1));
    heap_stats_release(&stats);
}

TEST(a_publisher_may_record_inside_the_librarys_allocations)
{
    assert_ok(heap_stats_init_in(&stats, registry, "heap", NULL, 0));
    int64_t samples = 0, calls = 0;
    for (int round = 0; round < 10; round++) {
        counting = round < 9;
        publish(STATREG_RESET);
        calls += flat_value("heap/calls");
        samples += flat_value("heap/sizes/count");
    }
    assert_true(calls > 0);
    assert_int_equal(samples, calls);
    heap_stats_release(&stats);
}

static void descend(int levels)
{
    STAT_SCOPE_WITH("folded", STATREG_SCOPE_FOLD);
    statreg_trace_source(__FILE__, __LINE__);
    if (levels > 1)
        descend(levels - 1);
}

TEST(an_allocator_may_have_a_scope_while_the_stack_of_scopes_grows)
{
    assert_ok(statreg_trace_start(0));
    descend(2);
    timing = true;
    descend(100);
    timing = false;
    statreg_trace_stop();
    assert_ok(statreg_publish(statreg_global(), snapshot, 0));
    assert_true(timed_calls > 0);
    assert_flat("timer/folded/count", 102 + timed_calls);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(only_the_programs_own_calls_are_counted),
        WITH_FIXTURE(a_publisher_may_record_inside_the_librarys_allocations),
        WITH_FIXTURE(an_allocator_may_have_a_scope_while_the_stack_of_scopes_grows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
