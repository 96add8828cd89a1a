/* STAT_GROUP, STAT_GLOBAL and STAT_EVENT. */
#include "sample_stats.h"

static STAT_GLOBAL(sample_stats, process_stats, "process");

__attribute__((constructor)) static void record_before_main(void)
{
    sample_stats_record(&process_stats, 3);
}

TEST(a_global_group_is_ready_before_constructors)
{
    assert_ok(statreg_publish(statreg_global(), snapshot, 0));
    assert_flat("process/runs", 3);
    assert_flat("process/errors/refused", 3);
}

TEST(init_uses_the_global_registry_and_copies_the_name)
{
    struct sample_stats stats;
    char instance[] = "first";
    assert_ok(sample_stats_init(&stats, instance));
    instance[0] = 'w';
    STAT_EVENT(stats, runs);
    assert_ok(statreg_publish(statreg_global(), snapshot, 0));
    const struct statreg_options *options = stat_of("first/run_ns").options;
    assert_flat("first/runs", 1);
    assert_string_equal(options->help, "Time of a run");
    assert_string_equal(options->group, "sample_stats");
    assert_string_equal(options->field, "run_ns");
    sample_stats_release(&stats);
}

TEST(zeroed_and_released_groups_are_harmless)
{
    static struct sample_stats zeroed;
    struct sample_stats live, released;
    sample_stats_open(&live, "g");
    sample_stats_open(&released, "g");
    sample_stats_release(&released);
    sample_stats_record(&live, 1);
    for (int i = 0; i < 3; i++) {
        STAT_DURATION(zeroed, run_ns);
        sample_stats_record(&zeroed, 100);
        sample_stats_record(&released, 100);
    }
    sample_stats_release(&zeroed);
    sample_stats_release(&released);
    publish(0);
    assert_flat("g/runs", 1);
    assert_flat("g/batch/sum", 1);
    assert_flat("g/run_ns/sum", 1);
    assert_flat("g/errors", 1);
    assert_flat("g/depth", 1);
    sample_stats_release(&live);
}

TEST(each_argument_is_evaluated_once)
{
    struct sample_stats stats;
    int calls[7] = {0};
    sample_stats_open(&stats, "g");
    /* The first round takes the slow path and the second the inlined one. */
    for (int round = 0; round < 2; round++) {
        STAT_EVENT(*(calls[0]++, &stats), errors, ++calls[1], calls[2]++, calls[3]++, calls[4]++,
                   calls[5]++, calls[6]++);
    }
    STAT_EVENT(*(calls[0]++, &stats), usdt_only, calls[1]++, calls[2]++);
    {
        STAT_DURATION(*(calls[3]++, &stats), run_ns, calls[4]++, calls[5]++, calls[6]++);
    }
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        assert_int_equal(calls[i], 3);
    publish(0);
    assert_flat("g/errors/timeout", 1);
    assert_flat("g/errors/refused", 2);
    sample_stats_release(&stats);
}

/* Fields are named f0000 to f3333, in base 4. */
#define FIELDS_4(p) \
    STAT_EXPORTED(p##0), STAT_AVG_EXPORTED(p##1), STAT_STATIC(p##2), STAT_EXPORTED(p##3)
#define FIELDS_16(p) FIELDS_4(p##0), FIELDS_4(p##1), FIELDS_4(p##2), FIELDS_4(p##3)
#define FIELDS_64(p) FIELDS_16(p##0), FIELDS_16(p##1), FIELDS_16(p##2), FIELDS_16(p##3)

STAT_GROUP(wide_stats, FIELDS_64(f0));
STAT_GROUP(widest_stats, FIELDS_64(f0), FIELDS_64(f1), FIELDS_64(f2), FIELDS_64(f3));

TEST(groups_hold_64_and_256_fields)
{
    struct wide_stats wide;
    struct widest_stats widest;
    assert_ok(wide_stats_init_in(&wide, registry, "wide", NULL, 0));
    assert_ok(widest_stats_init_in(&widest, registry, "widest", NULL, 0));
    STAT_EVENT(wide, f0333, 1);
    STAT_EVENT(widest, f0000, 2);
    STAT_EVENT(widest, f2101, 3);
    STAT_EVENT(widest, f3333, 4);
    publish(0);
    assert_int_equal(statreg_snapshot_count(snapshot), 64 + 256);
    assert_flat("wide/f0333", 1);
    assert_flat("widest/f0000", 2);
    assert_flat("widest/f2101/sum", 3);
    assert_flat("widest/f3333", 4);
    wide_stats_release(&wide);
    widest_stats_release(&widest);
}

STAT_GROUP(disk_stats, STAT_EXPORTED(runs, .help = "Seeks"));

TEST(instances_share_options_only_where_they_agree)
{
    struct sample_stats first, second;
    struct disk_stats disk;
    sample_stats_open(&first, "first");
    sample_stats_open(&second, "second");
    assert_ok(disk_stats_init_in(&disk, registry, "disk", NULL, 0));
    publish(0);
    sample_stats_release(&first);
    sample_stats_release(&second);
    disk_stats_release(&disk);
    statreg_registry_free(registry);
    registry = NULL;
    assert_ptr_equal(stat_of("first/runs").options, stat_of("second/runs").options);
    assert_string_equal(stat_of("second/runs").options->group, "sample_stats");
    assert_string_equal(stat_of("disk/runs").options->help, "Seeks");
}

static int64_t known_late = 20;

STAT_GROUP(literal_stats,
           STAT_HISTOGRAM_EXPORTED(size, .bounds = ((const int64_t[]){10, known_late}),
                                   .bound_count = 2),
           STAT_DETAILED_EXPORTED(errors, .details = ((const char *[]){"late"}),
                                  .detail_count = 1));

TEST(a_field_may_have_arrays_written_in_place)
{
    struct literal_stats stats;
    assert_ok(literal_stats_init_in(&stats, registry, "g", NULL, 0));
    publish(0);
    assert_int_equal(stat_of("g/size").options->bounds[1], 20);
    assert_flat("g/errors/late", 0);
    literal_stats_release(&stats);
}

static const int64_t descending[] = {100, 10};
static const struct statreg_label zone = {"zone", "east"};

STAT_GROUP(faulty_stats, STAT_EXPORTED(runs),
           STAT_HISTOGRAM_EXPORTED(wait, .bounds = descending, .bound_count = 2));
static STAT_GLOBAL(faulty_stats, faulty, "faulty");
static STAT_GLOBAL(disk_stats, nameless, "");

static int64_t lost_fields(const char *labels)
{
    int64_t count = 0;
    struct statreg_stat stat;
    for (size_t i = 0; statreg_snapshot_at(snapshot, i, &stat) == 0; i++)
        if (strstr(stat.key, "statreg/dropped/fields{") && strstr(stat.key, labels))
            count += stat.value;
    return count;
}

TEST(a_field_that_fails_to_open_is_counted_with_its_cause)
{
    STAT_EVENT(faulty, runs);
    assert_ok(statreg_publish(statreg_global(), snapshot, 0));
    assert_flat("faulty/runs", 1);
    assert_int_equal(lost_fields("ascend from 0 or more\",field=\"wait\",group=\"faulty_stats"), 1);
    assert_int_equal(lost_fields("group=\"disk_stats\""), 1);
    assert_int_equal(lost_fields(""), 2);
}

STAT_GROUP(uncounted_stats, STAT_HISTOGRAM_EXPORTED(wait, .bounds = descending),
           STAT_DETAILED_EXPORTED(errors, .details = causes), STAT_EXPORTED(runs, .labels = &zone),
           STAT_EXPORTED(fine));

TEST(an_array_without_its_count_is_counted)
{
    const struct statreg_options options = {.bounds = descending};
    struct uncounted_stats plain, labelled;
    statreg_histogram handle;
    assert_ok(uncounted_stats_init_in(&plain, registry, "g", &zone, 0));
    assert_ok(uncounted_stats_init_in(&labelled, registry, "g", &zone, 1));
    assert_ok(statreg_histogram_open(&handle, registry, "handle", &options));
    statreg_family *family =
        statreg_family_new(registry, STATREG_HISTOGRAM, "family", NULL, 0, &options);
    statreg_histogram_record(statreg_histogram_in(family, NULL), 1);
    STAT_EVENT(plain, wait, 5);
    publish(0);
    assert_flat("statreg/dropped/options", 3 + 3 + 1 + 1);
    assert_flat("g/wait/sum", 5);
    statreg_family_free(family);
    statreg_release(&handle.handle);
    uncounted_stats_release(&plain);
    uncounted_stats_release(&labelled);
}

/* Whether the key still has an owner: one without goes at the first reset. */
static bool is_owned(const char *key)
{
    publish(STATREG_RESET);
    publish(STATREG_RESET);
    return flat_error(key) == 0;
}

TEST(a_group_may_be_moved_and_is_released_once)
{
    struct disk_stats first, other;
    assert_ok(disk_stats_init_in(&first, registry, "g", NULL, 0));
    assert_ok(disk_stats_init_in(&other, registry, "g", NULL, 0));
    struct disk_stats moved = first, copy = other;
    disk_stats_release(&moved);
    disk_stats_release(&first);
    assert_true(is_owned("g/runs"));
    disk_stats_release(&other);
    assert_false(is_owned("g/runs"));
    disk_stats_release(&copy);
}

TEST(a_stale_copy_leaves_later_groups_alone)
{
    struct disk_stats live;
    assert_ok(disk_stats_init_in(&live, registry, "g", NULL, 0));
    const struct disk_stats stale = live;
    for (int i = 0; i < 3000; i++) {
        struct disk_stats copy = stale;
        disk_stats_release(&live);
        assert_ok(disk_stats_init_in(&live, registry, "g", NULL, 0));
        disk_stats_release(&copy);
        assert_true(is_owned("g/runs"));
    }
    disk_stats_release(&live);
    assert_false(is_owned("g/runs"));
}

static void release_own_copy(void *copies, size_t thread)
{
    disk_stats_release(&((struct disk_stats *)copies)[thread]);
}

TEST(threads_may_release_their_copies_at_once)
{
    struct disk_stats keeper, copies[2];
    assert_ok(disk_stats_init_in(&keeper, registry, "g", NULL, 0));
    for (int i = 0; i < 50; i++) {
        assert_ok(disk_stats_init_in(&copies[0], registry, "g", NULL, 0));
        copies[1] = copies[0];
        run_threads(2, release_own_copy, NULL, copies);
    }
    assert_true(is_owned("g/runs"));
    disk_stats_release(&keeper);
    assert_false(is_owned("g/runs"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(a_global_group_is_ready_before_constructors),
        WITH_FIXTURE(init_uses_the_global_registry_and_copies_the_name),
        WITH_FIXTURE(zeroed_and_released_groups_are_harmless),
        WITH_FIXTURE(each_argument_is_evaluated_once),
        WITH_FIXTURE(groups_hold_64_and_256_fields),
        WITH_FIXTURE(a_field_may_have_arrays_written_in_place),
        WITH_FIXTURE(a_field_that_fails_to_open_is_counted_with_its_cause),
        WITH_FIXTURE(an_array_without_its_count_is_counted),
        WITH_FIXTURE(a_group_may_be_moved_and_is_released_once),
        WITH_FIXTURE(a_stale_copy_leaves_later_groups_alone),
        WITH_FIXTURE(threads_may_release_their_copies_at_once),
        WITH_FIXTURE(instances_share_options_only_where_they_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
