#include "example.h"

#include <fcntl.h>
#include <inttypes.h>

static const int64_t bounds[] = {10, 100};
static const int64_t large = INT64_C(1) << 62;

STAT_GROUP(example, STAT_EXPORTED(counter, .help = "Bytes sent", .unit = "bytes"),
           STAT_AVG_EXPORTED(avg), STAT_STDDEV_EXPORTED(stddev), STAT_DETAILED_EXPORTED(detailed),
           STAT_HISTOGRAM_EXPORTED(histogram),
           STAT_HISTOGRAM_EXPORTED(bounded, .bounds = bounds, .bound_count = 2),
           STAT_REGION_EXPORTED(region, .warmup = 1), STAT_STATIC(gauge, .range = true),
           STAT_STATIC_REAL(real));

static int64_t read_level(void *context)
{
    return context ? 0 : 42;
}

static void record_round(struct example *stats, int64_t sample)
{
    STAT_EVENT(*stats, counter, sample);
    STAT_EVENT(*stats, avg, sample);
    STAT_EVENT(*stats, avg, large);
    STAT_EVENT(*stats, stddev, sample);
    STAT_EVENT(*stats, detailed, sample, 1);
    STAT_EVENT(*stats, histogram, sample);
    STAT_EVENT(*stats, histogram, large);
    STAT_EVENT(*stats, bounded, sample);
    STAT_EVENT(*stats, region, sample);
    statreg_region_add_work(&stats->region, 2);
    STAT_EVENT(*stats, gauge, -sample);
    STAT_EVENT(*stats, real, (double)sample / 8);
    STAT_SCOPE("step");
    fake_now_ns += (uint64_t)sample;
    STAT_SCOPE("solve");
    fake_now_ns += 1000;
}

static uint64_t read_clock(void *now_ns)
{
    return *(uint64_t *)now_ns;
}

void record_example(void)
{
    static struct example stats;
    statreg_registry *global = statreg_global();
    statreg_slot *slot;
    statreg_avg released;
    REQUIRE(statreg_set_clock(read_clock, &fake_now_ns) == 0 && statreg_trace_start(8) == 0);
    REQUIRE(statreg_trace_name_thread("main") == 0);
    REQUIRE(example_init_in(&stats, global, "x", NULL, 0) == 0);
    REQUIRE(statreg_watch_new(global, "level", NULL, read_level, NULL));
    REQUIRE(statreg_slot_get(global, "slot", &slot) == 0 && statreg_add(global, "slot", 1) == 0);
    const struct statreg_options labelled = {
        .labels = (const struct statreg_label[]){{"b", u8"\u00e9"}, {"a", "1"}}, .label_count = 2};
    REQUIRE(statreg_avg_open(&released, global, "released", &labelled) == 0);
    statreg_avg_record(&released, -3);
    statreg_release(&released.handle);

    /* The first two rounds end up in the cards, and the last stays in the lane. */
    record_round(&stats, 1);
    REQUIRE(statreg_set_details(&stats.detailed, (const char *[]){"hit", "miss"}, 2) == 0);
    record_round(&stats, 50);
    statreg_slot_add(slot, 10);
    REQUIRE(statreg_publish(global, snapshot, STATREG_RESET) == 0 && statreg_restart(global) == 0);
    statreg_slot_add(slot, 100);
    record_round(&stats, 300);
    statreg_scope_begin("stuck");
    fake_now_ns += 7;
    statreg_scope_begin("here");
    fake_now_ns += 20;
    statreg_trace_counter("last", 2.5);
}

static void assert_samples(const char *key, enum statreg_kind kind, uint64_t count, uint64_t sum,
                           int64_t min, int64_t max)
{
    struct statreg_stat stat = stat_of(key);
    assert_int_equal(stat.kind, kind);
    assert_int_equal(stat.count, count);
    assert_int_equal(stat.sum.low, sum);
    assert_int_equal(stat.min, min);
    assert_int_equal(stat.max, max);
    assert_false(stat.unknown.min || stat.unknown.max);
}

static void assert_figures(void)
{
    const struct statreg_options *options = stat_of("x/counter").options;
    assert_flat("x/counter", 351);
    assert_string_equal(options->help, "Bytes sent");
    assert_string_equal(options->unit, "bytes");
    assert_string_equal(options->group, "example");
    assert_string_equal(options->field, "counter");
    assert_samples("x/avg", STATREG_AVG, 6, 351 + 3 * (uint64_t)large, 0, 0);
    assert_samples("x/stddev", STATREG_STDDEV, 3, 351, 1, 300);
    assert_int_equal(stat_of("x/stddev").squares[0], 92501);
    assert_int_equal(stat_of("x/stddev").offset, 1);
    assert_flat("x/detailed", 351);
    assert_flat("x/detailed/hit", 0);
    assert_flat("x/detailed/miss", 350); /* the first came before its name */
    assert_samples("x/histogram", STATREG_HISTOGRAM, 6, 351 + 3 * (uint64_t)large, 1, large);
    assert_samples("x/bounded", STATREG_HISTOGRAM, 3, 351, 1, 300);
    const struct statreg_stat bounded = stat_of("x/bounded"), histogram = stat_of("x/histogram");
    assert_close(statreg_stat_quantile(&histogram, 0.3), 50, 0.01);
    assert_memory_equal(bounded.options->bounds, bounds, sizeof bounds);
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(statreg_stat_bin(&bounded, i), 1);
    assert_samples("x/region", STATREG_REGION, 1, 50, 50, 50);
    assert_flat("x/region/warmups", 2); /* a restart warms up again */
    assert_flat("x/region/work", 6);
    assert_samples("x/gauge", STATREG_GAUGE, 3, 0, -300, -1);
    assert_flat("x/gauge", -300);
    assert_true(stat_of("x/real").real == 37.5);
    assert_flat("slot", 111);
    assert_samples(u8"released{a=\"1\",b=\"\u00e9\"}", STATREG_AVG, 1, (uint64_t)-3, 0, 0);
    assert_flat("level", 42);
    assert_true(stat_of("statreg/live/age_seconds{key=\"level\"}").real >= 0);
    assert_samples("timer/step", STATREG_TIMER, 3, 3351, 1001, 1300);
    assert_samples("timer/step/solve", STATREG_TIMER, 3, 3000, 1000, 1000);
    assert_samples("timer/stuck/here", STATREG_TIMER, 0, 0, 0, 0);
    assert_flat("timer/sum", 3351);
    assert_false(stat_of("timer/step").parallel);
    assert_int_equal(statreg_snapshot_count(snapshot), 18);
}

static void assert_events(void)
{
    static const char *const names[] = {"solve", "step", "solve", "step", "solve", "step", "last"};
    statreg_capture *capture = statreg_capture_new();
    assert_ok(statreg_live_capture(live, capture));
    assert_int_equal(statreg_capture_count(capture), COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_string_equal(statreg_capture_at(capture, i)->name, names[i]);
        assert_string_equal(statreg_capture_at(capture, i)->track, "main");
        assert_int_equal(statreg_capture_at(capture, i)->thread, live_info().pid);
    }
    assert_int_equal(statreg_capture_at(capture, 5)->time_ns, 2051);
    assert_int_equal(statreg_capture_at(capture, 5)->duration_ns, 1300);
    assert_true(statreg_capture_at(capture, 6)->value == 2.5);
    statreg_capture_free(capture);
}

void assert_example(void)
{
    for (int reading = 0; reading < 2; reading++) {
        read_live();
        assert_figures();
    }
    assert_events();
    assert_string_equal(open_scopes(true), "main 0 stuck 27\nmain 1 here 20\n");
    assert_false(live_info().alive || live_info().incomplete);
    assert_int_equal(live_info().keys, 17);
}

uint64_t *load_example(size_t *size)
{
    FILE *text = fopen(getenv("EXAMPLE"), "r");
    assert_non_null(text);
    char token[32], *end;
    assert_int_equal(fscanf(text, "%31s", token), 1);
    *size = strtoul(token, NULL, 16);
    uint64_t *words = calloc(1, *size);
    size_t index = 0;
    while (fscanf(text, "%31s", token) == 1) {
        uint64_t word = strtoull(token, &end, 16);
        if (*end == ':')
            index = word / sizeof word;
        else
            words[index++] = word;
    }
    assert_ok(fclose(text));
    return words;
}

const char *store_file(const void *bytes, size_t size)
{
    static char path[64];
    snprintf(path, sizeof path, "%s/stored.live", live_directory);
    int fd = open(path, O_WRONLY | O_CREAT, 0600);
    assert_int_equal(write(fd, bytes, size), size);
    assert_ok(ftruncate(fd, (off_t)size));
    assert_ok(close(fd));
    return path;
}

struct lines {
    bool timed;
    char text[256], *end;
};

static int add_line(void *context, const struct statreg_open_scope *scope)
{
    struct lines *lines = context;
    lines->end += sprintf(lines->end, "%.16s %zu %.16s",
                          scope->thread_name ? scope->thread_name : "-", scope->depth, scope->name);
    if (lines->timed)
        lines->end += sprintf(lines->end, " %" PRIu64, scope->open_ns);
    lines->end = stpcpy(lines->end, "\n");
    return lines->end - lines->text > 128;
}

const char *open_scopes(bool timed)
{
    static struct lines lines;
    lines = (struct lines){.timed = timed, .end = lines.text};
    assert_ok(statreg_live_each_scope(live, add_line, &lines));
    return lines.text;
}
