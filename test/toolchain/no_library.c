/* A program that checks every result, as C or C++. It succeeds if all is empty and nothing fails.
 */
#include <statreg/http.h>
#include <statreg/load.h>
#include <statreg/otlp.h>
#include <statreg/statreg.h>
#include <statreg/sum.h>

#define REQUIRE(condition) \
    if (!(condition))      \
    return printf("line %d\n", __LINE__), 1

STAT_GROUP(job_stats, STAT_HISTOGRAM_EXPORTED(run_ns, STATREG_ROUND_BOUNDS));
extern struct job_stats jobs;
STAT_GLOBAL(job_stats, jobs, "jobs");

const char *statreg_choose_live_directory(const char *from_environment)
{
    return from_environment;
}

static int visit(void *context, const char *key, const int64_t *value)
{
    return context || key || value || 1;
}

int main(void)
{
    static struct statreg_reporter_options options;
    const char *names[] = {"code"}, *warning = "unset";
    char text[STATREG_FIGURE_SIZE];
    struct statreg_stat stat;
    statreg_counter runs = {{1, NULL}};
    statreg_reporter *reporter = NULL;
    statreg_slot *slot = NULL;
    statreg_snapshot *snapshot = statreg_snapshot_new();
    statreg_family *family =
        statreg_family_new(statreg_global(), STATREG_COUNTER, "replies", names, 1, NULL);
    statreg_log *log = statreg_log_open("absent", NULL);
    uint64_t start = statreg_now();
    int kinds = 0;

    REQUIRE(statreg_global() && snapshot && family && log && statreg_counter_in(family, names));
    REQUIRE(!statreg_counter_open(&runs, statreg_global(), "runs", NULL) && !runs.handle.position_);
    REQUIRE(!statreg_slot_get(statreg_global(), "slot", &slot) && slot);
    REQUIRE(!statreg_reporter_start(&reporter, statreg_global(), &options) && reporter);
    REQUIRE(!statreg_reporter_stop(reporter));
    REQUIRE(!statreg_reporter_start_from_env(&reporter, statreg_global()) && !reporter);
    REQUIRE(statreg_http_start(statreg_global(), 0, NULL));
    statreg_counter_add(&runs, 1);
    STAT_EVENT(jobs, run_ns, 5);

    REQUIRE(!statreg_publish(statreg_global(), snapshot, 0) && !statreg_snapshot_count(snapshot));
    REQUIRE(statreg_snapshot_at(snapshot, 0, &stat) == -ENOENT);
    REQUIRE(statreg_snapshot_find(snapshot, "runs", &stat) == -ENOENT);
    REQUIRE(!statreg_snapshot_each_flat(snapshot, visit, NULL));
    REQUIRE(!statreg_snapshot_get_info(snapshot)->interval_ns);
    REQUIRE(!statreg_snapshot_write(snapshot, STATREG_JSON, stdout));
    REQUIRE(!statreg_read(&runs.handle, snapshot, &stat) && !*stat.key && !stat.options->unit);
    REQUIRE(!statreg_tree_at(statreg_tree_new(snapshot, STATREG_BY_PATH), 0));
    REQUIRE(!statreg_load("absent", NULL, snapshot, &warning) && !warning);
    REQUIRE(statreg_log_next(log, snapshot) == -ENODATA);
    REQUIRE(statreg_timeline_entity(statreg_timeline_new(NULL)));
    REQUIRE(*statreg_format_exact(text, 2) == '2' && !text[1]);
    while (statreg_kind_get_info((enum statreg_kind)kinds))
        kinds++;
    REQUIRE(kinds > STATREG_REAL_HISTOGRAM && !*statreg_last_error());
    while (statreg_now() == start)
        continue;
    statreg_snapshot_free(snapshot);
    return 0;
}
