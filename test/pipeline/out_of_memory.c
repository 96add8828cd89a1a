/* Pipelines without memory. */
#include "common.h"
#include "pipeline/logbook.h"
#include "starve.h"

static void finish(void)
{
    statreg_pipeline_report_free(report);
    statreg_pipeline_free(pipeline);
    report = NULL;
    pipeline = NULL;
}

static void a_pipeline_is_whole_or_refused(void)
{
    if (FAILS_TO_MAKE(pipeline = statreg_pipeline_new(registry, "p", OPTIONS(CHAIN(4))))) {
        /* Its keys go once read, and the next pipeline reuses their memory. */
        publish(STATREG_RESET);
        publish(STATREG_RESET);
        assert_in_range(statreg_snapshot_count(snapshot), 0, 1); /* the count of drops */
        declare(OPTIONS(CHAIN(4)));
    }
    run(0, 0, 0, NULL, 0);
    assert_int_equal(reported(0)->completed, 1);
    finish();
}

static void a_sample_is_recorded_or_counted_as_dropped(void)
{
    statreg_call call;

    use_fake_clock();
    declare(OPTIONS(CHAIN(0)));
    assert_ok(statreg_add(registry, "statreg/dropped/no_memory", 0));
    STARVED(call = run(0, 10, 20, NULL, 0));
    const statreg_stamp stamp = statreg_call_output(&call, 0);
    run(1, 30, 40, &stamp, 1);

    const struct statreg_node_report *node = reported(1);
    assert_samples(node->output_latency, 1, 30);
    uint64_t kept = published("spread", "node=\"source\",pipeline=\"p\"").count;
    node = reported(0);
    kept += node->runtime.count + node->input_latency.count + node->output_latency.count;
    publish(0);
    assert_flat("statreg/dropped/no_memory", 4 - kept);
    assert_int_equal(node->dropped, 0);
    finish();
}

static void a_failed_report_or_reset_changes_nothing(void)
{
    use_fake_clock();
    declare(OPTIONS(CHAIN(0)));
    run(0, 10, 20, NULL, 0);
    statreg_call_begin(pipeline, 0, NULL, 0);
    if (!FAILS_TO_MAKE(report = statreg_pipeline_report_new(pipeline)))
        assert_int_equal(statreg_pipeline_report_at(report, 0)->calls, 2);
    bool kept = FAILS(statreg_pipeline_reset(pipeline));
    assert_int_equal(reported(0)->calls, kept ? 2 : 0);
    finish();
}

static int64_t undescribed(void)
{
    assert_ok(statreg_add(statreg_global(), "statreg/dropped/declarations", 0));
    assert_ok(statreg_publish(statreg_global(), snapshot, 0));
    return flat_value("statreg/dropped/declarations");
}

static void a_freed_pipeline_is_described_or_counted(void)
{
    struct srg_logbook *logbook = srg_logbook_new();
    int64_t before = undescribed();

    declare(OPTIONS(CHAIN(0)));
    STARVED(finish());
    assert_int_equal((int64_t)srg_logbook_count(logbook) + undescribed() - before, 1);
    srg_logbook_free(logbook);
}

const struct scenario scenarios[] = {
    SCENARIO(a_pipeline_is_whole_or_refused),
    SCENARIO(a_sample_is_recorded_or_counted_as_dropped),
    SCENARIO(a_freed_pipeline_is_described_or_counted),
    SCENARIO(a_failed_report_or_reset_changes_nothing),
};
const size_t scenario_count = COUNT_OF(scenarios);
