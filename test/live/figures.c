/* What a reader outside the process sees. */
#include <pthread.h>
#include <sys/stat.h>

#include "example.h"

TEST(everything_is_there_after_a_kill)
{
    start_writer(record_example);
    assert_true(live_info().alive);
    assert_int_equal(live_info().pid, writer);
    assert_string_equal(open_scopes(false), "main 0 stuck\nmain 1 here\n");
    kill_writer();
    assert_example();
}

TEST(a_stored_file_of_version_1_opens_whole)
{
    size_t size;
    uint64_t *bytes = load_example(&size);
    assert_non_null(live = statreg_live_open(store_file(bytes, size)));
    free(bytes);
    assert_example();
    assert_string_equal(live_info().command, "make-live-example");
}

static void record_reals(void)
{
    const struct statreg_options options = {
        .decimals = 3, .real_bounds = (const double[]){0.25}, .bound_count = 1};
    statreg_real_counter counter;
    statreg_real_histogram histogram;
    REQUIRE(statreg_real_counter_open(&counter, statreg_global(), "joules", NULL) == 0);
    REQUIRE(statreg_real_histogram_open(&histogram, statreg_global(), "wait", &options) == 0);
    for (;;) {
        statreg_real_counter_add(&counter, 0.1);
        statreg_real_histogram_record(&histogram, 0.5);
        hand_over();
    }
}

TEST(real_figures_keep_their_decimals)
{
    start_writer(record_reals);
    for (int step = 1; step < 4; step++, resume_writer()) {
        read_live();
        struct statreg_stat joules = stat_of("joules"), wait = stat_of("wait");
        assert_int_equal(joules.kind, STATREG_REAL_COUNTER);
        assert_int_equal(joules.value, 100000 * step);
        assert_close(statreg_stat_sum(&wait), 0.5 * step, 0);
        assert_int_equal(statreg_stat_bucket_bound(&wait, 0), 250);
        assert_int_equal(statreg_stat_bin(&wait, 1), step);
    }
}

static void record_a_ratio(void)
{
    const struct statreg_options options = {.ratio = "rate = hits / lookups"};
    statreg_counter hits;
    REQUIRE(statreg_counter_open(&hits, statreg_global(), "hits", &options) == 0);
    statreg_counter_add(&hits, 1);
    REQUIRE(statreg_add(statreg_global(), "lookups", 4) == 0);
    hand_over();
}

TEST(a_ratio_is_declared_in_the_file)
{
    start_writer(record_a_ratio);
    read_live();
    statreg_ratios *ratios = statreg_ratios_new(snapshot);
    assert_non_null(statreg_ratios_at(ratios, 0));
    assert_close(statreg_ratios_at(ratios, 0)->value, 0.25, 0);
    statreg_ratios_free(ratios);
}

enum {
    COUNTERS = 5000 /* so that the lane's array is replaced */
};

static void change_in_steps(void)
{
    static statreg_counter counters[COUNTERS];
    statreg_histogram histogram;
    statreg_slot *slot;
    char name[16];
    REQUIRE(statreg_histogram_open(&histogram, statreg_global(), "histogram", NULL) == 0);
    REQUIRE(statreg_slot_get(statreg_global(), "slot", &slot) == 0);
    for (int step = 1;; step++) {
        for (int i = 0; i < (step < 4 ? 1 : COUNTERS); i++) {
            snprintf(name, sizeof name, "%d", i);
            if (step == (i ? 4 : 1))
                REQUIRE(statreg_counter_open(&counters[i], statreg_global(), name, NULL) == 0);
            statreg_counter_add(&counters[i], i + 1);
        }
        statreg_histogram_record(&histogram, INT64_C(1) << 4 * step);
        statreg_slot_add(slot, 2);
        if (step % 3 == 0)
            REQUIRE(statreg_publish(statreg_global(), snapshot, STATREG_RESET) == 0);
        if (step % 4 == 2)
            REQUIRE(statreg_restart(statreg_global()) == 0);
        hand_over();
    }
}

TEST(later_readings_follow_changes_but_not_resets)
{
    start_writer(change_in_steps);
    for (int step = 1; step < 9; step++, resume_writer()) {
        read_live();
        assert_ok(statreg_snapshot_filter(snapshot, (const char *[]){"!process_*"}, 1));
        assert_int_equal(statreg_snapshot_count(snapshot), step < 4 ? 3 : COUNTERS + 2);
        assert_flat("0", step);
        assert_flat("slot", 2 * step);
        assert_flat("histogram/count", step);
        assert_int_equal(stat_of("histogram").max, INT64_C(1) << 4 * step);
        if (step >= 4)
            assert_flat("4999", 5000 * (step - 3));
    }
}

static void open_descriptors_in_steps(void)
{
    REQUIRE(statreg_add(statreg_global(), "process_threads", 77) == 0);
    for (;; REQUIRE(dup(STDERR_FILENO) >= 0))
        hand_over();
}

TEST(a_process_that_makes_no_call_has_its_series_while_it_lives)
{
    start_writer(open_descriptors_in_steps);
    read_live();
    assert_int_equal(statreg_snapshot_count(snapshot), STATREG_TUNED_ ? 8 : 1);
    assert_flat("process_threads", 77);
    if (!STATREG_TUNED_)
        return;
    int64_t fds = flat_value("process_open_fds"), cpu = stat_of("process_cpu_seconds_total").value;
    assert_true(cpu > 0 && flat_value("process_resident_memory_bytes") > 0);
    resume_writer();
    read_live();
    assert_flat("process_open_fds", fds + 1);
    assert_true(stat_of("process_cpu_seconds_total").value >= cpu);
    kill_writer();
    read_live();
    assert_int_equal(statreg_snapshot_count(snapshot), 1);
}

static int64_t read_forty(void *unused)
{
    (void)unused;
    return 40;
}

static void publish_watches_once(void)
{
    REQUIRE(statreg_watch_new_counter(statreg_global(), "theirs", NULL, read_forty, NULL));
    REQUIRE(statreg_watch_process(statreg_global()) == 0);
    REQUIRE(statreg_publish(statreg_global(), snapshot, STATREG_RESET) == 0);
    REQUIRE(statreg_watch_process(statreg_global()) == 0);
    REQUIRE(dup(STDERR_FILENO) >= 0);
    hand_over();
}

TEST(what_a_process_published_of_itself_shows_once_it_is_dead)
{
    start_writer(publish_watches_once);
    read_live();
    /* The portable mode has three series, and shows the ages of the two limits. */
    assert_int_equal(statreg_snapshot_count(snapshot), STATREG_TUNED_ ? 9 : 6);
    if (!STATREG_TUNED_)
        return;
    int64_t fds = flat_value("process_open_fds"), cpu = stat_of("process_cpu_seconds_total").value;
    kill_writer();
    read_live();
    assert_flat("process_open_fds", fds - 1);
    assert_in_range(stat_of("process_cpu_seconds_total").value, 1, cpu);
    assert_flat("theirs", 40);
}

static void count_once(void)
{
    REQUIRE(statreg_add(statreg_global(), "child", 1) == 0);
}

static void fork_after_publishing(void)
{
    REQUIRE(statreg_watch_process(statreg_global()) == 0);
    REQUIRE(statreg_publish(statreg_global(), snapshot, 0) == 0);
    in_child(count_once);
    hand_over();
}

TEST(a_childs_file_has_none_of_its_parents_series)
{
    start_writer(fork_after_publishing);
    assert_ok(unlink(live_info().path));
    assert_int_equal(read_directory(), 1);
    assert_flat("child", 1);
    assert_absent("process_open_fds");
    assert_int_equal(stat_of("process_cpu_seconds_total").value, 0);
}

static void merge_own_figures(void)
{
    record_example();
    REQUIRE(statreg_publish(statreg_global(), snapshot, 0) == 0);
    REQUIRE(statreg_update(statreg_global(), snapshot) == 0);
}

TEST(a_merged_snapshot_counts_once)
{
    start_writer(merge_own_figures);
    read_live();
    assert_flat("x/counter", 651);
    assert_flat("x/avg/count", 8);
    assert_flat("x/stddev/sum", 651);
    assert_flat("x/detailed", 651);
    assert_flat("x/detailed/miss", 650);
    assert_flat("x/histogram/count", 8);
    assert_flat("x/bounded/sum", 651);
    assert_flat("x/region/work", 8);
    assert_flat("timer/step/count", 4);
    assert_flat("slot", 211);
}

static int64_t count_calls(void *calls)
{
    return ++*(int64_t *)calls;
}

static void watch_then_publish(void)
{
    static int64_t calls;
    REQUIRE(statreg_watch_new(statreg_global(), "calls", NULL, count_calls, &calls));
    hand_over();
    REQUIRE(statreg_publish(statreg_global(), snapshot, 0) == 0);
}

TEST(a_callback_gauge_shows_its_last_value_and_its_age)
{
    start_writer(watch_then_publish);
    read_live();
    assert_absent("calls");
    uint64_t before = system_ns(CLOCK_REALTIME);
    resume_writer();
    for (int reading = 0; reading < 2; reading++) {
        usleep(2000);
        read_live();
        double age = stat_of("statreg/live/age_seconds{key=\"calls\"}").real;
        assert_flat("calls", 1);
        assert_true(age >= 0.002 * (reading + 1));
        assert_true(age <= (double)(system_ns(CLOCK_REALTIME) - before) / 1e9);
    }
}

static void *overflow_ring_and_stall(void *unused)
{
    REQUIRE(statreg_trace_name_thread("worker") == 0);
    for (int i = 0; i < 20; i++)
        statreg_trace_counter("round", i);
    STAT_SCOPE("wait");
    for (;;)
        hand_over();
    return unused;
}

static void stall_two_threads(void)
{
    pthread_t thread;
    REQUIRE(statreg_trace_start(8) == 0);
    STAT_SCOPE("join");
    REQUIRE(pthread_create(&thread, NULL, overflow_ring_and_stall, NULL) == 0);
    pthread_join(thread, NULL);
}

static int take_open_time(void *ns, const struct statreg_open_scope *scope)
{
    *(uint64_t *)ns = scope->open_ns;
    return 7;
}

TEST(a_living_process_shows_where_it_is_and_its_last_events)
{
    uint64_t before = system_ns(CLOCK_MONOTONIC), ns;
    statreg_capture *capture = statreg_capture_new();
    start_writer(stall_two_threads);
    assert_string_equal(open_scopes(false), "- 0 join\nworker 0 wait\n");
    usleep(4000);
    assert_int_equal(statreg_live_each_scope(live, take_open_time, &ns), 7);
    assert_in_range(ns, 2000000, 2 * (system_ns(CLOCK_MONOTONIC) - before));
    assert_ok(statreg_live_capture(live, capture));
    assert_int_equal(statreg_capture_count(capture), 8);
    assert_int_equal(statreg_capture_lost(capture), 12);
    assert_true(statreg_capture_at(capture, 0)->value == 12);
    statreg_capture_free(capture);
}

static void stall_after_a_switch(void)
{
    const struct statreg_argument user = {"user", .text = "ann"};
    REQUIRE(statreg_trace_start(8) == 0);
    use_fake_clock();
    fake_now_ns = 100;
    STAT_SCOPE("scheduler");
    statreg_fiber_switch(statreg_fiber_new());
    fake_now_ns = 200;
    statreg_scope_begin("request");
    statreg_trace_arguments(&user, 1);
    fake_now_ns = 300;
    statreg_fiber_switch(NULL);
    statreg_trace_instant("stalled");
    hand_over();
}

TEST(a_dead_process_shows_a_waiting_fiber_and_the_true_age_of_its_scheduler)
{
    char json[2048];
    statreg_capture *capture = statreg_capture_new();
    FILE *stream = fmemopen(json, sizeof json, "w");
    start_writer(stall_after_a_switch);
    kill_writer();
    assert_string_equal(open_scopes(true), "- 0 scheduler 200\n");
    assert_ok(statreg_live_capture(live, capture));
    assert_non_null(statreg_capture_unfinished(capture, 1));
    assert_null(statreg_capture_unfinished(capture, 2));
    assert_ok(statreg_capture_write(capture, stream));
    assert_ok(fclose(stream));
    assert_non_null(strstr(json, "\"args\":{\"user\":\"ann\",\"unfinished\":true}"));
    statreg_capture_free(capture);
}

static void stall_in_a_new_scope(void)
{
    use_fake_clock();
    fake_now_ns = 100;
    STAT_SCOPE("outer");
    fake_now_ns = 300;
    STAT_SCOPE("inner");
    hand_over();
}

TEST(the_scope_that_a_process_died_in_begins_before_its_parent_ends)
{
    statreg_capture *capture = statreg_capture_new();
    start_writer(stall_in_a_new_scope);
    kill_writer();
    assert_ok(statreg_live_capture(live, capture));
    for (size_t i = 0; i < 2; i++) {
        const struct statreg_event *span = statreg_capture_unfinished(capture, i);
        assert_non_null(span);
        assert_int_equal(span->time_ns + span->duration_ns, 301);
    }
    statreg_capture_free(capture);
}

static void use_a_name_twice(void)
{
    for (int64_t sample = 5; sample <= 6; sample++) {
        statreg_stddev stddev;
        struct statreg_stat stat;
        REQUIRE(statreg_stddev_open(&stddev, statreg_global(), "twice", NULL) == 0);
        statreg_stddev_record(&stddev, sample);
        statreg_release(&stddev.handle);
        REQUIRE(statreg_publish(statreg_global(), snapshot, STATREG_RESET) == 0);
        REQUIRE(statreg_snapshot_find(snapshot, "twice", &stat) == 0);
        REQUIRE(stat.count == 1 && stat.offset == sample);
        REQUIRE(statreg_publish(statreg_global(), snapshot, STATREG_RESET) == 0);
    }
}

TEST(a_key_that_comes_back_is_new_inside_and_goes_on_outside)
{
    start_writer(use_a_name_twice);
    read_live();
    assert_flat("twice/sum", 11);
}

enum {
    KEYS_A_STEP = 1000
};

static void churn(void)
{
    REQUIRE(statreg_set_released_limit(statreg_global(), 16) == 0);
    for (int i = 1;; i++) {
        char id[16];
        const struct statreg_options options = {.labels = &(struct statreg_label){"id", id},
                                                .label_count = 1};
        statreg_counter counter, unlabelled;
        statreg_histogram histogram;
        snprintf(id, sizeof id, "%08d", i);
        REQUIRE(statreg_counter_open(&counter, statreg_global(), "counter", &options) == 0);
        REQUIRE(statreg_counter_open(&unlabelled, statreg_global(), id, NULL) == 0);
        REQUIRE(statreg_histogram_open(&histogram, statreg_global(), "histogram", &options) == 0);
        statreg_counter_add(&counter, 2);
        statreg_counter_add(&unlabelled, 3);
        statreg_histogram_record(&histogram, 5);
        statreg_release(&counter.handle);
        statreg_release(&unlabelled.handle);
        statreg_release(&histogram.handle);
        if (i % KEYS_A_STEP == 0)
            hand_over();
    }
}

static int64_t total_of(const char *prefix)
{
    int64_t total = 0;
    struct statreg_stat stat;
    for (size_t i = 0; statreg_snapshot_at(snapshot, i, &stat) == 0; i++)
        if (strncmp(stat.key, prefix, strlen(prefix)) == 0)
            total += stat.value + (int64_t)stat.sum.low;
    return total;
}

TEST(key_churn_loses_no_count_and_does_not_grow_the_file)
{
    struct stat first, last;
    start_writer(churn);
    for (int step = 1; step < 8; step++, resume_writer()) {
        read_live();
        assert_int_equal(total_of("counter{"), 2 * KEYS_A_STEP * step);
        assert_int_equal(total_of("0") + total_of("statreg/live/released_total"),
                         3 * KEYS_A_STEP * step);
        assert_int_equal(total_of("histogram{"), 5 * KEYS_A_STEP * step);
        assert_in_range(live_info().keys, 1, 128);
        assert_ok(stat(live_info().path, step == 1 ? &first : &last));
    }
    assert_in_range(last.st_blocks, 1, first.st_blocks + first.st_blocks / 4);
}

static void record_with_round_bounds(void)
{
    statreg_histogram histogram;
    REQUIRE(statreg_histogram_open(&histogram, statreg_global(), "h",
                                   &(struct statreg_options){STATREG_ROUND_BOUNDS}) == 0);
    statreg_histogram_record(&histogram, 250);
    hand_over();
}

TEST(round_bounds_are_round_outside)
{
    start_writer(record_with_round_bounds);
    read_live();
    char *page = snapshot_text(snapshot, STATREG_PROMETHEUS);
    assert_non_null(strstr(page, "{le=\"100.0\"} 0\nh_bucket{le=\"250.0\"} 1\n"));
    free(page);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_WRITERS(round_bounds_are_round_outside),
        WITH_WRITERS(everything_is_there_after_a_kill),
        WITH_WRITERS(a_stored_file_of_version_1_opens_whole),
        WITH_WRITERS(real_figures_keep_their_decimals),
        WITH_WRITERS(a_ratio_is_declared_in_the_file),
        WITH_WRITERS(later_readings_follow_changes_but_not_resets),
        WITH_WRITERS(a_process_that_makes_no_call_has_its_series_while_it_lives),
        WITH_WRITERS(what_a_process_published_of_itself_shows_once_it_is_dead),
        WITH_WRITERS(a_childs_file_has_none_of_its_parents_series),
        WITH_WRITERS(a_merged_snapshot_counts_once),
        WITH_WRITERS(a_callback_gauge_shows_its_last_value_and_its_age),
        WITH_WRITERS(a_living_process_shows_where_it_is_and_its_last_events),
        WITH_WRITERS(a_dead_process_shows_a_waiting_fiber_and_the_true_age_of_its_scheduler),
        WITH_WRITERS(the_scope_that_a_process_died_in_begins_before_its_parent_ends),
        WITH_WRITERS(a_key_that_comes_back_is_new_inside_and_goes_on_outside),
        WITH_WRITERS(key_churn_loses_no_count_and_does_not_grow_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
