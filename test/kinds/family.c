/* Labels, and families that find a stat by them. */
#include "registry/process.h"
#include "support.h"

#define TEXTS(...) ((const char *[]){__VA_ARGS__})

STAT_GROUP(shard_stats, STAT_EXPORTED(hits));

static statreg_family *new_family(enum statreg_kind kind, const char *name,
                                  const struct statreg_options *options)
{
    statreg_family *family = statreg_family_new(registry, kind, name, TEXTS("z", "a"), 2, options);
    assert_non_null(family);
    return family;
}

static void assert_explained(const char *word)
{
    assert_non_null(strstr(statreg_last_error(), word));
}

TEST(labels_in_any_order_name_one_stat)
{
    const struct statreg_label za[] = {{"z", "1"}, {"a", "2"}},
                               az[] = {{"a", "2"}, {"none", ""}, {"z", "1"}};
    struct shard_stats group;
    statreg_counter counter;
    assert_ok(shard_stats_init_in(&group, registry, "g", za, 2));
    assert_ok(statreg_counter_open(&counter, registry, "g/hits",
                                   &(struct statreg_options){.labels = az, .label_count = 3}));
    statreg_family *family = new_family(STATREG_COUNTER, "g/hits", NULL);

    STAT_EVENT(group, hits);
    statreg_counter_add(&counter, 10);
    statreg_counter_add(statreg_counter_in(family, TEXTS("1", "2")), 100);
    publish(0);
    statreg_family_free(family);
    shard_stats_release(&group);
    assert_int_equal(statreg_snapshot_count(snapshot), 1);
    struct statreg_stat stat = stat_of("g/hits{a=\"2\",z=\"1\"}");
    assert_int_equal(stat.value, 111);
    assert_string_equal(stat.name, "g/hits");
    assert_int_equal(stat.options->label_count, 2);
    assert_string_equal(stat.options->labels[0].name, "a");
}

TEST(values_that_run_together_stay_apart)
{
    const char *const values[][2] = {{"xy", ""}, {"x", "y"}, {"", "xy"}, {"", ""}, {"\"\\\n", "é"}};
    const char *const keys[] = {"f{z=\"xy\"}", "f{a=\"y\",z=\"x\"}", "f{a=\"xy\"}", "f",
                                "f{a=\"é\",z=\"\\\"\\\\\\n\"}"};
    statreg_family *family = new_family(STATREG_COUNTER, "f", NULL);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        statreg_counter_add(statreg_counter_in(family, values[i]), (int64_t)i + 1);
    publish(0);
    statreg_family_free(family);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        assert_int_equal(stat_of(keys[i]).value, i + 1);
}

TEST(values_that_differ_in_one_byte_or_in_length_stay_apart)
{
    statreg_family *family = new_family(STATREG_COUNTER, "f", NULL);
    size_t count = 0;
    for (int round = 0; round < 2; round++) {
        for (size_t length = 1; length <= 20; length++) {
            for (size_t at = 0; at <= length; at++, count++) {
                char value[32] = "";
                memset(value, 'v', length);
                value[at] = at < length ? 'w' : '\0';
                statreg_counter_add(statreg_counter_in(family, TEXTS(value, "")), 1);
            }
        }
    }
    publish(0);
    statreg_family_free(family);
    assert_int_equal(statreg_snapshot_count(snapshot), count / 2);
    struct statreg_stat stat;
    for (size_t i = 0; statreg_snapshot_at(snapshot, i, &stat) == 0; i++)
        assert_int_equal(stat.value, 2);
}

TEST(members_of_every_kind_get_the_options)
{
    const struct statreg_label host = {"host", "h"};
    const char *const *values = TEXTS("1", "");
    statreg_family *families[STATREG_HISTOGRAM + 1];
    for (enum statreg_kind kind = 0; kind <= STATREG_HISTOGRAM; kind++) {
        struct statreg_options options = {.help = "Help", .labels = &host, .label_count = 1};
        options.range = kind == STATREG_GAUGE;
        options.details = TEXTS("only");
        options.detail_count = kind == STATREG_DETAILED;
        options.bucket_width = kind == STATREG_HISTOGRAM ? 2 : 0;
        options.bucket_count = kind == STATREG_HISTOGRAM ? 9 : 0;
        families[kind] = new_family(kind, statreg_kind_name(kind), &options);
    }
    statreg_counter_add(statreg_counter_in(families[STATREG_COUNTER], values), 7);
    statreg_gauge_set(statreg_gauge_in(families[STATREG_GAUGE], values), 7);
    statreg_real_gauge_set(statreg_real_gauge_in(families[STATREG_REAL_GAUGE], values), 7);
    statreg_avg_record(statreg_avg_in(families[STATREG_AVG], values), 7);
    statreg_stddev_record(statreg_stddev_in(families[STATREG_STDDEV], values), 7);
    statreg_detailed_add(statreg_detailed_in(families[STATREG_DETAILED], values), 7, 0);
    statreg_histogram_record(statreg_histogram_in(families[STATREG_HISTOGRAM], values), 7);
    publish(0);

    for (enum statreg_kind kind = 0; kind <= STATREG_HISTOGRAM; kind++) {
        char key[48];
        statreg_family_free(families[kind]);
        snprintf(key, sizeof key, "%s{host=\"h\",z=\"1\"}", statreg_kind_name(kind));
        struct statreg_stat stat = stat_of(key);
        assert_int_equal(stat.kind, kind);
        assert_string_equal(stat.options->help, "Help");
        assert_int_equal(stat.value + (int64_t)stat.real + (int64_t)stat.sum.low, 7);
        assert_int_equal(stat.options->range, kind == STATREG_GAUGE);
        assert_int_equal(statreg_stat_bin(&stat, 0), kind == STATREG_DETAILED ? 7 : 0);
        assert_int_equal(statreg_stat_bin(&stat, 3), kind == STATREG_HISTOGRAM);
    }
}

TEST(each_region_of_a_family_warms_up)
{
    statreg_family *family =
        new_family(STATREG_REGION, "r", &(struct statreg_options){.warmup = 1});
    for (int64_t ns = 1; ns <= 3; ns++)
        statreg_region_record(statreg_region_in(family, TEXTS("1", "")), ns);
    publish(0);
    assert_flat("r{z=\"1\"}/warmups", 1);
    assert_flat("r{z=\"1\"}/sum", 5);
    statreg_family_free(family);
}

TEST(a_freed_family_delivers_its_last_counts)
{
    statreg_family *family = new_family(STATREG_COUNTER, "f", NULL);
    statreg_counter_add(statreg_counter_in(family, TEXTS("", "")), 3);
    statreg_family_free(family);
    publish(STATREG_RESET);
    assert_flat("f", 3);
    publish(0);
    assert_absent("f");
}

TEST(a_bad_family_is_refused)
{
    assert_null(statreg_family_new(NULL, STATREG_COUNTER, "f", TEXTS("a"), 1, NULL));
    assert_explained("registry");
    assert_null(statreg_family_new(registry, (enum statreg_kind)99, "f", TEXTS("a"), 1, NULL));
    assert_explained("kind");
    assert_null(statreg_family_new(registry, STATREG_COUNTER, "f", NULL, 1, NULL));
    assert_explained("NULL");
    assert_null(statreg_family_new(registry, STATREG_COUNTER, "f", TEXTS("a", "a"), 2, NULL));
    assert_explained("same name");
    assert_null(statreg_family_new(registry, STATREG_COUNTER, "f", TEXTS("1a"), 1, NULL));
    assert_explained("label's name");
}

TEST(a_failed_lookup_is_harmless)
{
    static char longest[STATREG_MAX_KEY + 1];
    memset(longest, 'x', STATREG_MAX_KEY);
    const struct {
        const char *const *values, *word;
    } cases[] = {
        {NULL, "NULL"},
        {TEXTS(longest, "y"), "longer"},
        {TEXTS("x", NULL), "NULL"},
        {TEXTS(longest + 8, "y"), "longer"},
        {TEXTS("x\xffy", "y"), "UTF-8"},
        {TEXTS("one", "too many"), "limit"},
    };
    statreg_family *family = new_family(STATREG_COUNTER, "f", NULL);
    assert_ok(statreg_set_key_limit(registry, 1));
    statreg_counter_add(statreg_counter_in(family, TEXTS("x", "y")), 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        statreg_counter_add(statreg_counter_in(family, cases[i].values), 1);
        assert_explained(cases[i].word);
    }
    statreg_gauge_set(statreg_gauge_in(family, TEXTS("x", "y")), 9);
    assert_explained("another kind");
    statreg_histogram_record(statreg_histogram_in(NULL, TEXTS("x", "y")), 9);
    assert_explained("family is NULL");
    publish(0);
    statreg_family_free(family);
    assert_int_equal(stat_of("f{a=\"y\",z=\"x\"}").value, 1);
    assert_flat("statreg/dropped/key_limit", 1);
    assert_flat("statreg/dropped/labels", COUNT_OF(cases)); /* the wrong kind, but not the limit */
}

enum {
    THREADS = 4,
    MEMBERS = 3000 /* the family's table grows several times */
};

static const statreg_counter *found[THREADS][MEMBERS];

static const statreg_counter *member(statreg_family *family, size_t number)
{
    char value[24];
    snprintf(value, sizeof value, "%zu", number);
    return statreg_counter_in(family, TEXTS(value, "x"));
}

static void count_in_each(void *family, size_t thread)
{
    for (size_t i = 0; i < MEMBERS; i++) {
        statreg_counter_add(found[thread][i] = member(family, i), 1);
        statreg_counter_add(member(family, i / 2), 0);
    }
}

/* A publish frees the tables that the family has outgrown. */
static void keep_publishing(void *unused)
{
    (void)unused;
    publish(0);
}

static void assert_one_count_from_each_thread(statreg_family *family)
{
    publish(0);
    assert_int_equal(statreg_snapshot_count(snapshot), MEMBERS);
    for (size_t i = 0; i < MEMBERS; i++) {
        struct statreg_stat stat;
        assert_ok(statreg_snapshot_at(snapshot, i, &stat));
        assert_int_equal(stat.value, THREADS);
        for (size_t thread = 0; thread < THREADS; thread++)
            assert_ptr_equal(found[thread][i], member(family, i));
    }
    /* A thread that lost a race must not still own the key. */
    statreg_family_free(family);
    publish(STATREG_RESET);
    publish(0);
    assert_int_equal(statreg_snapshot_count(snapshot), 0);
}

TEST(racing_lookups_agree)
{
    statreg_family *family = new_family(STATREG_COUNTER, "f", NULL);
    run_threads(THREADS, count_in_each, keep_publishing, family);
    assert_one_count_from_each_thread(family);
}

/* A lookup that took either lock would never return. */
TEST(finding_a_member_takes_no_lock)
{
    statreg_family *family = new_family(STATREG_COUNTER, "f", NULL);
    for (size_t i = 0; i < MEMBERS; i++)
        member(family, i);
    srg_lock_both();
    run_threads(THREADS, count_in_each, NULL, family);
    srg_unlock_both();
    assert_one_count_from_each_thread(family);
}

TEST(a_wrong_number_of_values_is_refused_and_counted)
{
    statreg_family *family = new_family(STATREG_COUNTER, "f", NULL);
    const char *few[] = {"1"}, *const many[] = {"1", "2", "3"};
    statreg_counter_add(statreg_counter_in(family, many), 1);
    statreg_counter_add(statreg_counter_in(family, few), 10);
    assert_explained("fewer values");
    statreg_counter_add(statreg_counter_in(family, TEXTS("1")), 10);

    statreg_counter own;
    assert_int_equal(statreg_family_open(&own.handle, family, STATREG_COUNTER, many, 1), -EINVAL);
    assert_int_equal(statreg_family_open(&own.handle, family, STATREG_COUNTER, many, 3), -EINVAL);
    assert_explained("more values");
    assert_int_equal(statreg_family_open(&own.handle, family, STATREG_AVG, many, 2), -EPROTOTYPE);
    statreg_counter_add(&own, 10);
    assert_ok(statreg_family_open(&own.handle, family, STATREG_COUNTER, many, 2));
    statreg_family_free(family);
    publish(STATREG_RESET);
    assert_flat("f{a=\"2\",z=\"1\"}", 1);
    assert_flat("statreg/dropped/labels", 5);
    statreg_counter_add(&own, 100);
    statreg_release(&own.handle);
    publish(STATREG_RESET);
    assert_flat("f{a=\"2\",z=\"1\"}", 100);
}

STAT_GROUP(route_stats, STAT_FAMILY(STAT_EXPORTED(busy, .unit = "ms"), "route"),
           STAT_EXPORTED(plain), STAT_FAMILY(STAT_REAL_EXPORTED(spent, .unit = "seconds"), "route"),
           STAT_FAMILY(STAT_HISTOGRAM_EXPORTED(size, .bounds = ((const int64_t[]){10}),
                                               .bound_count = 1),
                       "route", "code"));

TEST(a_field_has_its_options_and_the_instances_labels)
{
    struct route_stats group;
    assert_ok(route_stats_init_in(&group, registry, "g", &(struct statreg_label){"disk", "0"}, 1));
    STAT_EVENT(group, STAT_IN(size, "/", "200"), 7);
    STAT_EVENT(group, STAT_IN(size, "/", NULL), 7);
    struct route_stats copy = group;
    route_stats_release(&group);
    STAT_EVENT(group, STAT_IN(size, "/", "200"), 7);
    route_stats_release(&copy);
    publish(STATREG_RESET);
    struct statreg_stat stat = stat_of("g/size{code=\"200\",disk=\"0\",route=\"/\"}");
    assert_int_equal(stat.count, 1);
    assert_int_equal(stat.options->bound_count, 1);
    assert_string_equal(stat.options->group, "route_stats");
    assert_flat("statreg/dropped/labels", 1);
    publish(STATREG_RESET);
    assert_int_equal(statreg_snapshot_count(snapshot), 1);
}

TEST(a_field_whose_label_the_instance_has_too_fails_alone)
{
    struct route_stats group;
    assert_int_not_equal(
        route_stats_init_in(&group, registry, "g", &(struct statreg_label){"code", "0"}, 1), 0);
    assert_null(group.size.family);
    assert_non_null(group.busy.family);
    {
        STAT_DURATION(group, STAT_IN(size, "/", "200"));
    }
    route_stats_release(&group);
}

TEST(each_member_carries_its_own_fractions_of_a_unit)
{
    struct route_stats group;
    use_fake_clock();
    assert_ok(route_stats_init_in(&group, registry, "g", NULL, 0));
    for (int i = 0; i < 200; i++) {
        STAT_DURATION(group, STAT_IN(busy, i % 2 ? "a" : "b"));
        STAT_DURATION(group, STAT_IN(spent, "all"));
        fake_now_ns += i % 2 ? 300000 : 700000;
    }
    publish(0);
    assert_flat("g/busy{route=\"a\"}", 30);
    assert_flat("g/busy{route=\"b\"}", 70);
    assert_int_equal(stat_of("g/spent{route=\"all\"}").value, 100000);
    route_stats_release(&group);
}

TEST(a_timed_block_may_release_its_group)
{
    struct route_stats group;
    assert_ok(route_stats_init_in(&group, registry, "g", NULL, 0));
    {
        STAT_DURATION(group, STAT_IN(size, "/", "200"));
        route_stats_release(&group);
        assert_ok(route_stats_init_in(&group, registry, "g", NULL, 0));
    }
    publish(0);
    assert_int_equal(stat_of("g/size{code=\"200\",route=\"/\"}").count, 0);
    route_stats_release(&group);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(labels_in_any_order_name_one_stat),
        WITH_FIXTURE(values_that_run_together_stay_apart),
        WITH_FIXTURE(values_that_differ_in_one_byte_or_in_length_stay_apart),
        WITH_FIXTURE(members_of_every_kind_get_the_options),
        WITH_FIXTURE(each_region_of_a_family_warms_up),
        WITH_FIXTURE(a_freed_family_delivers_its_last_counts),
        WITH_FIXTURE(a_bad_family_is_refused),
        WITH_FIXTURE(a_failed_lookup_is_harmless),
        WITH_FIXTURE(racing_lookups_agree),
        WITH_FIXTURE(finding_a_member_takes_no_lock),
        WITH_FIXTURE(a_wrong_number_of_values_is_refused_and_counted),
        WITH_FIXTURE(a_field_has_its_options_and_the_instances_labels),
        WITH_FIXTURE(a_field_whose_label_the_instance_has_too_fails_alone),
        WITH_FIXTURE(each_member_carries_its_own_fractions_of_a_unit),
        WITH_FIXTURE(a_timed_block_may_release_its_group),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
