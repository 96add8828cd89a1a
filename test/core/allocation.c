/* When the library allocates, and what it does when it cannot. The linker wraps the allocator. */
#include "sample_stats.h"

static size_t allocations;
static size_t failing_allocation; /* counted from 1; 0 for none */

#define WRAP(type, name, parameters, arguments)  \
    type *__real_##name parameters;              \
    type *__wrap_##name parameters;              \
    type *__wrap_##name parameters               \
    {                                            \
        if (++allocations != failing_allocation) \
            return __real_##name arguments;      \
        errno = ENOMEM;                          \
        return NULL;                             \
    }

WRAP(void, malloc, (size_t size), (size))
WRAP(void, calloc, (size_t count, size_t size), (count, size))
WRAP(void, realloc, (void *old, size_t size), (old, size))
WRAP(void, aligned_alloc, (size_t alignment, size_t size), (alignment, size))
WRAP(char, strdup, (const char *text), (text))

TEST(updates_and_a_reused_snapshot_allocate_nothing)
{
    struct sample_stats stats;
    sample_stats_open(&stats, "g");
    sample_stats_record(&stats, 1);
    assert_ok(statreg_add(registry, "by name", 1));
    allocations = 0;
    publish(STATREG_RESET);
    assert_true(allocations > 0);

    allocations = 0;
    for (int64_t round = 1; round <= 100; round++) {
        sample_stats_record(&stats, round);
        assert_ok(statreg_add(registry, "by name", 1));
        publish(round % 2 ? 0 : STATREG_RESET);
    }
    assert_flat("g/errors/refused", 199);
    assert_int_equal(stat_of("g/run_ns").max, 100);
    assert_int_equal(allocations, 0);
    sample_stats_release(&stats);
}

static void fail_allocation(size_t nth)
{
    allocations = 0;
    failing_allocation = nth;
}

TEST(a_publish_without_memory_changes_nothing)
{
    struct sample_stats stats;
    size_t nth = 1;
    assert_ok(statreg_add(registry, "old", 1));
    publish(0);
    sample_stats_open(&stats, "g");
    sample_stats_record(&stats, 7);
    for (;; nth++) {
        fail_allocation(nth);
        int error = statreg_publish(registry, snapshot, STATREG_RESET);
        fail_allocation(0);
        if (!error)
            break;
        assert_int_equal(error, -ENOMEM);
        assert_int_equal(statreg_snapshot_count(snapshot), 1);
        assert_flat("old", 1);
    }
    assert_true(nth > 1);
    assert_flat("old", 1);
    assert_flat("g/run_ns/sum", 7);
    assert_flat("g/errors/refused", 7);
    sample_stats_release(&stats);
}

TEST(a_group_opened_without_memory_is_harmless)
{
    for (size_t nth = 1;; nth++) {
        struct sample_stats stats;
        statreg_registry_free(registry);
        registry = statreg_registry_new();
        fail_allocation(nth);
        int error = sample_stats_init_in(&stats, registry, "g", NULL, 0);
        bool starved = allocations >= nth;
        fail_allocation(0);
        sample_stats_record(&stats, 1);
        publish(0);
        sample_stats_release(&stats);
        if (error)
            assert_int_equal(error, -ENOMEM);
        else
            assert_flat("g/errors/refused", 1);
        if (!starved)
            break;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(updates_and_a_reused_snapshot_allocate_nothing),
        WITH_FIXTURE(a_publish_without_memory_changes_nothing),
        WITH_FIXTURE(a_group_opened_without_memory_is_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
