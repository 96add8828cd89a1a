/* Each bad key gets its own error, an explanation and a harmless handle. */
#include "sample_stats.h"

static const char *key_of_length(size_t length, char last)
{
    static char key[STATREG_MAX_KEY + 2];
    memset(key, 'k', length - 1);
    key[length - 1] = last;
    key[length] = '\0';
    return key;
}

/* Tries each way to make a counter, and returns the explanation. */
static const char *refuse_counter(statreg_registry *target, const char *key, int error)
{
    statreg_counter counter;
    statreg_slot *slot = NULL;
    publish(0);
    size_t count = statreg_snapshot_count(snapshot);

    assert_int_equal(statreg_add(target, key, 1), error);
    assert_int_equal(statreg_slot_get(target, key, &slot), error);
    statreg_slot_add(slot, 1);
    memset(&counter, 0xff, sizeof counter);
    assert_int_equal(statreg_counter_open(&counter, target, key, NULL), error);
    const char *reason = statreg_last_error();
    statreg_counter_add(&counter, 1);
    statreg_release(&counter.handle);

    publish(0);
    assert_int_equal(statreg_snapshot_count(snapshot), count);
    assert_true(strlen(reason) > 0);
    return reason;
}

TEST(each_fault_has_its_own_error_and_explanation)
{
    statreg_avg avg;
    assert_ok(statreg_avg_open(&avg, registry, "x", NULL));
    const char *reasons[] = {
        refuse_counter(registry, NULL, -EFAULT),
        refuse_counter(registry, "", -EINVAL),
        refuse_counter(registry, key_of_length(STATREG_MAX_KEY + 1, 'k'), -ENAMETOOLONG),
        refuse_counter(registry, "\xff", -EILSEQ),
        refuse_counter(registry, "x", -EPROTOTYPE),
        refuse_counter(registry, "x/sum", -EEXIST),
    };
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        for (size_t j = 0; j < i; j++)
            assert_string_not_equal(reasons[i], reasons[j]);
    }
    refuse_counter(NULL, "key", -EFAULT);
    assert_flat("x/sum", 0);
    assert_flat("x/count", 0);
}

TEST(keys_must_be_well_formed_utf8)
{
    static const char *const bad[] = {
        "\x80",
        "a\xc3",
        "\xc3(",
        "\xc0\xaf",
        "\xe0\x80\xaf",
        "\xe2\x82",
        "\xed\xa0\x80",
        "\xf0\x80\x80\xaf",
        "\xf4\x90\x80\x80",
        "\xf8\x88\x80\x80\x80",
    };
    static const char *const good[] = {"größe", "€", "\xed\x9f\xbf", "\xf4\x8f\xbf\xbf", "a\n\"b"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        refuse_counter(registry, bad[i], -EILSEQ);
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_ok(statreg_add(registry, good[i], 1));
        publish(0);
        assert_flat(good[i], 1);
    }
}

TEST(long_keys_are_never_truncated)
{
    static const size_t lengths[] = {1000, STATREG_MAX_KEY};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        assert_ok(statreg_add(registry, key_of_length(lengths[i], 'a'), 1));
        assert_ok(statreg_add(registry, key_of_length(lengths[i], 'k'), 2));
        refuse_counter(registry, key_of_length(STATREG_MAX_KEY + 1, 'k'), -ENAMETOOLONG);
        assert_flat(key_of_length(lengths[i], 'a'), 1);
        assert_flat(key_of_length(lengths[i], 'k'), 2);
    }
}

static const char *const flat_keys[] = {
    "g/batch/sum",        "g/batch/count",        "g/run_ns/sum",     "g/run_ns/count",
    "g/run_ns/sumoffset", "g/run_ns/sumsqoffset", "g/errors/timeout", "g/errors/refused",
};

TEST(a_counter_cannot_take_a_flat_key)
{
    struct sample_stats stats;
    sample_stats_open(&stats, "g");
    for (size_t i = 0; i < COUNT_OF(flat_keys); i++) {
        refuse_counter(registry, flat_keys[i], -EEXIST);
        assert_flat(flat_keys[i], 0);
    }
    assert_ok(statreg_add(registry, "g/batch/sumoffset", 1));
    assert_ok(statreg_add(registry, "g/runs/sum", 1));
    assert_ok(statreg_add(registry, "g/errors/other", 1));
    sample_stats_release(&stats);
}

TEST(a_field_cannot_take_a_counters_key_and_the_other_fields_work)
{
    for (size_t i = 0; i < COUNT_OF(flat_keys); i++) {
        struct sample_stats stats;
        statreg_registry_free(registry);
        registry = statreg_registry_new();
        assert_ok(statreg_add(registry, flat_keys[i], 100));
        assert_int_equal(sample_stats_init_in(&stats, registry, "g", NULL, 0), -EEXIST);
        sample_stats_record(&stats, 7);
        publish(0);
        assert_flat(flat_keys[i], 100);
        assert_flat("g/runs", 7);
        assert_flat("g/depth", 7);
        assert_int_equal(statreg_snapshot_count(snapshot), 5 + 1); /* statreg/dropped/fields */
        sample_stats_release(&stats);
    }
}

TEST(details_may_only_be_repeated_or_extended)
{
    statreg_detailed detailed;
    assert_ok(statreg_detailed_open(&detailed, registry, "d", NULL));
    assert_ok(statreg_add(registry, "d/taken", 1));
    assert_ok(statreg_set_details(&detailed, (const char *[]){"a"}, 1));
    assert_ok(statreg_set_details(&detailed, (const char *[]){"a"}, 1));
    assert_int_equal(statreg_set_details(&detailed, (const char *[]){"b"}, 1), -EEXIST);
    assert_int_equal(statreg_set_details(&detailed, (const char *[]){"a", "a"}, 2), -EEXIST);
    assert_int_equal(statreg_set_details(&detailed, (const char *[]){"a", "b", "taken"}, 3),
                     -EEXIST);
    assert_int_equal(statreg_set_details(&detailed, (const char *[]){"a", "\xff"}, 2), -EILSEQ);
    publish(0);
    assert_int_equal(stat_of("d").options->detail_count, 1);
    assert_ok(statreg_add(registry, "d/b", 1));

    assert_ok(statreg_set_details(&detailed, (const char *[]){"a", "late", "x/sum"}, 3));
    refuse_counter(registry, "d/late", -EEXIST);
    statreg_avg avg;
    assert_int_equal(statreg_avg_open(&avg, registry, "d/x", NULL), -EEXIST);
}

TEST(a_group_with_a_bad_name_is_harmless)
{
    const struct {
        const char *instance;
        int error;
    } cases[] = {
        {NULL, -EFAULT},
        {"", -EINVAL},
        {"\xff", -EILSEQ},
        {key_of_length(STATREG_MAX_KEY, 'k'), -ENAMETOOLONG},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct sample_stats stats;
        assert_int_equal(sample_stats_init_in(&stats, registry, cases[i].instance, NULL, 0),
                         cases[i].error);
        sample_stats_record(&stats, 1);
        publish(0);
        struct statreg_stat stat;
        assert_int_equal(statreg_snapshot_count(snapshot), 5 * (i + 1));
        for (size_t at = 0; statreg_snapshot_at(snapshot, at, &stat) == 0; at++)
            assert_string_equal(stat.name, "statreg/dropped/fields");
        sample_stats_release(&stats);
    }
}

TEST(a_full_registry_refuses_new_keys_and_keeps_the_old)
{
    assert_ok(statreg_add(registry, "old", 1));
    assert_ok(statreg_set_key_limit(registry, 1));
    assert_int_equal(statreg_add(registry, "new", 1), -ENOSPC);
    assert_ok(statreg_add(registry, "old", 1));
    publish(0);
    assert_flat("old", 2);
    assert_absent("new");
    assert_flat("statreg/dropped/key_limit", 1);
}

static void fail_on_another_thread(void *first_reason, size_t thread)
{
    (void)thread;
    *(const char **)first_reason = statreg_last_error();
    statreg_add(registry, "\xff", 1);
}

TEST(the_last_error_belongs_to_its_thread)
{
    const char *others = NULL;
    assert_int_equal(statreg_add(registry, "", 1), -EINVAL);
    const char *ours = statreg_last_error();
    run_threads(1, fail_on_another_thread, NULL, (void *)&others);
    assert_string_equal(others, "");
    assert_string_equal(statreg_last_error(), ours);
}

TEST(labels_details_and_buckets_stop_at_their_limits)
{
    static char texts[STATREG_MAX_BUCKETS + 1][8];
    static const char *names[STATREG_MAX_BUCKETS + 1];
    struct statreg_label labels[STATREG_MAX_LABELS + 1];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        snprintf(texts[i], sizeof texts[i], "n%zu", i);
        names[i] = texts[i];
        if (i < COUNT_OF(labels))
            labels[i] = (struct statreg_label){names[i], "v"};
    }
    statreg_counter counter;
    statreg_detailed detailed;
    statreg_histogram histogram;
    for (size_t over = 2; over-- > 0;) {
        struct statreg_options labelled = {.labels = labels,
                                           .label_count = STATREG_MAX_LABELS + over},
                               named = {.details = names,
                                        .detail_count = STATREG_MAX_BUCKETS + over},
                               bucketed = {.bucket_width = 1,
                                           .bucket_count = STATREG_MAX_BUCKETS + over};
        int expected = over ? -EINVAL : 0;
        assert_int_equal(statreg_counter_open(&counter, registry, "c", &labelled), expected);
        assert_int_equal(statreg_detailed_open(&detailed, registry, "d", &named), expected);
        assert_int_equal(statreg_histogram_open(&histogram, registry, "h", &bucketed), expected);
    }
}

TEST(a_constructor_leaves_its_error_code)
{
    assert_null(statreg_reader_new(NULL, NULL));
    assert_int_equal(statreg_last_error_code(), -EFAULT);
    assert_null(statreg_family_new(registry, STATREG_AVG, "\xff", NULL, 0, NULL));
    assert_int_equal(statreg_last_error_code(), -EILSEQ);
}

TEST(a_figure_from_a_later_version_is_refused)
{
    struct statreg_stat stat = {.name = "n", .reserved[7] = 1};
    assert_int_equal(statreg_update_stat(registry, &stat), -EINVAL);
}

TEST(the_headers_have_the_version_of_the_library)
{
    char start[16];
    int length =
        snprintf(start, sizeof start, "%d.%d.", STATREG_VERSION_MAJOR, STATREG_VERSION_MINOR);
    assert_memory_equal(statreg_version(), start, (size_t)length);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(each_fault_has_its_own_error_and_explanation),
        WITH_FIXTURE(keys_must_be_well_formed_utf8),
        WITH_FIXTURE(long_keys_are_never_truncated),
        WITH_FIXTURE(a_counter_cannot_take_a_flat_key),
        WITH_FIXTURE(a_field_cannot_take_a_counters_key_and_the_other_fields_work),
        WITH_FIXTURE(details_may_only_be_repeated_or_extended),
        WITH_FIXTURE(a_group_with_a_bad_name_is_harmless),
        WITH_FIXTURE(a_full_registry_refuses_new_keys_and_keeps_the_old),
        WITH_FIXTURE(the_last_error_belongs_to_its_thread),
        WITH_FIXTURE(a_constructor_leaves_its_error_code),
        WITH_FIXTURE(a_figure_from_a_later_version_is_refused),
        WITH_FIXTURE(the_headers_have_the_version_of_the_library),
        WITH_FIXTURE(labels_details_and_buckets_stop_at_their_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
