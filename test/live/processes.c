/* Writers that fork, become daemons or run out of space. */
#include <sched.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "example.h"

static const char *const details[] = {"a"};

STAT_GROUP(work, STAT_EXPORTED(counter), STAT_AVG_EXPORTED(avg), STAT_STDDEV_EXPORTED(stddev),
           STAT_HISTOGRAM_EXPORTED(histogram),
           STAT_DETAILED_EXPORTED(detailed, .details = details, .detail_count = 1));

static const char *const totals[] = {
    "w/counter",  "w/avg/sum",    "w/stddev/sum", "w/histogram/sum",
    "w/detailed", "w/detailed/a", "slot",         "by_name"};
static struct work work;
static statreg_slot *slot;

static void record(int64_t n)
{
    if (!slot)
        REQUIRE(work_init(&work, "w") == 0 &&
                statreg_slot_get(statreg_global(), "slot", &slot) == 0);
    STAT_EVENT(work, counter, n);
    STAT_EVENT(work, avg, n);
    STAT_EVENT(work, stddev, n);
    STAT_EVENT(work, histogram, n);
    STAT_EVENT(work, detailed, n, 0);
    statreg_slot_add(slot, n);
    REQUIRE(statreg_add(statreg_global(), "by_name", n) == 0);
}

static void require_inside(int64_t expected)
{
    int64_t value;
    REQUIRE(statreg_publish(statreg_global(), snapshot, 0) == 0);
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        REQUIRE(statreg_snapshot_get(snapshot, totals[i], &value) == 0 && value == expected);
}

static void assert_totals(int64_t expected)
{
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        if (flat_value(totals[i]) != expected)
            fail_msg("%s is %lld", totals[i], (long long)flat_value(totals[i]));
}

static void go_on(void)
{
    record(10);
    require_inside(11);
}

static void restart(void)
{
    REQUIRE(statreg_restart(statreg_global()) == 0);
    record(100);
    require_inside(100);
}

static void fork_two_workers(void)
{
    record(1);
    in_child(go_on);
    in_child(restart);
    record(1000);
    require_inside(1001);
}

TEST(a_directory_counts_a_parent_once)
{
    start_writer(fork_two_workers);
    read_live();
    assert_totals(1001);
    assert_int_equal(read_directory(), 3);
    assert_totals(1111);
}

static void only_fork(void)
{
    in_child(go_on);
}

static void fork_then_record(void)
{
    in_child(restart);
    go_on();
    in_child(restart);
}

static void fork_twice(void)
{
    record(1);
    in_child(only_fork);
    in_child(fork_then_record);
}

TEST(only_generations_that_record_have_files)
{
    start_writer(fork_twice);
    assert_int_equal(read_directory(), 5);
    assert_totals(221);
}

enum {
    FORKS = 20
};

static size_t forks;
static int64_t *finished; /* shared with the test */

static void record_or_fork(void *context, size_t thread)
{
    (void)context;
    while (__atomic_load_n(&forks, __ATOMIC_RELAXED) < FORKS) {
        if (thread == 0) {
            in_child(restart);
            __atomic_fetch_add(&forks, 1, __ATOMIC_RELAXED);
        } else {
            record(1);
            if (__atomic_add_fetch(finished, 1, __ATOMIC_RELAXED) % 256 == 0)
                REQUIRE(statreg_restart(statreg_global()) == 0 && sched_yield() == 0);
        }
    }
}

static void fork_among_threads(void)
{
    record(0);
    run_threads(3, record_or_fork, NULL, NULL);
}

TEST(forks_and_restarts_among_busy_threads_lose_and_double_nothing)
{
    finished = mmap(NULL, 8, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    start_writer(fork_among_threads);
    assert_int_equal(read_directory(), FORKS + 1);
    assert_totals(*finished + 100 * FORKS);
}

static void add_to_slot(void)
{
    statreg_slot_add(slot, 10);
}

static void fork_without_address_space(void)
{
    struct rlimit limit;
    record(1);
    FILE *sizes = fopen("/proc/self/statm", "r");
    char pages[32];
    REQUIRE(sizes && fgets(pages, sizeof pages, sizes) && getrlimit(RLIMIT_AS, &limit) == 0);
    limit.rlim_cur = strtoul(pages, NULL, 10) * (size_t)getpagesize();
    REQUIRE(SLOWDOWN > 1 || setrlimit(RLIMIT_AS, &limit) == 0); /* a sanitizer would give up */
    in_child(add_to_slot);
}

TEST(a_child_without_address_space_leaves_its_parents_file_alone)
{
    start_writer(fork_without_address_space);
    read_live();
    assert_totals(1);
}

static void run_true(void)
{
    execl("/bin/true", "true", (char *)NULL);
    REQUIRE(false);
}

static void fork_and_exec(void)
{
    record_example();
    in_child(run_true);
}

TEST(fork_and_exec_leave_nothing)
{
    start_writer(fork_and_exec);
    assert_int_equal(read_directory(), 1);
    kill_writer();
    assert_example();
}

static int ignore_report(void *context, const statreg_snapshot *report)
{
    return context && report;
}

static void report_fork_and_exec(void)
{
    statreg_reporter *reporter;
    const struct statreg_sink sink = {.type = STATREG_SINK_CALLBACK, .callback = ignore_report};
    const struct statreg_reporter_options options = {.sinks = &sink, .sink_count = 1};
    REQUIRE(statreg_reporter_start(&reporter, statreg_global(), &options) == 0);
    record(1);
    in_child(run_true);
}

TEST(a_reporter_makes_no_file_for_such_a_child)
{
    start_writer(report_fork_and_exec);
    assert_int_equal(read_directory(), 1);
}

static void end_inherited_scope(void)
{
    int64_t count;
    statreg_scope_end("inner");
    statreg_scope_begin("child");
    REQUIRE(statreg_publish(statreg_global(), snapshot, 0) == 0);
    REQUIRE(statreg_snapshot_get(snapshot, "timer/outer/inner/count", &count) == 0 && count == 2);
}

static void fork_in_a_scope(void)
{
    statreg_scope_begin("outer");
    statreg_scope_begin("inner");
    statreg_scope_end("inner");
    statreg_scope_begin("inner");
    in_child(end_inherited_scope);
}

TEST(open_scopes_go_on_in_both)
{
    start_writer(fork_in_a_scope);
    assert_string_equal(open_scopes(false), "- 0 outer\n- 1 inner\n");
    read_live();
    assert_flat("timer/outer/inner/count", 1);
    assert_absent("timer/outer/child/count");
    assert_int_equal(read_directory(), 2);
    assert_flat("timer/outer/inner/count", 2);
    assert_flat("timer/outer/child/count", 0);
}

enum {
    MANY_KEYS = 4000
};

static void add_many_keys(void)
{
    for (int i = 0; i < MANY_KEYS; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        REQUIRE(statreg_add(statreg_global(), name, i) == 0);
    }
}

static void become_a_daemon(void)
{
    umask(0);
    record(1);
    hand_over();
    for (int fd = STDERR_FILENO + 1; fd < 64; fd++)
        close(fd);
    FILE *successor = tmpfile(); /* it gets a number that was closed */
    REQUIRE(successor && chdir("/") == 0 && (geteuid() != 0 || setuid(65534) == 0));
    add_many_keys();
    go_on();
    struct stat status;
    REQUIRE(fstat(fileno(successor), &status) == 0 && status.st_size == 0);
    REQUIRE(statreg_live_status() == 1);
}

TEST(a_daemon_goes_on)
{
    struct stat status;
    start_writer(become_a_daemon);
    assert_ok(stat(live_info().path, &status));
    assert_int_equal(status.st_mode & 07777, 0600);
    resume_writer();
    read_live();
    assert_totals(11);
    assert_flat("3999", 3999);
    assert_true(live_info().alive && !live_info().incomplete);
}

static void limit_file_size(rlim_t size)
{
    REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, size}) == 0);
}

static void outgrow(int error)
{
    record(1);
    add_many_keys();
    go_on();
    REQUIRE(statreg_live_status() == error);
    for (int shift = 0; shift < 2000; shift++)
        STAT_EVENT(work, histogram, INT64_C(1) << shift % 63);
}

static void assert_incomplete(void)
{
    assert_true(live_info().incomplete);
    read_live();
    assert_flat("statreg/live/incomplete", 1);
    assert_flat("w/counter", 11);
    assert_flat("w/stddev/sum", 11);
    assert_absent("3999");
}

static rlim_t most_bytes;

static void outgrow_size_limit(void)
{
    limit_file_size(most_bytes);
    outgrow(-EFBIG);
}

TEST(a_file_that_reaches_the_size_limit_is_incomplete)
{
    /* Some end inside the last page that the writer asks for. */
    for (most_bytes = (512 << 10) - 100; most_bytes < 640 << 10; most_bytes += 4 << 10) {
        start_writer(outgrow_size_limit);
        assert_incomplete();
        kill_writer();
        statreg_live_close(live);
        live = NULL;
    }
}

static bool mount_small_directory(void)
{
    return unshare(CLONE_NEWNS) == 0 && mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 &&
           mount("tmpfs", live_directory, "tmpfs", 0, "size=512k") == 0;
}

static void outgrow_small_directory(void)
{
    if (mount_small_directory())
        outgrow(-ENOSPC);
}

TEST(a_file_that_fills_its_directory_is_incomplete)
{
    start_writer(outgrow_small_directory);
    if (!live)
        skip(); /* this user may not mount */
    assert_incomplete();
}

static void start_without_room(void)
{
    limit_file_size(100);
    record(1);
    in_child(go_on);
    require_inside(1);
    REQUIRE(statreg_live_status() == -EFBIG);
}

TEST(a_process_with_no_room_at_all_says_so)
{
    start_writer(start_without_room);
    assert_true(live_info().alive && live_info().incomplete);
    assert_int_equal(live_info().pid, writer);
    kill_writer();
    assert_false(live_info().alive);
    assert_int_equal(read_directory(), 2);
    assert_flat("statreg/live/incomplete", 1);
    assert_int_equal(statreg_snapshot_count(snapshot), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_WRITERS(a_directory_counts_a_parent_once),
        WITH_WRITERS(only_generations_that_record_have_files),
        WITH_WRITERS(forks_and_restarts_among_busy_threads_lose_and_double_nothing),
        WITH_WRITERS(a_child_without_address_space_leaves_its_parents_file_alone),
        WITH_WRITERS(fork_and_exec_leave_nothing),
        WITH_WRITERS(a_reporter_makes_no_file_for_such_a_child),
        WITH_WRITERS(open_scopes_go_on_in_both),
        WITH_WRITERS(a_daemon_goes_on),
        WITH_WRITERS(a_file_that_reaches_the_size_limit_is_incomplete),
        WITH_WRITERS(a_file_that_fills_its_directory_is_incomplete),
        WITH_WRITERS(a_process_with_no_room_at_all_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
