/*
 * Each writer gives every sample to a group of its own and to one that all share. A snapshot of its
 * own group must hold exactly the next stretch of its sequence, so the reader replays that stretch
 * and compares every figure. How the shared group's count divides among the writers is unknown
 * until the end, so until then its figures need only be possible.
 */
#include "race.h"

#include <sched.h>

#include "support.h"

enum {
    WRITERS = 3,
    /* A replay is slower than a writer, which would otherwise get ever further ahead. */
    LEAD = 6000,
#ifdef __SANITIZE_THREAD__
    SHORTENING = 10, /* the replay is some forty times slower there */
#else
    SHORTENING = 1,
#endif
    FEWEST_SAMPLES = 60000 / SHORTENING,
};

static const char *const instances[WRITERS] = {"first", "second", "third"};

/* Details are read one after another, so each holds a stretch of its own. The last is the rest. */
struct part {
    uint64_t next, replayed, shown;
};

struct replay {
    struct part parts[DETAILS + 1];
    uint64_t next_for_any_part;
    uint64_t next[FIELDS];
    struct expected expected[FIELDS];
};

struct writer {
    struct summed_stats stats;
    uint64_t allowed, recorded;
    struct replay interval, total;
};

struct race {
    race_recorder *record;
    size_t publishes_left;
    uint64_t random;
    bool over;
    struct summed_stats shared;
    struct expected shared_total[FIELDS];
    statreg_reader *cumulative;
    statreg_registry *intervals;
    struct writer writers[WRITERS];
};

static uint64_t seed_of(size_t writer)
{
    return 2 * writer + 1;
}

static void write_samples(void *context, size_t thread)
{
    struct race *race = context;
    struct writer *writer = &race->writers[thread];
    for (uint64_t turn = 0; !__atomic_load_n(&race->over, __ATOMIC_RELAXED);) {
        uint64_t allowed = __atomic_load_n(&writer->allowed, __ATOMIC_RELAXED);
        if (turn >= allowed)
            sched_yield();
        for (; turn < allowed; turn++) {
            race->record(&writer->stats, sample_at(seed_of(thread), turn), turn);
            race->record(&race->shared, sample_at(seed_of(thread), turn), turn);
        }
        writer->recorded = turn;
    }
}

/* A kind without a count is replayed until its figures are met, which they must be. */
static void check_replay(struct race *race, size_t thread, struct replay *replay, enum field field)
{
    struct statreg_stat stat = field_of(instances[thread], field);
    struct expected *expected = &replay->expected[field];
    bool counted = field != TOTAL;
    while (replay->next[field] < race->writers[thread].allowed &&
           (counted ? expected->count < stat.count : !!wrong_figure(&stat, field, expected)))
        expect(expected, field, sample_at(seed_of(thread), replay->next[field]++));
    assert_no_figure(wrong_figure(&stat, field, expected), &stat);
}

static void check_parts(struct race *race, size_t thread, struct replay *replay, bool interval)
{
    struct statreg_stat stat = field_of(instances[thread], PARTS);
    uint64_t rest = (uint64_t)stat.value;
    size_t unmet = 0;
    for (size_t i = 0; i <= DETAILS; i++) {
        struct part *part = &replay->parts[i];
        uint64_t shown = i < DETAILS ? statreg_stat_bin(&stat, i) : rest;
        rest -= shown;
        part->shown = shown + (interval ? part->shown : 0);
        unmet += part->shown != part->replayed;
    }
    for (uint64_t turn = replay->next_for_any_part; unmet; turn++) {
        assert_true(turn < race->writers[thread].allowed);
        struct sample sample = sample_at(seed_of(thread), turn);
        struct part *part = &replay->parts[sample.detail < DETAILS ? sample.detail : DETAILS];
        if (turn >= part->next && part->shown != part->replayed) {
            part->next = turn + 1;
            unmet -= (part->replayed += (uint64_t)sample.value) == part->shown;
        }
        if (turn == replay->next_for_any_part && (turn < part->next || sample.value == 0))
            replay->next_for_any_part++;
    }
}

static void check_snapshot(struct race *race, bool interval)
{
    for (enum field field = 0; field < FIELDS; field++) {
        for (size_t i = 0; i < WRITERS; i++) {
            struct replay *replay = interval ? &race->writers[i].interval : &race->writers[i].total;
            if (interval && replay->expected[field].count)
                memset(&replay->expected[field], 0, sizeof(struct expected));
            if (field == PARTS)
                check_parts(race, i, replay, interval);
            else
                check_replay(race, i, replay, field);
        }
        struct statreg_stat stat = field_of("shared", field);
        assert_no_figure(impossible_figure(&stat, field), &stat);
    }
}

/* The writers are let on just before each publish, so that they overlap it. */
static void let_writers_on(struct race *race)
{
    for (size_t i = 0; i < WRITERS; i++) {
        struct writer *writer = &race->writers[i];
        uint64_t allowed = writer->interval.next[MEAN] + (LEAD >> next_random(&race->random) % 8);
        if (allowed > writer->allowed)
            __atomic_store_n(&writer->allowed, allowed, __ATOMIC_RELAXED);
    }
}

static void read_both(struct race *race)
{
    let_writers_on(race);
    publish(STATREG_RESET);
    check_snapshot(race, true);
    assert_ok(statreg_update(race->intervals, snapshot));

    let_writers_on(race);
    assert_ok(statreg_reader_publish(race->cumulative, snapshot, 0));
    check_snapshot(race, false);
}

static void read_until_enough(void *context)
{
    struct race *race = context;
    read_both(race);
    if (race->publishes_left) {
        race->publishes_left--;
        return;
    }
    for (size_t i = 0; i < WRITERS; i++) {
        if (race->writers[i].total.next[MEAN] < FEWEST_SAMPLES) {
            sched_yield();
            return;
        }
    }
    __atomic_store_n(&race->over, true, __ATOMIC_RELAXED);
}

static void assert_totals(const struct race *race)
{
    assert_group("shared", race->shared_total);
    for (size_t i = 0; i < WRITERS; i++)
        assert_group(instances[i], race->writers[i].total.expected);
}

static void open_group(struct summed_stats *stats, const char *instance)
{
    assert_ok(summed_stats_init_in(stats, registry, instance, NULL, 0));
    name_details(stats);
}

void run_race(race_recorder *record, size_t publishes)
{
    struct race *race = calloc(1, sizeof *race);
    if (!race)
        abort();
    race->record = record;
    race->publishes_left = publishes / SHORTENING;
    race->cumulative = statreg_reader_new(registry, NULL);
    race->intervals = statreg_registry_new();
    open_group(&race->shared, "shared");
    for (size_t i = 0; i < WRITERS; i++)
        open_group(&race->writers[i].stats, instances[i]);

    run_threads(WRITERS, write_samples, read_until_enough, race);

    read_both(race);
    for (size_t i = 0; i < WRITERS; i++) {
        struct writer *writer = &race->writers[i];
        for (enum field field = 0; field < FIELDS; field++) {
            for (uint64_t *next = &writer->total.next[field]; *next < writer->recorded; ++*next)
                expect(&writer->total.expected[field], field, sample_at(seed_of(i), *next));
        }
        for (uint64_t turn = 0; turn < writer->recorded; turn++)
            expect_in_all(race->shared_total, sample_at(seed_of(i), turn));
    }
    assert_totals(race);
    assert_ok(statreg_publish(race->intervals, snapshot, 0));
    assert_totals(race);

    summed_stats_release(&race->shared);
    for (size_t i = 0; i < WRITERS; i++)
        summed_stats_release(&race->writers[i].stats);
    statreg_reader_free(race->cumulative);
    statreg_registry_free(race->intervals);
    free(race);
}
