/* Random stats are recorded, written and loaded. A failure names its seed. */
#include "any_stat.h"
#include "text.h"

enum {
    SEEDS = 150,
    STATS = 24,
    INTERVALS = 4,
    TEXT_SIZE = 32,
};

struct program {
    uint64_t random;
    struct any_stat stats[STATS];
    statreg_region region;
};

static size_t below(struct program *program, size_t limit)
{
    return next_random(&program->random) % limit;
}

static int64_t any_integer(struct program *program)
{
    static const int64_t edges[] = {0, INT64_MIN, INT64_MAX, INT64_C(1) << 53,
                                    (INT64_C(1) << 53) + 1};
    int64_t bits = (int64_t)next_random(&program->random);
    return below(program, 8) ? bits >> below(program, 64) : edges[below(program, COUNT_OF(edges))];
}

static double any_real(struct program *program)
{
    static const double edges[] = {-0.0, NAN, INFINITY, -INFINITY, 0x1p-1074, 0x1p63, 0.1};
    uint64_t bits = next_random(&program->random);
    double real;
    memcpy(&real, &bits, sizeof real);
    return below(program, 2) ? real : edges[below(program, COUNT_OF(edges))];
}

static char *any_text(struct program *program, char *text)
{
    static const char *const pieces[] = {"a",      "\"", "\\", "\n",   "{",     "}",
                                         "]",      ",",  "<",  "\033", "-0",    "\u00e9",
                                         "\u2028", " ",  "%2", "=",    "1e999", "\U0001f600"};
    char *end = text;
    for (size_t count = 1 + below(program, 4); count > 0; count--)
        end = stpcpy(end, pieces[below(program, COUNT_OF(pieces))]);
    return text;
}

static void open_stats(struct program *program)
{
    for (size_t i = 0; i < STATS; i++) {
        char name[2 * TEXT_SIZE], texts[4][TEXT_SIZE];
        struct variety variety = varieties[below(program, VARIETIES)];
        struct statreg_label labels[2] = {{.name = "z"}, {.name = "a"}};

        snprintf(name, sizeof name, "%s%zu./field", any_text(program, texts[0]), 100 + i);
        labels[0].value = any_text(program, texts[1]);
        labels[1].value = any_text(program, texts[2]);
        variety.options.labels = labels;
        variety.options.label_count = below(program, 3);
        if (below(program, 2)) {
            variety.options.help = any_text(program, texts[3]);
            variety.options.unit = texts[0];
            variety.options.group = texts[1];
            variety.options.field = "field";
        }
        assert_ok(any_open(&program->stats[i], registry, name, &variety));
    }
    assert_ok(statreg_region_open(&program->region, registry, "region",
                                  &(struct statreg_options){.warmup = below(program, 3)}));
}

/* Timers come as an interval of one source does, so that only the marked ones are parallel. */
static void add_timers(struct program *program)
{
    static const char *const keys[] = {"timer", "timer/a", "timer/a/b%2F", "timer/a-b",
                                       "timer/x/y"};
    statreg_registry *timers = statreg_registry_new();

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        struct statreg_stat stat = {.name = keys[i], .kind = STATREG_TIMER};
        stat.count = below(program, 3);
        stat.min = (int64_t)below(program, 1000);
        stat.max = stat.min + (int64_t)below(program, 1000);
        stat.sum.low = next_random(&program->random);
        stat.parallel = below(program, 8) == 0;
        assert_ok(statreg_update_stat(timers, &stat));
    }
    assert_ok(statreg_publish(timers, snapshot, 0));
    assert_ok(statreg_update_interval(registry, snapshot));
    statreg_registry_free(timers);
}

static void record(struct program *program)
{
    for (size_t count = below(program, 4 * STATS); count > 0; count--) {
        const struct any_stat *stat = &program->stats[below(program, STATS)];
        int64_t value = any_integer(program);
        if (stat->kind == STATREG_REAL_GAUGE)
            statreg_real_gauge_set(&stat->real_gauge, any_real(program));
        else
            any_record(stat, value, below(program, DETAILS + 1));
    }
    statreg_region_record(&program->region, any_integer(program));
    statreg_region_add_work(&program->region, next_random(&program->random) / INTERVALS);
    add_timers(program);
}

static void assert_loads_as(const char *text, const char *expected, uint64_t seed)
{
    if (load_bytes(text, strlen(text)) != 0)
        fail_msg("seed %d: %s", (int)seed, statreg_last_error());
    char *actual = text_of(snapshot, STATREG_JSON);
    if (strcmp(actual, expected) != 0)
        fail_msg("seed %d:\n%s%s", (int)seed, actual, expected);
    free(actual);
}

static void run_program(uint64_t seed)
{
    struct program program = {.random = seed};
    statreg_reader *intervals = statreg_reader_new(registry, NULL);
    struct statreg_snapshot_info info, total = {.reset = true};
    char *log;
    size_t size;
    FILE *stream = open_memstream(&log, &size);

    open_stats(&program);
    for (int i = 0; i < INTERVALS; i++) {
        record(&program);
        assert_ok(statreg_reader_publish(intervals, snapshot, STATREG_RESET));
        info = *statreg_snapshot_get_info(snapshot);
        total.time_ns = info.time_ns = any_integer(&program);
        total.interval_ns += info.interval_ns = next_random(&program.random) / INTERVALS;
        total.ranks = info.ranks = (uint32_t)any_integer(&program);
        statreg_snapshot_set_info(snapshot, &info);

        char *line = text_of(snapshot, STATREG_JSON);
        fputs(line, stream);
        assert_loads_as(line, line, seed);
        free(line);
    }
    assert_ok(fclose(stream));

    publish(0);
    statreg_snapshot_set_info(snapshot, &total);
    char *whole = text_of(snapshot, STATREG_JSON);
    assert_loads_as(log, whole, seed);
    free(whole);
    free(log);
}

TEST(each_line_comes_back_the_same_and_the_log_gives_the_total)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        run_program(seed);
        statreg_registry_free(registry);
        registry = statreg_registry_new();
    }
}

TEST(round_bounds_come_back_round)
{
    statreg_histogram histogram;
    assert_ok(statreg_histogram_open(&histogram, registry, "h",
                                     &(struct statreg_options){STATREG_ROUND_BOUNDS}));
    statreg_histogram_record(&histogram, 250);
    publish(0);
    char *json = text_of(snapshot, STATREG_JSON);
    assert_ok(load_bytes(json, strlen(json)));
    char *page = text_of(snapshot, STATREG_PROMETHEUS);
    assert_non_null(strstr(page, "{le=\"100.0\"} 0\nh_bucket{le=\"250.0\"} 1\n"));
    free(page);
    free(json);
}

TEST(exemplars_and_ratios_come_back)
{
    const struct statreg_options options = {.ratio = "part = h / all"};
    statreg_histogram histogram;
    assert_ok(statreg_histogram_open(&histogram, registry, "h", &options));
    assert_ok(statreg_histogram_record_exemplar(&histogram, 3, "</\"\\", "span"));
    assert_ok(statreg_histogram_record_exemplar(&histogram, INT64_MAX, "slow", NULL));
    statreg_real_histogram real;
    assert_ok(statreg_real_histogram_open(&real, registry, "real", NULL));
    assert_ok(statreg_real_histogram_record_exemplar(&real, 0.25, "quarter", NULL));
    publish(0);
    const struct statreg_exemplar first = *stat_of("h").exemplars;
    char *text = text_of(snapshot, STATREG_JSON);

    assert_ok(load_bytes(text, strlen(text)));
    struct statreg_stat stat = stat_of("h");
    assert_string_equal(stat.options->ratio, options.ratio);
    assert_int_equal(stat.exemplar_count, 2);
    assert_string_equal(stat.exemplars[0].trace_id, first.trace_id);
    assert_string_equal(stat.exemplars[0].span_id, "span");
    assert_int_equal(stat.exemplars[0].time_ns, first.time_ns);
    assert_int_equal(stat.exemplars[1].value, INT64_MAX);
    assert_int_equal(stat_of("real").exemplars->value, 250000);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(round_bounds_come_back_round),
        WITH_FIXTURE(exemplars_and_ratios_come_back),
        WITH_FIXTURE(each_line_comes_back_the_same_and_the_log_gives_the_total),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
