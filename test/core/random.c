/* Seeded random calls, with every snapshot compared against the model. */
#include "model.h"
#include "support.h"

enum {
    SEEDS = 20,
    STEPS = 3000,
    KEYS = 20,
    READERS = 2
};

static const enum statreg_kind kinds[] = {STATREG_COUNTER, STATREG_GAUGE, STATREG_AVG,
                                          STATREG_STDDEV, STATREG_DETAILED};
static const char *const details[MODEL_DETAILS] = {"a", "b", "c"};

static struct key {
    char name[16];
    bool open;
    union {
        statreg_counter counter;
        statreg_gauge gauge;
        statreg_avg avg;
        statreg_stddev stddev;
        statreg_detailed detailed;
    };
    struct model_stat model;
    struct model_cursor cursors[READERS];
} keys[KEYS];

static uint64_t seed, random_state;
static int step;

static size_t random_below(size_t limit)
{
    return (size_t)(next_random(&random_state) % limit);
}

/* Of any magnitude, and often at an end of int64. */
static int64_t random_value(void)
{
    int64_t bits = (int64_t)next_random(&random_state);
    if (random_below(16) == 0)
        return bits < 0 ? INT64_MIN : INT64_MAX;
    return bits >> random_below(64);
}

static int open_key(struct key *key)
{
    const struct statreg_options options = {.details = details, .detail_count = MODEL_DETAILS};
    key->open = true;
    switch (key->model.kind) {
    case STATREG_COUNTER:
        return statreg_counter_open(&key->counter, registry, key->name, NULL);
    case STATREG_GAUGE:
        return statreg_gauge_open(&key->gauge, registry, key->name, NULL);
    case STATREG_AVG:
        return statreg_avg_open(&key->avg, registry, key->name, NULL);
    case STATREG_STDDEV:
        return statreg_stddev_open(&key->stddev, registry, key->name, NULL);
    default:
        return statreg_detailed_open(&key->detailed, registry, key->name, &options);
    }
}

static void repeat_last_event(void *context, size_t thread)
{
    const struct key *key = context;
    struct model_event event = key->model.events[key->model.event_count - 1];
    (void)thread;
    switch (key->model.kind) {
    case STATREG_COUNTER:
        statreg_counter_add(&key->counter, event.value);
        break;
    case STATREG_GAUGE:
        statreg_gauge_set(&key->gauge, event.value);
        break;
    case STATREG_AVG:
        statreg_avg_record(&key->avg, event.value);
        break;
    case STATREG_STDDEV:
        statreg_stddev_record(&key->stddev, event.value);
        break;
    default:
        statreg_detailed_add(&key->detailed, event.value, event.index);
    }
}

/* By name, on a thread that then exits, or here. */
static void record_somehow(struct key *key)
{
    int64_t value = random_value();
    if (!key->open)
        assert_ok(open_key(key));
    model_record(&key->model, value, random_below(MODEL_DETAILS + 1));
    if (key->model.kind == STATREG_COUNTER && random_below(3) == 0)
        assert_ok(statreg_add(registry, key->name, value));
    else if (random_below(200) == 0)
        run_threads(1, repeat_last_event, NULL, key);
    else
        repeat_last_event(key, 0);
}

static bool matches(const struct statreg_stat *stat, const struct model_figures *expected)
{
    for (size_t i = 0; i < MODEL_DETAILS; i++) {
        if (statreg_stat_bin(stat, i) != expected->details[i])
            return false;
    }
    if (stat->kind == STATREG_STDDEV && stat->count > 1 &&
        !(fabs(statreg_stat_variance(stat) - expected->variance) <= 1e-12 * expected->variance))
        return false;
    return stat->value == expected->value && stat->count == expected->count &&
           stat->sum.low == (uint64_t)expected->sum &&
           stat->sum.high == (int64_t)(expected->sum >> 64) && stat->min == expected->min &&
           stat->max == expected->max;
}

static void publish_and_compare(statreg_reader *const readers[READERS])
{
    size_t reader = random_below(READERS), open = 0;
    unsigned flags = (unsigned)random_below((STATREG_RESET | STATREG_RESET_GAUGES) + 1);
    assert_ok(readers[reader] ? statreg_reader_publish(readers[reader], snapshot, flags)
                              : statreg_publish(registry, snapshot, flags));
    for (struct key *key = keys; key < keys + KEYS; key++) {
        if (!key->open)
            continue;
        struct model_figures expected = model_publish(&key->model, &key->cursors[reader], flags);
        struct statreg_stat stat = stat_of(key->name);
        if (stat.kind != key->model.kind || !matches(&stat, &expected))
            fail_msg("seed %d, step %d: %s %s differs from the model for reader %zu", (int)seed,
                     step, statreg_kind_name(key->model.kind), key->name, reader);
        open++;
    }
    assert_int_equal(statreg_snapshot_count(snapshot), open);
}

TEST(snapshots_match_the_model)
{
    for (seed = 1; seed <= SEEDS; seed++) {
        random_state = seed;
        statreg_registry_free(registry);
        registry = statreg_registry_new();
        /* NULL stands for the default reader. */
        statreg_reader *const readers[READERS] = {NULL, statreg_reader_new(registry, NULL)};
        memset(keys, 0, sizeof keys);
        for (size_t i = 0; i < KEYS; i++) {
            snprintf(keys[i].name, sizeof keys[i].name, "key%zu", i);
            keys[i].model.kind = kinds[i % COUNT_OF(kinds)];
        }
        for (step = 0; step < STEPS; step++) {
            if (random_below(2 * seed) == 0)
                publish_and_compare(readers);
            else
                record_somehow(&keys[random_below(KEYS)]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(snapshots_match_the_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
