/* An update takes another path while a tracer is attached. test_probes.py reads what fires. */
#include "cases.h"

static void raise_semaphores(int step)
{
    one->raise_semaphores(step);
    other->raise_semaphores(step);
}

TEST(probed_updates_count_once)
{
    static struct expected expected[FIELDS];
    struct summed_stats stats;
    struct other_stats others;
    use_fake_clock();
    assert_ok(statreg_restart(statreg_global()));
    memset(expected, 0, sizeof expected);
    open_group(&stats, "probed");
    assert_ok(other->open_others(&others, registry, NULL));

    for (int64_t n = 10; n <= 30; n += 10) {
        const struct side *side = n == 20 ? other : one;
        struct sample sample = {n, n, 2};
        raise_semaphores(n > 10);
        side->record(&stats, sample, BY_EVENT);
        side->in_durations(&stats, sample.detail, pass_time, &n);
        expect_in_all(expected, sample);
        expect_in_all(expected, sample);
        side->record_others(&others, n, 1, BY_EVENT);
        one->begin("watched");
        side->in_scope("inner", pass_time, &n);
        other->end(n == 10 ? "watched" : NULL);
        raise_semaphores(-(n > 10));
    }
    publish(STATREG_RESET);
    assert_group("probed", expected);
    assert_ok(statreg_publish(statreg_global(), snapshot, 0));
    assert_flat("timer/watched/inner/sum", 60);
    assert_flat("timer/watched/count", 3);
    one->release(&stats);
    other_stats_release(&others);
}

int run_probe_cases(void)
{
    /* A probe's total starts with its key, so each pair of sides gets new keys. */
    const struct CMUnitTest probes[] = {WITH_FIXTURE(probed_updates_count_once)};
    return cmocka_run_group_tests(probes, NULL, NULL);
}
