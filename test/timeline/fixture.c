/*
 * fixture NAME...
 *
 * Runs a workload of each name, 100 times a round, through a ring of 64 events. It leaves a rotated
 * log, the graph, and a last capture written after the timeline is freed, in the working directory.
 */
#include "require.h"
#include "support.h"

static void run_round(statreg_timeline *timeline, statreg_id network, const statreg_id *workloads,
                      int count)
{
    for (int i = 0; i < 100; i++) {
        statreg_execution inference = statreg_timeline_begin_inference(timeline, network);
        for (int j = 0; j < count; j++) {
            statreg_execution run =
                statreg_timeline_begin_workload(timeline, workloads[j], inference.id);
            fake_now_ns += 1001;
            require(statreg_timeline_end(timeline, run) == 0);
        }
        require(statreg_timeline_end(timeline, inference) == 0);
        require(statreg_timeline_event(timeline, network, "served"));
    }
    require(statreg_timeline_commit(timeline) == 0);
}

int main(int argc, char **argv)
{
    use_fake_clock();
    statreg_graph *graph = statreg_graph_new(0);
    struct statreg_timeline_sink sink = statreg_graph_sink(graph);
    statreg_timeline *timeline = statreg_timeline_new(
        &(struct statreg_timeline_options){.sinks = &sink, .sink_count = 1, .trace = true});

    statreg_id network = statreg_timeline_named(timeline, "unsettled", "network"), workloads[16];
    require(argc > 1 && argc <= 16 && statreg_timeline_mark(timeline, network, "name", "net"));
    for (int i = 1; i < argc; i++) {
        workloads[i - 1] = statreg_timeline_child(timeline, network, argv[i], "workload");
        require(statreg_timeline_mark(timeline, workloads[i - 1], argv[i], argv[i]));
    }
    require(statreg_timeline_link(timeline, STATREG_LINK_DATA, network, workloads[0], 0));

    statreg_reporter *reporter;
    struct statreg_sink log = {
        .type = STATREG_SINK_TRACE_LOG, .target = "log", .writes_per_file = 2, .file_count = 3};
    struct statreg_reporter_options options = {.sinks = &log, .sink_count = 1};
    require(statreg_trace_start(64) == 0);
    require(statreg_reporter_start(&reporter, statreg_global(), &options) == 0);
    for (int round = 0; round < 9; round++) {
        run_round(timeline, network, workloads, argc - 1);
        require(statreg_reporter_flush(reporter) == 0);
    }
    statreg_reporter_stop(reporter);
    statreg_timeline_free(timeline);

    FILE *graph_file = fopen("graph.json", "w"), *trace_file = fopen("last.json", "w");
    statreg_capture *capture = statreg_capture_new();
    require(statreg_graph_write(graph, graph_file) == 0);
    require(statreg_capture_take(capture) == 0 && statreg_capture_write(capture, trace_file) == 0);
    statreg_capture_free(capture);
    statreg_graph_free(graph);
    return fclose(graph_file) | fclose(trace_file);
}
