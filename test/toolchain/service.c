/* Uses much of the library and, like most services, exits with its long-lived objects unfreed. */
#include <pthread.h>
#include <statreg/statreg.h>
#include <stdio.h>

STAT_GROUP(work_stats, STAT_EXPORTED(runs, .help = "Runs"), STAT_AVG_EXPORTED(wait, .unit = "us"),
           STAT_STDDEV_EXPORTED(rows), STAT_HISTOGRAM_EXPORTED(size),
           STAT_DETAILED_EXPORTED(errors, .details = ((const char *[]){"late"}), .detail_count = 1),
           STAT_STATIC(depth, .range = true), STAT_STATIC_REAL(load), STAT_REGION_EXPORTED(solve));
static STAT_GLOBAL(work_stats, process_stats, "process");

/* Volatile, or the compiler would drop the only pointers to them. */
static statreg_registry *volatile registry;
static statreg_snapshot *volatile kept;
static statreg_family *volatile replies;
static statreg_reader *volatile reader;
static statreg_watch *volatile watch;
static statreg_pipeline *volatile pipeline;
static statreg_timeline *volatile timeline;
static statreg_graph *volatile graph;
static statreg_capture *volatile capture;

static void update(const struct work_stats *stats, int n)
{
    STAT_DURATION(*stats, wait);
    STAT_REGION(&stats->solve);
    STAT_EVENT(*stats, runs);
    STAT_EVENT(*stats, rows, n);
    STAT_EVENT(*stats, size, n * n);
    STAT_EVENT(*stats, errors, 1, 0);
    STAT_EVENT(*stats, depth, n);
    STAT_EVENT(*stats, load, 0.5);
}

static void *serve(void *unused)
{
    statreg_trace_name_thread("worker");
    for (int i = 0; i < 300; i++) {
        char name[16];
        struct work_stats stats;
        snprintf(name, sizeof name, "n%d", i);
        STAT_SCOPE("request");
        STAT_SCOPE(name);
        work_stats_init(&stats, name);
        update(&stats, i);
        update(&process_stats, i);
        work_stats_release(&stats);
        statreg_add(registry, name, 1);
        statreg_counter_add(statreg_counter_in(replies, (const char *[]){name}), 1);
        statreg_trace_instant(name);
        statreg_timeline_named(timeline, name, "request");
        statreg_call call = statreg_call_begin(pipeline, 0, NULL, 0);
        statreg_call_end(&call);
    }
    return unused;
}

static int64_t read_one(void *unused)
{
    (void)unused;
    return 1;
}

static bool start(void)
{
    const struct statreg_pipeline_node node = {.name = "decode"};
    struct statreg_timeline_sink sink = statreg_graph_sink(graph = statreg_graph_new(0));
    return (registry = statreg_registry_new()) && (kept = statreg_snapshot_new()) &&
           (replies = statreg_family_new(registry, STATREG_COUNTER, "replies",
                                         (const char *[]){"code"}, 1, NULL)) &&
           (reader = statreg_reader_new(registry, NULL)) &&
           (watch = statreg_watch_new(registry, "one", NULL, read_one, NULL)) &&
           (pipeline = statreg_pipeline_new(
                registry, "player",
                &(struct statreg_pipeline_options){.nodes = &node, .node_count = 1})) &&
           (timeline = statreg_timeline_new(
                &(struct statreg_timeline_options){.sinks = &sink, .sink_count = 1})) &&
           (capture = statreg_capture_new()) && !statreg_trace_start(0) &&
           !statreg_set_metadata("mesh", "fine");
}

static bool publish_and_write(void)
{
    statreg_snapshot *snapshot = statreg_snapshot_new();
    FILE *stream = tmpfile(); /* a real write, at which Valgrind checks every byte */
    int64_t runs = 0;
    bool right = stream && !statreg_publish(statreg_global(), snapshot, STATREG_RESET) &&
                 !statreg_snapshot_get(snapshot, "process/runs", &runs) && runs == 300 &&
                 !statreg_snapshot_write(snapshot, STATREG_JSON, stream) &&
                 !statreg_snapshot_write(snapshot, STATREG_PROMETHEUS, stream) &&
                 !statreg_reader_publish(reader, kept, 0) && !statreg_capture_take(capture) &&
                 !statreg_timeline_commit(timeline);
    statreg_snapshot_free(snapshot);
    return right && !fclose(stream);
}

int main(void)
{
    pthread_t thread;
    if (!start() || pthread_create(&thread, NULL, serve, NULL) || pthread_join(thread, NULL) ||
        !publish_and_write())
        return 1;
    serve(NULL);
    if (!publish_and_write())
        return 1;
    serve(NULL); /* so that some keys and records are in no snapshot yet */
    return 0;
}
