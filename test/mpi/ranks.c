/* Runs under mpirun with any number of ranks, and every rank checks its own results. */
#include <statreg/mpi.h>

#include "allocator.h"
#include "any_stat.h"
#include "support.h"

#define WORLD MPI_COMM_WORLD
#define SECOND 1e9

static int rank, ranks, last_rank;

static char *text_of(const statreg_snapshot *figures, const statreg_mpi_report *report,
                     enum statreg_format format)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    assert_ok(report ? statreg_mpi_report_write(report, format, stream)
                     : statreg_snapshot_write(figures, format, stream));
    assert_ok(fclose(stream));
    return text;
}

static void assert_text(char *text, const char *expected)
{
    assert_string_equal(text, expected);
    free(text);
}

static void assert_explained(const char *cause, int seen_by)
{
    char expected[200];
    snprintf(expected, sizeof expected, "%s (seen by rank %d)", cause, seen_by);
    assert_string_equal(statreg_last_error(), expected);
}

static void add_region(statreg_registry *home, const char *label, uint64_t work, size_t count,
                       const double *seconds)
{
    statreg_region region;
    assert_ok(statreg_region_open(&region, home, label, &(struct statreg_options){.warmup = 1}));
    for (size_t i = 0; i < count; i++)
        statreg_region_record_seconds(&region, seconds[i]);
    statreg_region_add_work(&region, work);
}

static void add_timer(statreg_registry *home, const char *path, uint64_t count, int64_t ns)
{
    struct statreg_stat stat = {.name = path, .kind = STATREG_TIMER, .count = count};
    stat.sum.low = (uint64_t)ns;
    stat.min = stat.max = count ? ns / (int64_t)count : 0;
    assert_ok(statreg_update_stat(home, &stat));
}

/* Each rank lacks other keys and makes the rest in another order. Rank 1 has none. */
static void add_every_kind(statreg_registry *home, int as_rank)
{
    uint64_t random = (uint64_t)as_rank + 1;
    if (as_rank == 1)
        return;
    for (int i = 0; i < VARIETIES; i++) {
        const struct variety *variety = &varieties[(i + as_rank) % VARIETIES];
        struct any_stat stat;
        if (as_rank > 0 && i % 4 == 3)
            continue;
        assert_ok(any_open(&stat, home, variety->name, variety));
        for (size_t n = 0; n < 20; n++) {
            int64_t value = (int64_t)next_random(&random) / ((int64_t)1 << (3 * n));
            any_record(&stat, value, n % DETAILS);
        }
    }

    char own[32];
    snprintf(own, sizeof own, "rank %d", as_rank);
    statreg_detailed described;
    struct statreg_options options = {
        .help = own,
        .unit = "bytes",
        .group = "disk",
        .field = "read",
        .ratio = "busy = read / (read + idle)",
        .labels = (struct statreg_label[]){{"z", "\"\n"}, {"a", "é"}},
        .label_count = 2,
        .details = (const char *[]){own, "shared"},
        .detail_count = 2,
    };
    assert_ok(statreg_detailed_open(&described, home, "sda/read", &options));
    statreg_detailed_add(&described, -as_rank, 0);
    statreg_detailed_add(&described, 7, 1);
    add_region(home, own, 5, 3, (double[]){9, 1, as_rank});
    add_timer(home, "timer", 1, 1000);
    add_timer(home, "timer/step", 2, 100 + 2 * as_rank);
    add_timer(home, as_rank ? "timer/step/solve" : "timer/step/save", 1, 50);
}

TEST(every_kind_merges_as_it_does_in_one_process)
{
    statreg_snapshot *theirs = statreg_snapshot_new();
    for (int other = 0; other < ranks; other++) {
        statreg_registry *home = statreg_registry_new();
        add_every_kind(home, other);
        assert_ok(statreg_publish(home, theirs, 0));
        statreg_registry_free(home);
        assert_ok(statreg_update(registry, theirs));
        if (other == rank)
            statreg_snapshot_swap(theirs, snapshot);
    }
    assert_ok(statreg_publish(registry, theirs, 0));
    struct statreg_snapshot_info all = {.time_ns = 50,
                                        .interval_ns = (uint64_t)ranks,
                                        .reset = ranks == 1,
                                        .ranks = (uint32_t)ranks};
    struct statreg_snapshot_info own = {
        .time_ns = 50 - rank, .interval_ns = (uint64_t)rank + 1, .reset = rank != 1};
    statreg_snapshot_set_info(theirs, &all);
    statreg_snapshot_set_info(snapshot, &own);

    assert_ok(statreg_mpi_aggregate(WORLD, snapshot, snapshot));
    char *expected = text_of(theirs, NULL, STATREG_JSON);
    assert_non_null(strstr(expected, ",\"ranks\":"));
    assert_text(text_of(snapshot, NULL, STATREG_JSON), expected);
    assert_int_equal(stat_of("timer/step").parallel, ranks > 2);
    assert_false(stat_of("timer/step/save").parallel);
    free(expected);
    statreg_snapshot_free(theirs);
}

TEST(the_report_shows_the_spread)
{
    if (rank == 0)
        add_region(registry, "solve", 100, 4, (double[]){9, 1, 2, 3});
    if (rank == 1)
        add_region(registry, "solve", 40, 2, (double[]){8, 4});
    if (rank == last_rank)
        add_timer(registry, "timer/open", 0, 500);
    add_region(registry, "=\"cold\"\n", 0, 1, (double[]){1});
    add_region(registry, "tie", 7, rank == 0 && ranks > 1 ? 1 : 2, (double[]){1, 2});
    assert_ok(statreg_add(registry, "counter", 1));
    publish(0);

    statreg_mpi_report *report;
    struct statreg_mpi_spread spread;
    assert_ok(statreg_mpi_report_new(WORLD, snapshot, &report));
    assert_int_equal(statreg_mpi_report_ranks(report), ranks);
    assert_int_equal(statreg_mpi_report_find(report, "counter", &spread), -ENOENT);
    assert_ok(statreg_mpi_report_find(report, "solve", &spread));
    assert_int_equal(spread.min_samples, ranks == 1 ? 3 : 0);
    assert_close(spread.mean, (ranks == 1 ? 2 : 2.5) * SECOND, 0);
    assert_close(spread.imbalance, ranks == 1 ? 1 : 0.6 * ranks, 1e-15);
    assert_ok(statreg_mpi_report_find(report, "tie", &spread));
    assert_int_equal(spread.slowest_rank, ranks > 1);
    assert_close(spread.min, 2 * SECOND, 0);
    assert_ok(statreg_mpi_report_at(report, 3, &spread));
    assert_int_equal(spread.slowest_rank, last_rank);
    assert_int_equal(statreg_mpi_report_at(report, 4, &spread), -ENOENT);
    assert_int_equal(statreg_mpi_report_write(report, STATREG_JSON, stdout), -EINVAL);

    /* clang-format off */
    if (ranks == 3) {
        assert_text(text_of(NULL, report, STATREG_TABLE),
            "3 ranks\n"
            "key         ranks  samples  warm-ups   work  min   mean  max  max mean  max total  slowest  imbalance\n"
            "=\"cold\"\\n       3        0         1      0    -      -    -         -          -        -          -\n"
            "solve           2      0-3         1  0-100  1 s  2.5 s  4 s       4 s        6 s        0        1.8\n"
            "tie             3      0-1         1      7  2 s    2 s  2 s       2 s        2 s        1        1.5\n"
            "timer/open      1        0                     -      -    -         -     500 ns        2          3\n");
        assert_text(text_of(NULL, report, STATREG_CSV),
            "key,kind,ranks,total_ranks,min_samples,max_samples,max_warmups,min_work,max_work,"
            "min_ns,mean_ns,max_ns,max_mean_ns,max_total_ns,slowest_rank,imbalance\r\n"
            "\"'=\"\"cold\"\"\n\",region,3,3,0,0,1,0,0,,,,,,,\r\n"
            "\"solve\",region,2,3,0,3,1,0,100,1000000000,2500000000,4000000000,4000000000,6000000000,0,1.8\r\n"
            "\"tie\",region,3,3,0,1,1,7,7,2000000000,2000000000,2000000000,2000000000,2000000000,1,1.5\r\n"
            "\"timer/open\",timer,1,3,0,0,,,,,,,,500,2,3\r\n");
    }
    /* clang-format on */
    statreg_mpi_report_free(report);
}

static void add_average(const char *unit)
{
    struct statreg_stat stat = {.name = "wait", .kind = STATREG_AVG, .count = 1, .sum.low = 5};
    stat.options = &(struct statreg_options){.unit = unit};
    assert_ok(statreg_update_stat(registry, &stat));
    publish(0);
}

TEST(a_unit_on_one_rank_only_is_accepted)
{
    add_average(rank == last_rank ? "ms" : NULL);
    assert_ok(statreg_mpi_aggregate(WORLD, snapshot, snapshot));
    assert_flat("wait/sum", 5 * ranks);
    assert_int_equal(stat_of("wait").options->unit != NULL, ranks == 1);
}

TEST(a_higher_rank_may_lack_a_gauges_range)
{
    statreg_gauge level;
    assert_ok(statreg_gauge_open(&level, registry, "level",
                                 &(struct statreg_options){.range = rank == 0}));
    statreg_gauge_set(&level, 10 + rank);
    publish(0);
    assert_ok(statreg_mpi_aggregate(WORLD, snapshot, snapshot));
    assert_flat("level", 10 + last_rank);
    assert_flat("level/count", 1);
}

TEST(work_that_saturates_is_counted)
{
    add_region(registry, "solve", rank == last_rank ? UINT64_MAX : rank == 0, 0, NULL);
    publish(0);
    assert_ok(statreg_mpi_aggregate(WORLD, snapshot, snapshot));
    assert_int_equal(stat_of("solve").work, UINT64_MAX);
    if (ranks > 1)
        assert_flat("statreg/dropped/work", 1);
}

/* The rank without a unit comes first, where it could hide one unit from the other. */
TEST(different_units_are_refused_by_name)
{
    if (ranks < 3)
        return;
    add_average(rank == 1 ? "ms" : rank == last_rank ? "ns" : NULL);
    assert_int_equal(statreg_mpi_aggregate(WORLD, snapshot, snapshot), -EPROTOTYPE);
    assert_non_null(strstr(statreg_last_error(), "'ms'"));
    assert_non_null(strstr(statreg_last_error(), "'ns'"));
    assert_flat("wait/sum", 5);
}

static int aggregate_tenths(uint64_t decimals)
{
    statreg_registry *home = statreg_registry_new();
    statreg_real_stddev loss;
    assert_ok(statreg_real_stddev_open(&loss, home, "loss",
                                       &(struct statreg_options){.decimals = decimals}));
    statreg_real_stddev_record(&loss, 0.1);
    assert_ok(statreg_publish(home, snapshot, 0));
    statreg_release(&loss.handle);
    statreg_registry_free(home);
    return statreg_mpi_aggregate(WORLD, snapshot, snapshot);
}

TEST(real_figures_add_up_if_their_decimals_agree)
{
    assert_ok(aggregate_tenths(3));
    struct statreg_stat loss = stat_of("loss");
    assert_close(statreg_stat_sum(&loss), ranks / 10.0, 0);
    if (ranks > 1) {
        assert_int_equal(aggregate_tenths(rank ? 3 : 9), -EPROTOTYPE);
        assert_non_null(strstr(statreg_last_error(), "9 decimals"));
        assert_non_null(strstr(statreg_last_error(), "3 decimals"));
    }
}

/* The last rank has only bounds. Its min may be the least, but no max can pass rank 0's. */
TEST(unknown_extremes_stay_unknown)
{
    struct statreg_stat stat = {
        .name = "solve", .kind = STATREG_REGION, .count = 2, .sum.low = 40, .min = 10, .max = 30};
    statreg_builder *builder = statreg_builder_new();
    statreg_mpi_report *report;
    struct statreg_mpi_spread spread;

    if (rank == last_rank) {
        stat.min = 5;
        stat.unknown = (struct statreg_unknown){true, true};
    }
    assert_ok(statreg_builder_add(builder, &stat));
    assert_ok(statreg_builder_finish(builder, snapshot));
    statreg_builder_free(builder);
    assert_ok(statreg_mpi_report_new(WORLD, snapshot, &report));
    assert_ok(statreg_mpi_report_find(report, "solve", &spread));
    assert_true(isnan(spread.min));
    assert_true(ranks == 1 ? isnan(spread.max) : spread.max == 30);
    statreg_mpi_report_free(report);

    assert_ok(statreg_mpi_aggregate(WORLD, snapshot, snapshot));
    assert_true(stat_of("solve").unknown.min);
    assert_int_equal(stat_of("solve").min, 5);
    assert_int_equal(stat_of("solve").unknown.max, ranks == 1);
}

TEST(nothing_on_any_rank_is_no_error)
{
    statreg_mpi_report *report;
    struct statreg_mpi_spread spread;
    assert_ok(statreg_mpi_report_new(WORLD, snapshot, &report));
    assert_int_equal(statreg_mpi_report_find(report, "solve", &spread), -ENOENT);
    statreg_mpi_report_free(report);
    assert_ok(statreg_mpi_aggregate(WORLD, snapshot, snapshot));
    assert_int_equal(statreg_snapshot_count(snapshot), 0);
}

TEST(a_sub_communicator_and_its_pending_messages_are_respected)
{
    MPI_Comm half;
    MPI_Request request;
    int size, own, sent = 42, received = 0, arrived;
    MPI_Comm_split(WORLD, rank % 2, rank, &half);
    MPI_Comm_size(half, &size);
    MPI_Comm_rank(half, &own);
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &request);

    assert_ok(statreg_add(registry, rank % 2 ? "odd" : "even", 1));
    publish(0);
    assert_ok(statreg_mpi_aggregate(half, snapshot, snapshot));
    assert_int_equal(statreg_snapshot_count(snapshot), 1);
    assert_flat(rank % 2 ? "odd" : "even", size);
    assert_int_equal(statreg_snapshot_get_info(snapshot)->ranks, size);

    MPI_Test(&request, &arrived, MPI_STATUS_IGNORE);
    assert_false(arrived);
    MPI_Send(&sent, 1, MPI_INT, own, 0, half);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    assert_int_equal(received, sent);

    if (ranks > 1) {
        MPI_Comm between;
        MPI_Intercomm_create(half, 0, WORLD, 1 - rank % 2, 0, &between);
        assert_int_equal(statreg_mpi_aggregate(between, snapshot, snapshot), -EINVAL);
        MPI_Comm_free(&between);
    }
    MPI_Comm_free(&half);
    assert_int_equal(statreg_mpi_aggregate(MPI_COMM_NULL, snapshot, snapshot), -EINVAL);
}

TEST(null_on_one_rank_fails_on_all)
{
    statreg_mpi_report *report;
    for (int culprit = 0; culprit < ranks; culprit += 2) {
        statreg_snapshot *missing = rank == culprit ? NULL : snapshot;
        assert_int_equal(statreg_mpi_aggregate(WORLD, missing, snapshot), -EFAULT);
        assert_explained("the local snapshot is NULL", culprit);
        assert_int_equal(statreg_mpi_aggregate(WORLD, snapshot, missing), -EFAULT);
        assert_explained("the snapshot to fill is NULL", culprit);
        assert_int_equal(statreg_mpi_report_new(WORLD, snapshot, missing ? &report : NULL),
                         -EFAULT);
    }
}

TEST(ranks_that_disagree_all_fail)
{
    statreg_mpi_report *report;
    if (ranks == 1)
        return;
    if (rank == last_rank)
        add_timer(registry, "timer/\x1b", 1, 5);
    if (rank == 0)
        add_region(registry, "timer/\x1b", 0, 0, NULL);
    publish(0);
    assert_int_equal(statreg_mpi_aggregate(WORLD, snapshot, snapshot), -EPROTOTYPE);
    assert_explained("'timer/?' is of two kinds, region and timer", 0);
    assert_int_equal(statreg_mpi_report_new(WORLD, snapshot, &report), -EPROTOTYPE);
    assert_null(report);
    assert_int_equal(rank == last_rank ? statreg_mpi_report_new(WORLD, snapshot, &report)
                                       : statreg_mpi_aggregate(WORLD, snapshot, snapshot),
                     -EPROTO);
}

/* Refuses the victim's nth allocation, and tells whether it made that many. */
static bool starve(MPI_Comm comm, int size, int victim, size_t nth, bool reporting)
{
    statreg_mpi_report *report = NULL;
    publish(0);
    allocator = (struct allocator){rank == victim, .first_refused = nth, .last_refused = nth};
    int error = reporting ? statreg_mpi_report_new(comm, snapshot, &report)
                          : statreg_mpi_aggregate(comm, snapshot, snapshot);
    allocator.watching = false;

    int outcome[] = {allocator.refusals > 0, error};
    MPI_Bcast(outcome, 2, MPI_INT, victim, comm);
    assert_int_equal(error, outcome[1]);
    if (error) {
        assert_true(outcome[0]);
        assert_int_equal(error, -ENOMEM);
        assert_explained("out of memory", victim);
    }
    assert_int_equal(report != NULL, reporting && !error);
    assert_flat("solve/work", error || reporting ? 1 : size);
    statreg_mpi_report_free(report);
    return outcome[0];
}

/* Of four ranks, 0 is the root, 2 both receives and sends, and 3 is a leaf. */
TEST(running_out_of_memory_at_any_step_fails_on_all_and_changes_nothing)
{
    MPI_Comm few;
    int size;
    MPI_Comm_split(WORLD, rank < 4 ? 0 : MPI_UNDEFINED, rank, &few);
    if (few == MPI_COMM_NULL)
        return;
    MPI_Comm_size(few, &size);
    statreg_histogram histogram;
    assert_ok(statreg_histogram_open(&histogram, registry, "sizes", NULL));
    statreg_histogram_record(&histogram, rank);
    add_region(registry, "solve", 1, 2, (double[]){1, 2});

    for (int victim = 0; victim < size; victim++)
        for (int reporting = 0; reporting <= 1; reporting++) {
            size_t nth = 1;
            while (starve(few, size, victim, nth, reporting))
                nth++;
            assert_true(nth > 2);
        }
    MPI_Comm_free(&few);
}

TEST(without_mpi_the_figures_are_local_and_marked)
{
    statreg_mpi_report *report;
    struct statreg_mpi_spread spread;
    add_region(registry, "solve", 100, 3, (double[]){9, 1, 3});
    publish(0);
    char *before = text_of(snapshot, NULL, STATREG_JSON);
    assert_null(strstr(before, "ranks"));
    assert_ok(statreg_mpi_aggregate(WORLD, snapshot, snapshot));
    assert_text(text_of(snapshot, NULL, STATREG_JSON), before);
    free(before);
    assert_int_equal(statreg_mpi_aggregate(WORLD, NULL, snapshot), -EFAULT);

    assert_ok(statreg_mpi_report_new(WORLD, snapshot, &report));
    assert_int_equal(statreg_mpi_report_ranks(report), 0);
    assert_ok(statreg_mpi_report_find(report, "solve", &spread));
    assert_int_equal(spread.min_samples, 2);
    char *table = text_of(NULL, report, STATREG_TABLE);
    assert_ptr_equal(strstr(table, "local figures"), table);
    free(table);
    statreg_mpi_report_free(report);
}

static int failed_calls;

static void *aggregate_and_write(void *unused)
{
    statreg_mpi_report *report;
    FILE *stream = tmpfile();

    failed_calls = !!statreg_mpi_aggregate(WORLD, snapshot, snapshot);
    failed_calls += !!statreg_mpi_report_new(WORLD, snapshot, &report);
    failed_calls += !!statreg_mpi_report_write(report, STATREG_TABLE, stream);
    failed_calls += !!fclose(stream);
    statreg_mpi_report_free(report);
    return unused;
}

TEST(only_mpi_itself_needs_more_than_the_least_stack)
{
    add_every_kind(registry, 0);
    publish(0);
    run_on_least_stack(aggregate_and_write);
    assert_int_equal(failed_calls, 0);
}

int main(void)
{
    const struct CMUnitTest alone[] = {
        WITH_FIXTURE(without_mpi_the_figures_are_local_and_marked),
        WITH_FIXTURE(only_mpi_itself_needs_more_than_the_least_stack),
    };
    const struct CMUnitTest together[] = {
        WITH_FIXTURE(every_kind_merges_as_it_does_in_one_process),
        WITH_FIXTURE(the_report_shows_the_spread),
        WITH_FIXTURE(a_unit_on_one_rank_only_is_accepted),
        WITH_FIXTURE(a_higher_rank_may_lack_a_gauges_range),
        WITH_FIXTURE(work_that_saturates_is_counted),
        WITH_FIXTURE(different_units_are_refused_by_name),
        WITH_FIXTURE(real_figures_add_up_if_their_decimals_agree),
        WITH_FIXTURE(unknown_extremes_stay_unknown),
        WITH_FIXTURE(nothing_on_any_rank_is_no_error),
        WITH_FIXTURE(a_sub_communicator_and_its_pending_messages_are_respected),
        WITH_FIXTURE(null_on_one_rank_fails_on_all),
        WITH_FIXTURE(ranks_that_disagree_all_fail),
        WITH_FIXTURE(running_out_of_memory_at_any_step_fails_on_all_and_changes_nothing),
    };
    /* A rank that went on to the next test would leave the others waiting. */
    setenv("CMOCKA_TEST_ABORT", "1", true);

    int failures = cmocka_run_group_tests(alone, NULL, NULL);
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    last_rank = ranks - 1;
    failures += cmocka_run_group_tests(together, NULL, NULL);
    MPI_Finalize();
    return failures + cmocka_run_group_tests(alone, NULL, NULL);
}
