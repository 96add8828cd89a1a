/* Threads under a resetting publisher, threads that come and go, and a fork. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cases.h"
#include "race.h"

enum {
    THREADS = 3,
    WAVES = 12,
    TURNS = 500,
};

TEST(every_snapshot_of_a_race_is_exact)
{
    run_race(record_in_turn, 100);
}

struct churn {
    struct summed_stats stats;
    pthread_key_t farewell;
    statreg_registry *intervals;
    uint64_t wave;
};

static void do_nothing(void *context)
{
    (void)context;
}

static void record_in_destructor(void *context)
{
    struct churn *churn = context;
    one->record(&churn->stats, sample_at(9, 0), BY_EVENT);
    other->record(&churn->stats, sample_at(9, 1), BY_EVENT);
}

static void live_briefly(void *context, size_t thread)
{
    struct churn *churn = context;
    pthread_setspecific(churn->farewell, churn);
    for (uint64_t i = 0, turn = churn->wave * TURNS; i < TURNS; i++, turn++) {
        record_in_turn(&churn->stats, sample_at(thread, turn), turn + thread);
        side_for(turn)->begin("thread");
        side_for(turn + 3)->in_literal_scopes(do_nothing, NULL);
        side_for(turn + 7)->end("thread");
    }
    side_for(churn->wave * 5 + thread)->begin("left open");
}

static void collect(void *context)
{
    struct churn *churn = context;
    publish(STATREG_RESET);
    assert_ok(statreg_update_interval(churn->intervals, snapshot));
}

TEST(lanes_pass_from_thread_to_thread)
{
    static struct churn churn;
    static struct expected expected[FIELDS];
    statreg_reader *reader = statreg_reader_new(registry, NULL);
    memset(expected, 0, sizeof expected);
    churn.intervals = statreg_registry_new();
    open_group(&churn.stats, "churn");
    assert_ok(pthread_key_create(&churn.farewell, record_in_destructor));
    for (churn.wave = 0; churn.wave < WAVES; churn.wave++) {
        run_threads(THREADS, live_briefly, collect, &churn);
        for (uint64_t thread = 0; thread < THREADS; thread++) {
            for (uint64_t i = 0; i < TURNS; i++)
                expect_in_all(expected, sample_at(thread, churn.wave * TURNS + i));
            expect_in_all(expected, sample_at(9, 0));
            expect_in_all(expected, sample_at(9, 1));
        }
    }
    collect(&churn);

    assert_ok(statreg_reader_publish(reader, snapshot, 0));
    assert_group("churn", expected);
    int64_t ns = flat_value("timer/thread/sum");
    assert_ok(statreg_publish(churn.intervals, snapshot, 0));
    assert_group("churn", expected);
    assert_flat("timer/thread/sum", ns);
    assert_flat("timer/thread/count", WAVES * THREADS * TURNS);
    assert_flat("timer/thread/a/literal/a name of several words/count", WAVES * THREADS * TURNS);
    assert_flat("timer/left open/count", WAVES * THREADS);
    assert_flat("statreg/scope_mismatches{cause=\"thread_exit\",scope=\"left open\"}",
                WAVES * THREADS);

    assert_ok(pthread_key_delete(churn.farewell));
    other->release(&churn.stats);
    statreg_reader_free(reader);
    statreg_registry_free(churn.intervals);
}

static bool goes_on_exactly(const struct summed_stats *stats, struct expected *expected,
                            uint64_t seed)
{
    for (uint64_t turn = 0; turn < TURNS; turn++) {
        record_in_turn(stats, sample_at(seed, turn), turn);
        expect_in_all(expected, sample_at(seed, turn));
    }
    bool exact = statreg_publish(registry, snapshot, 0) == 0;
    for (enum field field = 0; exact && field < FIELDS; field++) {
        struct statreg_stat stat = field_of("forked", field);
        exact = !wrong_figure(&stat, field, &expected[field]);
    }
    return exact;
}

TEST(a_parent_and_its_child_go_their_own_ways)
{
    static struct expected expected[FIELDS];
    struct summed_stats stats;
    memset(expected, 0, sizeof expected);
    open_group(&stats, "forked");
    assert_true(goes_on_exactly(&stats, expected, 1));
    one->begin("fork");
    pid_t child = fork();
    other->end("fork");
    if (child == 0)
        _exit(!goes_on_exactly(&stats, expected, 2) || stat_of("timer/fork").count != 1);
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_true(goes_on_exactly(&stats, expected, 3));
    assert_flat("timer/fork/count", 1);
    one->release(&stats);
}

int run_thread_cases(void)
{
    const struct CMUnitTest threads[] = {
        WITH_FIXTURE(every_snapshot_of_a_race_is_exact),
        WITH_GLOBAL(lanes_pass_from_thread_to_thread),
        WITH_GLOBAL(a_parent_and_its_child_go_their_own_ways),
    };
    return cmocka_run_group_tests(threads, NULL, NULL);
}
