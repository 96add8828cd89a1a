/* Groups that come and go take no more memory as time passes, whether or not readers read. */
#include "heap.h"
#include "support.h"

STAT_GROUP(connection_stats, STAT_EXPORTED(bytes), STAT_AVG_EXPORTED(reply));

enum {
    BATCH = 500,
    WARM_UP = 12 * BATCH
};

static void serve_connection(int number)
{
    char instance[16];
    struct connection_stats stats;
    snprintf(instance, sizeof instance, "c%07d", number);
    assert_ok(connection_stats_init_in(&stats, registry, instance, NULL, 0));
    STAT_EVENT(stats, bytes, 3);
    STAT_EVENT(stats, reply, 7);
    connection_stats_release(&stats);
}

/* The margin is for the allocator's rounding. One leaked block a connection is far more. */
static void churn(int connections, void (*after_batch)(void))
{
    size_t warm_peak = 0;
    heap_take_peak();
    for (int number = 1; number <= connections; number++) {
        serve_connection(number);
        if (after_batch && number % BATCH == 0)
            after_batch();
        if (number == WARM_UP)
            warm_peak = heap_take_peak();
    }
    assert_in_range(heap_take_peak(), 1, warm_peak + warm_peak / 10);
}

static void read_the_batch(void)
{
    struct statreg_stat stat;
    publish(STATREG_RESET);
    assert_int_equal(statreg_snapshot_count(snapshot), 2 * BATCH);
    for (size_t i = 0; statreg_snapshot_at(snapshot, i, &stat) == 0; i++)
        assert_int_equal(i % 2 ? (int64_t)stat.sum.low : stat.value, i % 2 ? 7 : 3);
}

TEST(a_million_connections_keep_memory_flat)
{
    churn(1000000 / SLOWDOWN, read_the_batch);
}

TEST(a_reader_that_stops_reading_pins_bounded_memory)
{
    statreg_reader *idle = statreg_reader_new(registry, NULL);
    assert_ok(statreg_set_released_limit(registry, 4 * (size_t)BATCH));
    serve_connection(0);
    assert_ok(statreg_reader_publish(idle, snapshot, STATREG_RESET));
    churn(2 * WARM_UP, NULL);

    assert_ok(statreg_reader_publish(idle, snapshot, STATREG_RESET));
    int64_t shown = (int64_t)statreg_snapshot_count(snapshot) - 1;
    assert_in_range(shown, 3 * BATCH, 4 * BATCH);
    assert_flat("statreg/dropped/unread_keys", 2 * 2 * WARM_UP - shown);
    assert_flat("c0012000/reply/sum", 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(a_million_connections_keep_memory_flat),
        WITH_FIXTURE(a_reader_that_stops_reading_pins_bounded_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
