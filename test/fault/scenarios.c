/* With profile.c, these reach every allocation in lib/. A new one needs a row in the last table. */
#include <pthread.h>

#include "any_stat.h"
#include "sample_stats.h"
#include "starve.h"

static struct any_stat stats[VARIETIES];

static void open_all(statreg_registry *home)
{
    for (size_t i = 0; i < VARIETIES; i++)
        assert_ok(any_open(&stats[i], home, varieties[i].name, &varieties[i]));
}

static void record_all(int64_t value)
{
    for (size_t i = 0; i < VARIETIES; i++)
        any_record(&stats[i], value, 1);
}

static void release_all(void)
{
    for (size_t i = 0; i < VARIETIES; i++)
        statreg_release(&stats[i].handle);
}

static int64_t flat_or_zero(const char *key)
{
    return flat_error(key) == -ENOENT ? 0 : flat_value(key);
}

static int64_t drops(void)
{
    return flat_or_zero("statreg/dropped/no_memory");
}

/* Asserts that the snapshot has so many samples, of such a sum, for each variety that counts. */
static void assert_all(uint64_t count, int64_t sum)
{
    for (size_t i = 0; i < VARIETIES; i++) {
        struct statreg_stat stat = stat_of(varieties[i].name);
        uint64_t binned = 0;
        for (size_t bin = 0; bin < stat.bin_count; bin++)
            binned += stat.bins[bin];
        if (stat.kind == STATREG_GAUGE || stat.kind == STATREG_REAL_GAUGE) {
            assert_int_equal(stat.count, stat.options->range ? count : 0);
        } else if (stat.kind == STATREG_COUNTER || stat.kind == STATREG_DETAILED) {
            assert_int_equal(stat.value, sum);
            assert_int_equal(binned, stat.kind == STATREG_DETAILED ? sum : 0);
        } else {
            assert_int_equal(stat.count, count);
            assert_int_equal(stat.sum.low, sum);
            assert_int_equal(binned, stat.kind == STATREG_HISTOGRAM ? count : 0);
        }
    }
}

static const char *numbered(const char *prefix, int number)
{
    static char key[32];
    snprintf(key, sizeof key, "%s%d", prefix, number);
    return key;
}

static statreg_reader *new_filtered_reader(bool cumulative)
{
    static const char *const patterns[] = {"*", "!hidden"};
    return statreg_reader_new(registry, &(struct statreg_reader_options){.patterns = patterns,
                                                                         .pattern_count = 2,
                                                                         .cumulative = cumulative});
}

static void objects_are_made_whole_or_not_at_all(void)
{
    statreg_registry *other;
    statreg_snapshot *spare;
    statreg_reader *reader;
    if (!FAILS_TO_MAKE(other = statreg_registry_new()))
        statreg_registry_free(other);
    if (!FAILS_TO_MAKE(spare = statreg_snapshot_new()))
        statreg_snapshot_free(spare);
    if (!FAILS_TO_MAKE(reader = new_filtered_reader(false))) {
        assert_ok(statreg_add(registry, "hidden", 1));
        assert_ok(statreg_reader_publish(reader, snapshot, 0));
        assert_absent("hidden");
    }
}

static void a_failed_open_is_counted_and_harmless(void)
{
    size_t failures = 0;
    for (size_t i = 0; i < VARIETIES; i++)
        failures += FAILS(any_open(&stats[i], registry, varieties[i].name, &varieties[i]));
    record_all(5);
    publish(STATREG_RESET);
    assert_int_equal(drops(), failures);
    assert_int_equal(statreg_snapshot_count(snapshot), VARIETIES - failures + (failures > 0));

    release_all();
    open_all(registry);
    record_all(7);
    publish(0);
    assert_all(1, 7);
}

static void a_group_keeps_the_fields_that_opened(void)
{
    struct sample_stats group;
    const struct statreg_label label = {"shard", "1"};
    bool failed = FAILS(sample_stats_init_in(&group, registry, "g", &label, 1));
    sample_stats_record(&group, 7);
    publish(0);
    sample_stats_release(&group);

    int64_t fields = 0;
    struct statreg_stat stat;
    for (size_t i = 0; statreg_snapshot_at(snapshot, i, &stat) == 0; i++)
        fields += stat.options->group && (stat.value == 7 || stat.sum.low == 7);
    assert_int_equal(fields + drops(), 5);
    assert_true(failed || fields == 5);

    /* Fills the pool of instances, which would otherwise look like a leak. */
    for (int i = 0; i < 300; i++) {
        assert_ok(sample_stats_init_in(&group, registry, "g", &label, 1));
        sample_stats_release(&group);
    }
}

/* The keys pass the point where the table, the blocks and the lane all have to grow. */
static void an_add_by_name_counts_or_fails(void)
{
    enum {
        FED = 240,
        KEYS = 270
    };
    bool failed[KEYS] = {false};
    int64_t failures = 0;
    for (int i = 0; i < FED; i++)
        assert_ok(statreg_add(registry, numbered("key", i), i + 1));
    for (int i = FED; i < KEYS; i++)
        failures += failed[i] = FAILS(statreg_add(registry, numbered("key", i), i + 1));
    statreg_slot *slot;
    bool no_slot = FAILS(statreg_slot_get(registry, "slot", &slot));
    statreg_slot_add(slot, 1);

    publish(0);
    for (int i = 0; i < KEYS; i++)
        assert_int_equal(flat_or_zero(numbered("key", i)), failed[i] ? 0 : i + 1);
    assert_int_equal(flat_or_zero("slot"), !no_slot);
    assert_int_equal(drops(), failures + no_slot);
}

static void *record_ones(void *unused)
{
    STARVED(record_all(1));
    return unused;
}

/* A counter falls back on its slot, and a gauge's value needs no memory. */
static void a_sample_is_recorded_or_counted_as_dropped(void)
{
    pthread_t thread;
    open_all(registry);
    assert_ok(pthread_create(&thread, NULL, record_ones, NULL));
    assert_ok(pthread_join(thread, NULL));
    record_ones(NULL);
    publish(0);

    int64_t lost = 2 - flat_value("detailed");
    for (size_t i = 0; i < VARIETIES; i++) {
        struct statreg_stat stat = stat_of(varieties[i].name);
        if (stat.options->range || stat.kind == STATREG_AVG || stat.kind == STATREG_STDDEV ||
            stat.kind == STATREG_HISTOGRAM)
            lost += 2 - (int64_t)stat.count;
    }
    assert_int_equal(drops(), lost);
    assert_flat("counter", 2);
    assert_flat("ranged_gauge", 1);
    assert_flat("detailed/b", flat_value("detailed"));
}

static void details_are_added_whole_or_not_at_all(void)
{
    static const char *const names[] = {"a", "b", "c"};
    struct statreg_options options = {.details = names, .detail_count = 1};
    statreg_detailed first, second;
    assert_ok(statreg_detailed_open(&first, registry, "d", &options));
    size_t named = FAILS(statreg_set_details(&first, names, 2)) ? 1 : 2;
    options.detail_count = 3;
    if (!FAILS(statreg_detailed_open(&second, registry, "d", &options)))
        named = 3;
    statreg_detailed_add(&first, 7, named - 1);
    publish(0);
    struct statreg_stat stat = stat_of("d");
    assert_int_equal(stat.options->detail_count, named);
    assert_int_equal(statreg_stat_bin(&stat, named - 1), 7);
}

static void a_failed_first_publish_leaves_the_snapshot_empty(void)
{
    open_all(registry);
    record_all(7);
    if (FAILS(statreg_publish(registry, snapshot, STATREG_RESET))) {
        assert_int_equal(statreg_snapshot_count(snapshot), 0);
        publish(0);
    }
    assert_all(1, 7);
}

static void a_failed_publish_changes_nothing(void)
{
    const unsigned flags = STATREG_RESET | STATREG_RESET_GAUGES;
    statreg_reader *reader = new_filtered_reader(false);
    assert_ok(statreg_add(registry, "old", 1));
    publish(0);
    open_all(registry);
    record_all(7);
    for (size_t i = 0; i < VARIETIES; i++)
        if (stats[i].kind == STATREG_HISTOGRAM)
            any_record(&stats[i], -1, 0);

    if (FAILS(statreg_publish(registry, snapshot, flags))) {
        assert_int_equal(statreg_snapshot_count(snapshot), 1);
        assert_flat("old", 1);
        publish(flags);
    }
    assert_all(1, 7);
    assert_flat("gauge", 7);
    assert_flat("statreg/dropped/negative", 3);

    /* Far from the first sample, so that every histogram needs more buckets. */
    record_all(1000000);
    if (FAILS(statreg_reader_publish(reader, snapshot, flags))) {
        assert_all(1, 7);
        assert_ok(statreg_reader_publish(reader, snapshot, flags));
    }
    assert_all(2, 1000007);
    publish(0);
    assert_all(1, 1000000);
    assert_int_equal(drops(), 0);
}

static void a_failed_update_adds_nothing(void)
{
    static const char *const other_order[] = {"b", "z"};
    statreg_detailed detailed;
    statreg_registry *source = statreg_registry_new();
    open_all(source);
    record_all(7);
    assert_ok(statreg_publish(source, snapshot, 0));
    statreg_registry_free(source);

    struct statreg_options options = {.details = other_order, .detail_count = 2};
    assert_ok(statreg_detailed_open(&detailed, registry, "detailed", &options));
    if (FAILS(statreg_update(registry, snapshot)))
        assert_ok(statreg_update(registry, snapshot));
    publish(0);
    assert_all(1, 7);
    assert_flat("detailed/b", 7);
}

static void a_failed_restart_forgets_nothing(void)
{
    open_all(registry);
    record_all(7);
    bool failed = FAILS(statreg_restart(registry));
    publish(0);
    assert_all(failed, failed ? 7 : 0);
}

static void released_keys_are_read_once_and_go_later(void)
{
    statreg_reader *reader = new_filtered_reader(true);
    open_all(registry);
    record_all(7);
    STARVED(release_all());
    publish(STATREG_RESET);
    assert_all(1, 7);
    if (FAILS(statreg_reader_publish(reader, snapshot, 0)))
        assert_ok(statreg_reader_publish(reader, snapshot, 0));
    assert_all(1, 7);
    STARVED(statreg_reader_free(reader));

    publish(STATREG_RESET);
    assert_int_equal(statreg_snapshot_count(snapshot), 0);
    /* Only a key that has gone can change its kind. */
    assert_ok(statreg_add(registry, "avg", 1));
}

static void an_evicted_key_is_counted(void)
{
    enum {
        KEYS = 12
    };
    assert_ok(statreg_set_released_limit(registry, 4));
    for (int i = 0; i < KEYS; i++) {
        statreg_counter counter;
        assert_ok(statreg_counter_open(&counter, registry, numbered("key", i), NULL));
        statreg_counter_add(&counter, 1);
        STARVED(statreg_release(&counter.handle));
    }
    publish(0);
    int64_t kept = 0;
    for (int i = 0; i < KEYS; i++)
        kept += flat_or_zero(numbered("key", i));
    assert_int_equal(kept + flat_or_zero("statreg/dropped/unread_keys"), KEYS);
}

/* So many removals that the table is rebuilt to shed its tombstones. */
static void a_table_that_cannot_be_rebuilt_still_works(void)
{
    assert_ok(statreg_add(registry, "kept", 1));
    for (int i = 0; i < 4200; i++) {
        statreg_counter counter;
        assert_ok(statreg_counter_open(&counter, registry, numbered("key", i), NULL));
        statreg_release(&counter.handle);
    }
    statreg_reader *reader = statreg_reader_new(registry, NULL);
    publish(STATREG_RESET);
    STARVED(statreg_reader_free(reader));

    assert_ok(statreg_add(registry, "kept", 2));
    publish(0);
    assert_int_equal(statreg_snapshot_count(snapshot), 1);
    assert_flat("kept", 2);
}

/* The family's table starts with the first member, and grows before the last. */
static void a_member_is_found_or_counted_as_dropped(void)
{
    enum {
        MEMBERS = 35,
        STARVED_AT_EACH_END = 3
    };
    statreg_family *family;
    if (FAILS_TO_MAKE(family = statreg_family_new(registry, STATREG_COUNTER, "f",
                                                  (const char *[]){"n"}, 1, NULL)))
        return;
    for (int i = 0; i < MEMBERS; i++) {
        allocator.watching = i < STARVED_AT_EACH_END || i >= MEMBERS - STARVED_AT_EACH_END;
        const statreg_counter *member =
            statreg_counter_in(family, (const char *[]){numbered("", i)});
        allocator.watching = false;
        statreg_counter_add(member, 1);
    }
    for (int i = 0; i < MEMBERS; i++)
        statreg_counter_add(statreg_counter_in(family, (const char *[]){numbered("", i)}), 1);
    STARVED(statreg_family_free(family));

    publish(STATREG_RESET);
    int64_t counted_or_dropped = 0;
    struct statreg_stat stat;
    for (size_t i = 0; statreg_snapshot_at(snapshot, i, &stat) == 0; i++)
        counted_or_dropped += stat.value;
    assert_int_equal(counted_or_dropped, 2 * MEMBERS);
    size_t drop_counters = drops() > 0;
    publish(0);
    assert_int_equal(statreg_snapshot_count(snapshot), drop_counters);
}

STAT_GROUP(peer_stats, STAT_EXPIRING_FAMILY(1, STAT_EXPORTED(calls), "peer"));

static void a_member_expires_whole_or_stays(void)
{
    struct peer_stats group;
    use_fake_clock();
    /* Fills the pool of instances, which would otherwise differ by whether init took one. */
    for (int i = 0; i < 260; i++) {
        assert_ok(peer_stats_init_in(&group, registry, "p", NULL, 0));
        peer_stats_release(&group);
    }
    bool failed = FAILS(peer_stats_init_in(&group, registry, "p", NULL, 0));
    STAT_EVENT(group, STAT_IN(calls, "idle"));
    publish(0);
    fake_now_ns += 1000000;
    STAT_EVENT(group, STAT_IN(calls, "busy"));
    STARVED(statreg_publish(registry, snapshot, 0));
    STAT_EVENT(group, STAT_IN(calls, "idle"));
    publish(0);
    assert_int_equal(flat_or_zero("p/calls{peer=\"idle\"}"), failed ? 0 : 2);
    assert_int_equal(flat_or_zero("p/calls{peer=\"busy\"}"), !failed);
    peer_stats_release(&group);
}

static int64_t count_calls(void *calls)
{
    return ++*(int64_t *)calls;
}

static void a_watch_is_made_whole_or_not_at_all(void)
{
    int64_t calls = 0;
    statreg_watch *watch;
    bool failed =
        FAILS_TO_MAKE(watch = statreg_watch_new(registry, "w", NULL, count_calls, &calls));
    if (FAILS(statreg_publish(registry, snapshot, 0)))
        publish(0);
    assert_int_equal(calls == 0, failed);
    assert_int_equal(flat_or_zero("w"), calls);
    STARVED(statreg_watch_free(watch));
    publish(STATREG_RESET);
    publish(0);
    assert_absent("w");
}

static void a_page_is_written_whole_or_not_at_all(void)
{
    char text[512] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");
    assert_ok(setvbuf(stream, NULL, _IONBF, 0));
    assert_ok(statreg_add(registry, "x", 1));
    assert_ok(statreg_add(registry, "x_total", 2));
    publish(0);
    if (FAILS(statreg_snapshot_write(snapshot, STATREG_PROMETHEUS, stream))) {
        assert_int_equal(ftell(stream), 0);
        assert_ok(statreg_snapshot_write(snapshot, STATREG_PROMETHEUS, stream));
    }
    assert_ok(fclose(stream));
    assert_non_null(strstr(text, "x_total{statreg_key=\"x_total\"} 2\n"));
}

static void a_tree_is_written_whole_or_not_at_all(void)
{
    static const enum statreg_format formats[] = {
        STATREG_TABLE,       STATREG_JSON,   STATREG_CSV,      STATREG_TIMERS_FLAT,
        STATREG_TIMERS_JSON, STATREG_FOLDED, STATREG_DOGSTATSD};
    struct statreg_stat leaf = {.name = "timer/a/b/leaf", .kind = STATREG_TIMER, .sum.low = 7};
    assert_ok(statreg_update_stat(registry, &leaf));
    publish(0);
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        char text[1024] = "";
        FILE *stream = fmemopen(text, sizeof text, "w");
        assert_ok(setvbuf(stream, NULL, _IONBF, 0));
        if (FAILS(statreg_snapshot_write(snapshot, formats[i], stream))) {
            assert_int_equal(ftell(stream), 0);
            assert_ok(statreg_snapshot_write(snapshot, formats[i], stream));
        }
        assert_ok(fclose(stream));
        assert_non_null(strstr(text, "leaf"));
    }
}

static void a_window_loses_no_count(void)
{
    statreg_window *window;
    if (FAILS_TO_MAKE(window = statreg_window_new(registry, NULL)))
        return;
    open_all(registry);
    record_all(5);
    (void)FAILS(statreg_window_tick(window));
    record_all(5);
    assert_ok(statreg_window_tick(window));
    if (FAILS(statreg_window_read(window, 0, snapshot)))
        assert_ok(statreg_window_read(window, 0, snapshot));
    assert_all(2, 10);
    statreg_window_free(window);

    window = statreg_window_new(NULL, NULL);
    for (int i = 0; i < 2; i++) {
        record_all(5);
        publish(0);
        if (FAILS(statreg_window_add(window, snapshot)))
            assert_ok(statreg_window_add(window, snapshot));
    }
    assert_ok(statreg_window_read(window, 0, snapshot));
    assert_all(4, 20);
    statreg_window_free(window);
    release_all();
}

const struct scenario scenarios[] = {
    SCENARIO(objects_are_made_whole_or_not_at_all),
    SCENARIO(a_failed_open_is_counted_and_harmless),
    SCENARIO(a_group_keeps_the_fields_that_opened),
    SCENARIO(an_add_by_name_counts_or_fails),
    SCENARIO(a_sample_is_recorded_or_counted_as_dropped),
    SCENARIO(details_are_added_whole_or_not_at_all),
    SCENARIO(a_failed_first_publish_leaves_the_snapshot_empty),
    SCENARIO(a_failed_publish_changes_nothing),
    SCENARIO(a_failed_update_adds_nothing),
    SCENARIO(a_failed_restart_forgets_nothing),
    SCENARIO(released_keys_are_read_once_and_go_later),
    SCENARIO(an_evicted_key_is_counted),
    SCENARIO(a_table_that_cannot_be_rebuilt_still_works),
    SCENARIO(a_member_is_found_or_counted_as_dropped),
    SCENARIO(a_member_expires_whole_or_stays),
    SCENARIO(a_watch_is_made_whole_or_not_at_all),
    SCENARIO(a_page_is_written_whole_or_not_at_all),
    SCENARIO(a_tree_is_written_whole_or_not_at_all),
    SCENARIO(a_window_loses_no_count),
};
const size_t scenario_count = COUNT_OF(scenarios);
