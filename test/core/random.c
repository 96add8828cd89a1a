/* Seeded random calls, with every snapshot compared against the model. `random SEED` runs one. */
#include "model.h"
#include "support.h"

enum {
    SEEDS = 40,
    STEPS = 2000,
    HANDLES = 2,               /* for each key */
    PINNABLE = MODEL_KEYS / 2, /* the other keys are never pinned, so they come and go */
    FILTERED_READER = 1,       /* does not show keys that end in 1 */
};

static struct model model;
static char names[MODEL_KEYS][8];
static struct owner {
    bool open;
    struct any_stat stat;
} owners[MODEL_KEYS][HANDLES];
static statreg_reader *readers[MODEL_READERS]; /* 0 is the default reader, and stays NULL */

static unsigned long first_seed = 1, last_seed = SEEDS, seed;
static uint64_t random_state;
static int step;
static bool finished;

static size_t random_below(size_t limit)
{
    return (size_t)(next_random(&random_state) % limit);
}

/* Of any magnitude, and often at an end of int64. */
static struct model_event random_event(enum statreg_kind kind)
{
    int64_t value = (int64_t)next_random(&random_state);
    if (random_below(16) == 0)
        value = value < 0 ? INT64_MIN : INT64_MAX;
    else
        value >>= random_below(64);
    if (kind == STATREG_HISTOGRAM && value < 0)
        value = ~value;
    return (struct model_event){value, random_below(DETAILS + 1)};
}

/* A key that has gone may come back as anything. */
static const struct variety *variety_for(size_t key)
{
    return model.keys[key].variety ? model.keys[key].variety : &varieties[random_below(VARIETIES)];
}

static void open_handle(size_t key, struct owner *owner)
{
    const struct variety *variety = variety_for(key);
    assert_ok(any_open(&owner->stat, registry, names[key], variety));
    model_own(&model.keys[key], variety);
    owner->open = true;
}

static void open_as_another_kind(void)
{
    size_t key = random_below(MODEL_KEYS);
    const struct variety *kept = model.keys[key].variety;
    const struct variety *other = &varieties[random_below(VARIETIES)];
    struct any_stat stat;
    if (kept && kept->kind != other->kind) {
        assert_int_equal(any_open(&stat, registry, names[key], other), -EPROTOTYPE);
        any_record(&stat, 1, 0);
    }
}

static void release_key(void)
{
    size_t key = random_below(MODEL_KEYS);
    for (size_t i = 0; i < HANDLES; i++) {
        struct owner *owner = &owners[key][i];
        if (owner->open && random_below(4) != 0) {
            statreg_release(&owner->stat.handle);
            model_release(&model.keys[key]);
            owner->open = false;
        }
    }
}

struct recording {
    const struct any_stat *stat;
    struct model_event event;
};

static void make_recording(void *context, size_t thread)
{
    const struct recording *recording = context;
    (void)thread;
    any_record(recording->stat, recording->event.value, recording->event.index);
}

/* Here, or on a thread that then exits. */
static void record_by_handle(void)
{
    size_t key = random_below(MODEL_KEYS);
    struct owner *owner = &owners[key][random_below(HANDLES)];
    if (!owner->open)
        open_handle(key, owner);
    struct recording recording = {&owner->stat, random_event(owner->stat.kind)};

    if (owner->stat.kind == STATREG_GAUGE && random_below(2) == 0) {
        uint64_t rise = (uint64_t)recording.event.value - (uint64_t)model.keys[key].level;
        statreg_gauge_add(&owner->stat.gauge, (int64_t)rise);
    } else if (random_below(300) == 0) {
        run_threads(1, make_recording, NULL, &recording);
    } else {
        make_recording(&recording, 0);
    }
    model_record(&model.keys[key], recording.event);
}

static void record_by_name(void)
{
    size_t key = random_below(PINNABLE);
    const struct variety *variety = variety_for(key);
    struct model_event event = random_event(STATREG_COUNTER);
    statreg_slot *slot;
    if (variety->kind != STATREG_COUNTER)
        return;
    if (random_below(2) == 0) {
        assert_ok(statreg_add(registry, names[key], event.value));
    } else {
        assert_ok(statreg_slot_get(registry, names[key], &slot));
        statreg_slot_add(slot, event.value);
    }
    model_own(&model.keys[key], variety);
    model_record(&model.keys[key], event);
}

/* Merging events that another registry got is the same as getting them. */
static void update_from_elsewhere(void)
{
    statreg_registry *source = statreg_registry_new();
    for (size_t key = 0; key < PINNABLE; key++) {
        if (random_below(4) != 0)
            continue;
        const struct variety *variety = variety_for(key);
        struct any_stat stat;
        assert_ok(any_open(&stat, source, names[key], variety));
        model_own(&model.keys[key], variety);
        model_set_level(&model.keys[key], 0);
        for (size_t left = random_below(5); left > 0; left--) {
            struct model_event event = random_event(stat.kind);
            any_record(&stat, event.value, event.index);
            model_record(&model.keys[key], event);
        }
    }
    assert_ok(statreg_publish(source, snapshot, 0));
    statreg_registry_free(source);
    assert_ok(statreg_update(registry, snapshot));
}

static void create_or_free_reader(void)
{
    static const char *const patterns[] = {"!*1"};
    size_t reader = 1 + random_below(MODEL_READERS - 1);
    if (readers[reader]) {
        statreg_reader_free(readers[reader]);
        readers[reader] = NULL;
        model_remove_reader(&model, reader);
        return;
    }
    struct statreg_reader_options options = {.patterns = patterns,
                                             .pattern_count = reader == FILTERED_READER,
                                             .cumulative = random_below(2) == 0};
    readers[reader] = statreg_reader_new(registry, &options);
    assert_non_null(readers[reader]);
    model_add_reader(&model, reader, options.cumulative);
}

static void publish_and_compare(void)
{
    size_t reader = random_below(MODEL_READERS), shown = 0;
    unsigned flags = (unsigned)random_below((STATREG_RESET | STATREG_RESET_GAUGES) + 1);
    if (!readers[reader])
        reader = 0;
    if (model.readers[reader].cumulative)
        flags &= ~STATREG_RESET;
    assert_ok(reader ? statreg_reader_publish(readers[reader], snapshot, flags)
                     : statreg_publish(registry, snapshot, flags));

    for (size_t key = 0; key < MODEL_KEYS; key++) {
        if (!model_shows(&model.keys[key], reader) || (reader == FILTERED_READER && key % 10 == 1))
            continue;
        struct statreg_stat stat = stat_of(names[key]);
        const char *figure = model_difference(&model.keys[key], reader, &stat);
        if (figure)
            fail_msg("reader %zu has the wrong %s for %s %s", reader, figure,
                     model.keys[key].variety->name, names[key]);
        shown++;
    }
    assert_int_equal(statreg_snapshot_count(snapshot), shown);
    model_end_publish(&model, reader, flags);
}

static void restart(void)
{
    assert_ok(statreg_restart(registry));
    model_restart(&model);
}

static const struct {
    void (*run)(void);
    size_t weight;
} actions[] = {
    {record_by_handle, 200},    {record_by_name, 10},
    {release_key, 60},          {publish_and_compare, 60},
    {update_from_elsewhere, 3}, {create_or_free_reader, 6},
    {open_as_another_kind, 10}, {restart, 1},
};

/* Each seed has its own mix: some hardly publish, and others hardly release. */
static void run_seed(void)
{
    size_t weights[COUNT_OF(actions)], total = 0;
    random_state = seed;
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        total += weights[i] = actions[i].weight << random_below(5);

    statreg_registry_free(registry);
    registry = statreg_registry_new();
    memset(owners, 0, sizeof owners);
    memset(readers, 0, sizeof readers);
    model_add_reader(&model, 0, false);
    for (step = 0; step < STEPS; step++) {
        size_t action = 0;
        for (size_t pick = random_below(total); pick >= weights[action]; action++)
            pick -= weights[action];
        actions[action].run();
    }
    model_free(&model);
}

TEST(snapshots_match_the_model)
{
    for (size_t key = 0; key < MODEL_KEYS; key++)
        snprintf(names[key], sizeof names[key], "key%zu", key);
    for (seed = first_seed; seed <= last_seed; seed++)
        run_seed();
    finished = true;
}

/* CMocka comes here after a failed assertion and after a crash. */
static int report_seed(void **state)
{
    if (finished)
        return fixture_teardown(state);
    print_error("Failed at step %d of seed %lu\n", step, seed);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        first_seed = last_seed = strtoul(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(snapshots_match_the_model, fixture_setup, report_seed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
