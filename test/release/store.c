/*
 * Usage: store snapshot | log FILE | worker DIRECTORY NUMBER
 *
 * Records into every kind by a fake clock, and stores the result as a user's program would.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <statreg/statreg.h>

STAT_GROUP(disk_stats, STAT_EXPORTED(reads, .help = "Reads \"begun\"\nso far"),
           STAT_AVG_EXPORTED(batch), STAT_STDDEV_EXPORTED(drift, .unit = "us"),
           STAT_DETAILED_EXPORTED(errors, .details = ((const char *const[]){"late", "défaut"}),
                                  .detail_count = 2),
           STAT_HISTOGRAM_EXPORTED(wait, .unit = "ns"),
           STAT_HISTOGRAM_EXPORTED(size, .unit = "bytes", .bound_count = 2,
                                   .bounds = ((const int64_t[]){512, INT64_C(1) << 60})),
           STAT_HISTOGRAM_EXPORTED(depth, .bucket_width = 4, .bucket_count = 3),
           STAT_STATIC(free_blocks), STAT_STATIC(queue, .range = true), STAT_STATIC_REAL(heat),
           STAT_STATIC_REAL(load, .range = true), STAT_REGION_EXPORTED(flush, .warmup = 1));
STAT_GROUP(edge_stats, STAT_EXPORTED(vast), STAT_STDDEV_EXPORTED(wide), STAT_AVG_EXPORTED(unused),
           STAT_STATIC_REAL(endless));

static struct disk_stats disk;
static struct edge_stats edge;
static uint64_t now_ns = 1000;

static void check(int error)
{
    if (error) {
        fprintf(stderr, "%s\n", statreg_last_error());
        exit(EXIT_FAILURE);
    }
}

static uint64_t read_clock(void *context)
{
    (void)context;
    return now_ns;
}

static void work(int64_t n)
{
    STAT_SCOPE("step");
    for (int64_t i = 1; i <= 3; i++) {
        STAT_SCOPE("read/write");
        STAT_DURATION(disk, wait);
        STAT_REGION(&disk.flush);
        statreg_region_add_work(&disk.flush, 4096);
        now_ns += (uint64_t)(n * i * i * 1000);
        STAT_EVENT(disk, reads, n);
        STAT_EVENT(disk, batch, n + i);
        STAT_EVENT(disk, drift, n * 7 - i * 5);
        STAT_EVENT(disk, errors, n, i - 1);
        STAT_EVENT(disk, size, n << (i * 5));
        STAT_EVENT(disk, depth, n * i);
        STAT_EVENT(disk, free_blocks, 100 - n);
        STAT_EVENT(disk, queue, n * i);
        STAT_EVENT(disk, heat, 0.1 * (double)n);
        STAT_EVENT(disk, load, 0.5 * (double)i);
        STAT_EVENT(edge, wide, INT64_MAX - n * i);
    }
    STAT_EVENT(edge, vast, (INT64_C(1) << 53) + n);
    STAT_EVENT(edge, endless, INFINITY);
    check(statreg_add(statreg_global(), "odd <key> 鍵", n));
    now_ns += 500;
}

static void write_snapshot(void)
{
    statreg_snapshot *snapshot = statreg_snapshot_new();
    work(1);
    work(2);
    check(statreg_publish(statreg_global(), snapshot, 0));
    check(statreg_snapshot_write(snapshot, STATREG_JSON, stdout));
    statreg_snapshot_free(snapshot);
}

static void report(enum statreg_sink_type type, const char *target, int64_t first, int64_t last)
{
    struct statreg_sink sink = {.type = type, .target = target};
    struct statreg_reporter_options options = {
        .sinks = &sink, .sink_count = 1, .interval_ms = 3600000};
    statreg_reporter *reporter;
    check(statreg_reporter_start(&reporter, statreg_global(), &options));
    for (int64_t n = first; n <= last; n++) {
        work(n);
        if (n < last)
            check(statreg_reporter_flush(reporter));
    }
    check(statreg_reporter_stop(reporter));
}

int main(int argc, char **argv)
{
    check(statreg_set_clock(read_clock, NULL));
    check(statreg_set_metadata("mesh", "fine"));
    check(disk_stats_init_in(&disk, statreg_global(), "disk",
                             &(struct statreg_label){"path", "C:\\ \"x\""}, 1));
    check(edge_stats_init(&edge, "edge"));
    if (argc == 2 && strcmp(argv[1], "snapshot") == 0) {
        write_snapshot();
    } else if (argc == 3 && strcmp(argv[1], "log") == 0) {
        report(STATREG_SINK_JSON_LINES, argv[2], 1, 3);
    } else if (argc == 4 && strcmp(argv[1], "worker") == 0) {
        int64_t number = strtol(argv[3], NULL, 10);
        report(STATREG_SINK_DIRECTORY, argv[2], number, number);
    } else {
        return 2;
    }
    disk_stats_release(&disk);
    edge_stats_release(&edge);
    return 0;
}
