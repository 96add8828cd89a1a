/* Members of a family that expire. Every test drives the clock. */
#include "../host/heap.h"
#include "support.h"

#define TEXTS(...) ((const char *[]){__VA_ARGS__})

enum {
    IDLE_MS = 1000
};

STAT_GROUP(peer_stats, STAT_EXPIRING_FAMILY(IDLE_MS, STAT_EXPORTED(calls), "peer"),
           STAT_EXPIRING_FAMILY(IDLE_MS, STAT_HISTOGRAM_EXPORTED(sizes), "peer"),
           STAT_EXPIRING_FAMILY(IDLE_MS, STAT_STDDEV_EXPORTED(waits), "peer"),
           STAT_EXPIRING_FAMILY(IDLE_MS, STAT_STATIC(depth), "peer"),
           STAT_FAMILY(STAT_EXPORTED(lasting), "peer"));

static struct peer_stats stats;

#define CALLS "p/calls{peer=\"a\"}"

static void start(void)
{
    use_fake_clock();
    assert_ok(peer_stats_init_in(&stats, registry, "p", NULL, 0));
}

static void pass_ms(uint64_t ms)
{
    __atomic_fetch_add(&fake_now_ns, ms * 1000000, __ATOMIC_RELAXED);
}

/* Enough for an idle member to be noticed, to expire, and for its key to go. */
static void outwait(unsigned flags)
{
    for (int i = 0; i < 4; i++) {
        pass_ms(IDLE_MS);
        publish(flags);
    }
}

static statreg_reader *new_reader(bool cumulative)
{
    statreg_reader *reader =
        statreg_reader_new(registry, &(struct statreg_reader_options){.cumulative = cumulative});
    assert_non_null(reader);
    return reader;
}

/* Over all members of a family: counters' values, and other kinds' counts. */
static int64_t total_of(const char *name)
{
    int64_t total = 0;
    for (size_t i = 0; i < statreg_snapshot_count(snapshot); i++) {
        struct statreg_stat stat;
        assert_ok(statreg_snapshot_at(snapshot, i, &stat));
        if (strcmp(stat.name, name) == 0)
            total += stat.kind == STATREG_COUNTER ? stat.value : (int64_t)stat.count;
    }
    return total;
}

TEST(an_idle_member_goes_on_time_and_returns_from_nothing)
{
    start();
    STAT_EVENT(stats, STAT_IN(calls, "a"), 5);
    STAT_EVENT(stats, STAT_IN(waits, "a"), 900);
    STAT_EVENT(stats, STAT_IN(depth, "a"), 3);
    STAT_EVENT(stats, STAT_IN(calls, "busy"));
    STAT_EVENT(stats, STAT_IN(lasting, "a"));
    publish(0);
    pass_ms(IDLE_MS - 1);
    for (int i = 0; i < 3; i++)
        publish(0);
    assert_flat(CALLS, 5);

    STAT_EVENT(stats, STAT_IN(calls, "busy"));
    pass_ms(1);
    publish(0);
    assert_flat(CALLS, 5);
    publish(0);
    assert_int_equal(statreg_snapshot_count(snapshot), 2);
    assert_flat("p/calls{peer=\"busy\"}", 2);
    assert_flat("p/lasting{peer=\"a\"}", 1);

    STAT_EVENT(stats, STAT_IN(calls, "a"), 7);
    STAT_EVENT(stats, STAT_IN(waits, "a"), 4);
    statreg_gauge_add(statreg_gauge_in(stats.depth.family, TEXTS("a")), 1);
    publish(0);
    assert_flat(CALLS, 7);
    assert_flat("p/depth{peer=\"a\"}", 1);
    assert_int_equal(stat_of("p/waits{peer=\"a\"}").max, 4);
    peer_stats_release(&stats);
}

TEST(a_total_continues_unless_its_reader_has_seen_it_go)
{
    start();
    statreg_reader *reader = new_reader(true);
    STAT_EVENT(stats, STAT_IN(calls, "a"), 5);
    for (int i = 0; i < 2; i++, pass_ms(IDLE_MS)) {
        publish(STATREG_RESET);
        assert_ok(statreg_reader_publish(reader, snapshot, 0));
    }
    STAT_EVENT(stats, STAT_IN(calls, "a"), 7);
    assert_ok(statreg_reader_publish(reader, snapshot, 0));
    assert_flat(CALLS, 12);
    peer_stats_release(&stats);
}

TEST(expiry_waits_for_a_slow_reader_rather_than_lose_its_counts)
{
    start();
    assert_ok(statreg_set_released_limit(registry, 8));
    statreg_reader *slow = new_reader(false);
    for (int i = 0; i < 200; i++) {
        char peer[16];
        snprintf(peer, sizeof peer, "%d", i);
        STAT_EVENT(stats, STAT_IN(calls, peer));
        outwait(STATREG_RESET);
    }
    statreg_counter other; /* a release is what throws out keys beyond the limit */
    assert_ok(statreg_counter_open(&other, registry, "other", NULL));
    statreg_release(&other.handle);
    assert_ok(statreg_reader_publish(slow, snapshot, STATREG_RESET));
    assert_int_equal(total_of("p/calls"), 200);
    assert_absent("statreg/dropped/unread_keys");
    for (int i = 0; i < 4; i++) {
        outwait(STATREG_RESET);
        assert_ok(statreg_reader_publish(slow, snapshot, STATREG_RESET));
    }
    assert_int_equal(statreg_snapshot_count(snapshot), 0);
    peer_stats_release(&stats);
}

TEST(a_key_that_is_released_over_and_over_does_not_hold_up_expiry)
{
    start();
    assert_ok(statreg_set_released_limit(registry, 8));
    STAT_EVENT(stats, STAT_IN(calls, "a"));
    for (int i = 0; i < 4; i++, pass_ms(IDLE_MS)) {
        for (int request = 0; request < 20; request++) {
            statreg_counter brief;
            assert_ok(statreg_counter_open(&brief, registry, "brief", NULL));
            statreg_release(&brief.handle);
        }
        publish(STATREG_RESET);
    }
    assert_absent(CALLS);
    peer_stats_release(&stats);
}

TEST(handles_and_durations_outlast_the_idle_time)
{
    start();
    const statreg_counter *kept = statreg_counter_in(stats.calls.family, TEXTS("kept"));
    statreg_counter own;
    assert_ok(statreg_family_open(&own.handle, stats.calls.family, STATREG_COUNTER, TEXTS("a"), 1));
    {
        STAT_DURATION(stats, STAT_IN(waits, "a"));
        outwait(STATREG_RESET);
    }
    statreg_counter_add(kept, 2);
    statreg_counter_add(&own, 3);
    statreg_release(&own.handle);
    publish(STATREG_RESET);
    assert_flat("p/calls{peer=\"kept\"}", 2);
    assert_flat(CALLS, 3);
    assert_int_equal(stat_of("p/waits{peer=\"a\"}").max, 4000000000);
    outwait(STATREG_RESET);
    assert_int_equal(statreg_snapshot_count(snapshot), 1);
    peer_stats_release(&stats);
}

/* These are the steps of STAT_EVENT. */
static struct statreg_entered_ stall(void)
{
    struct statreg_entered_ entered = statreg_member_enter_(stats.calls.family, TEXTS("a"));
    outwait(STATREG_RESET);
    return entered;
}

TEST(an_update_that_stalls_after_its_lookup_still_counts)
{
    start();
    struct statreg_entered_ entered = stall();
    statreg_counter_add((const statreg_counter *)entered.handle, 9);
    statreg_member_leave_(entered.epoch);
    publish(STATREG_RESET);
    assert_flat(CALLS, 9);
    outwait(STATREG_RESET);
    assert_absent(CALLS);
    peer_stats_release(&stats);
}

TEST(a_family_or_registry_may_go_before_its_expired_members)
{
    start();
    statreg_member_leave_(stall().epoch);
    peer_stats_release(&stats);
    outwait(STATREG_RESET);
    assert_absent(CALLS);
    statreg_registry_free(registry);
    registry = NULL;
}

static void churn(int from, int to, statreg_reader *reader)
{
    for (int i = from; i < to; i++) {
        char peer[16];
        snprintf(peer, sizeof peer, "%d", i);
        STAT_EVENT(stats, STAT_IN(calls, peer));
        STAT_EVENT(stats, STAT_IN(sizes, peer), i);
        if (i % 50 == 49) {
            pass_ms(IDLE_MS);
            assert_ok(statreg_reader_publish(reader, snapshot, 0));
        }
    }
}

TEST(churn_leaves_the_heap_level)
{
    start();
    statreg_reader *reader = new_reader(true);
    churn(0, 1000, reader);
    size_t early = heap_take_peak();
    churn(1000, 10000, reader);
    assert_in_range(heap_take_peak(), 1, early + early / 2);
    peer_stats_release(&stats);
}

enum {
    WRITERS = 3,
    READERS = 2,
    EXPIRIES = 300,
};

struct race {
    statreg_reader *readers[READERS];
    int64_t calls[READERS], sizes[READERS], waits[READERS];
    int64_t rounds, expiries, readings;
    size_t keys;
};

/* As if preempted, for as many readings of both readers. A key needs 3 or so to go. */
static void stall_for(const struct race *race, int64_t readings)
{
    int64_t until = __atomic_load_n(&race->readings, __ATOMIC_RELAXED) + readings;
    do
        nanosleep(&(struct timespec){.tv_nsec = 1}, NULL);
    while (__atomic_load_n(&race->readings, __ATOMIC_RELAXED) < until);
}

static void write_to_random_peers(void *context, size_t thread)
{
    struct race *race = context;
    uint64_t random = thread;
    while (__atomic_load_n(&race->expiries, __ATOMIC_RELAXED) < EXPIRIES) {
        char peer[2] = {(char)('a' + next_random(&random) % 26)};
        STAT_DURATION(stats, STAT_IN(waits, peer));
        STAT_EVENT(stats, STAT_IN(sizes, peer), 100);
        struct statreg_entered_ entered = statreg_member_enter_(stats.calls.family, TEXTS(peer));
        stall_for(race, (int64_t)(next_random(&random) % 6));
        statreg_counter_add((const statreg_counter *)entered.handle, 1);
        statreg_member_leave_(entered.epoch);
        statreg_counter own;
        statreg_family_open(&own.handle, stats.calls.family, STATREG_COUNTER, TEXTS(peer), 1);
        statreg_counter_add(&own, 1);
        statreg_release(&own.handle);
        __atomic_fetch_add(&race->rounds, 1, __ATOMIC_RELAXED);
    }
}

static void read_all(void *context)
{
    struct race *race = context;
    for (size_t i = 0; i < READERS; i++) {
        pass_ms(IDLE_MS);
        assert_ok(statreg_reader_publish(race->readers[i], snapshot, STATREG_RESET));
        race->calls[i] += total_of("p/calls");
        race->sizes[i] += total_of("p/sizes");
        race->waits[i] += total_of("p/waits");
    }
    __atomic_fetch_add(&race->expiries, statreg_snapshot_count(snapshot) < race->keys,
                       __ATOMIC_RELAXED);
    race->keys = statreg_snapshot_count(snapshot);
    __atomic_fetch_add(&race->readings, 1, __ATOMIC_RELAXED);
}

TEST(updates_that_race_with_expiry_reach_every_reader)
{
    start();
    struct race race = {.readers = {new_reader(false), new_reader(false)}};
    run_threads(WRITERS, write_to_random_peers, read_all, &race);
    read_all(&race);
    for (size_t i = 0; i < READERS; i++) {
        assert_int_equal(race.calls[i], 2 * race.rounds);
        assert_int_equal(race.sizes[i], race.rounds);
        assert_int_equal(race.waits[i], race.rounds);
    }
    peer_stats_release(&stats);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(an_idle_member_goes_on_time_and_returns_from_nothing),
        WITH_FIXTURE(a_total_continues_unless_its_reader_has_seen_it_go),
        WITH_FIXTURE(expiry_waits_for_a_slow_reader_rather_than_lose_its_counts),
        WITH_FIXTURE(a_key_that_is_released_over_and_over_does_not_hold_up_expiry),
        WITH_FIXTURE(handles_and_durations_outlast_the_idle_time),
        WITH_FIXTURE(an_update_that_stalls_after_its_lookup_still_counts),
        WITH_FIXTURE(a_family_or_registry_may_go_before_its_expired_members),
        WITH_FIXTURE(churn_leaves_the_heap_level),
        WITH_FIXTURE(updates_that_race_with_expiry_reach_every_reader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
