/* Declarations, right and wrong, and calls that do not fit them. */
#include "common.h"

static void assert_refused(const char *reason, const struct statreg_pipeline_options *options)
{
    assert_null(statreg_pipeline_new(registry, "p", options));
    if (!strstr(statreg_last_error(), reason))
        fail_msg("no '%s' in '%s'", reason, statreg_last_error());
}

TEST(a_wrong_topology_names_the_culprit)
{
    assert_refused("pipeline \"p\" has no nodes", NULL);
    assert_refused("node \"\" needs a name", OPTIONS(NODES({0})));
    assert_refused("node \"a\" is declared twice",
                   OPTIONS(NODES({.name = "a"}, {.name = "b"}, {.name = "a"})));
    assert_refused("stream \"x\" is declared twice",
                   OPTIONS(NODES({.name = "a"}), STREAMS({.name = "x"}, {.name = "x"})));
    assert_refused("node \"b\" is used but not declared",
                   OPTIONS(NODES({.name = "a"}), STREAMS({.name = "x", .producer = "b"})));
    assert_refused("stream \"x\" is used but not declared",
                   OPTIONS(NODES({.name = "a", INPUTS({.stream = "x"})})));
    assert_refused("node \"a\" has an input with no stream",
                   OPTIONS(NODES({.name = "a", INPUTS({0})})));
    assert_refused("node \"a\" has NULL", OPTIONS(NODES({.name = "a", .input_count = 1})));
    assert_refused("node \"a\" has an option", OPTIONS(NODES({.name = "a", .reserved = {0, 1}})));
    assert_refused("stream \"packets\" has a history",
                   OPTIONS(CHAIN(STATREG_MAX_STREAM_HISTORY + 1)));
    assert_refused("UTF-8", OPTIONS(NODES({.name = "\xff"})));
    publish(0);
    assert_int_equal(statreg_snapshot_count(snapshot), 0);
}

TEST(wrong_buckets_are_refused)
{
    assert_refused("bucket", OPTIONS(CHAIN(0), .bucket_width = -1, .bucket_count = 3));
    assert_refused("bucket", OPTIONS(CHAIN(0), .bucket_width = -1));
    assert_refused("bucket", OPTIONS(CHAIN(0), .bucket_count = STATREG_MAX_BUCKETS + 1));
}

TEST(a_long_name_is_refused_and_quoted_in_whole_characters)
{
    char name[STATREG_MAX_PIPELINE_NAME + 2] = "";

    memset(name, 'n', STATREG_MAX_PIPELINE_NAME);
    declare(OPTIONS(NODES({.name = name})));
    assert_string_equal(reported(0)->name, name);
    stpcpy(&name[STATREG_MAX_PIPELINE_NAME - 1], "é");
    assert_refused("nn\" has a name longer than 128 bytes", OPTIONS(NODES({.name = name})));
}

TEST(a_cycle_needs_a_back_edge)
{
    static char names[STATREG_MAX_PIPELINE_SIZE][8];
    static struct statreg_input inputs[COUNT_OF(names)];
    static struct statreg_pipeline_node nodes[COUNT_OF(names)];
    static struct statreg_stream streams[COUNT_OF(names)];
    struct statreg_pipeline_options ring = {.nodes = nodes, .streams = streams};
    const size_t sizes[] = {1, 3, COUNT_OF(names)};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        snprintf(names[i], sizeof names[i], "%zu", i);
        nodes[i].name = streams[i].name = streams[i].producer = names[i];
        nodes[i].inputs = &inputs[i];
        nodes[i].input_count = 1;
    }
    for (size_t round = 0; round < COUNT_OF(sizes); round++) {
        ring.node_count = ring.stream_count = sizes[round];
        for (size_t i = 0; i < ring.node_count; i++)
            inputs[i] = (struct statreg_input){.stream = names[(i + 1) % ring.node_count]};
        assert_refused("stream \"0\" is in a cycle that has no back edge", &ring);
        inputs[0].back_edge = true;
        statreg_pipeline_free(pipeline);
        declare(&ring);
    }
    assert_string_equal(reported(COUNT_OF(names) - 1)->name, "4095");

    for (size_t i = 0; i < COUNT_OF(names); i++)
        inputs[i].stream = "7";
    assert_refused("stream \"7\" has more than 256 consumers", &ring);
    ring.node_count++;
    assert_refused("more than 4096 nodes", &ring);
}

TEST(pipelines_of_one_name_coexist)
{
    enum {
        MANY = 12
    };
    statreg_pipeline *others[MANY];

    for (size_t i = 0; i < MANY; i++) {
        declare(OPTIONS(CHAIN(0)));
        others[i] = pipeline;
        for (size_t call = 0; call <= i; call++)
            statreg_call_begin(pipeline, 0, NULL, 0);
    }
    assert_ok(statreg_pipeline_reset(others[0]));
    reported(0);
    size_t keys = statreg_snapshot_count(statreg_pipeline_report_snapshot(report));
    for (size_t i = 0; i < MANY; i++) {
        pipeline = others[i];
        assert_int_equal(reported(0)->calls, i ? i + 1 : 0);
        assert_int_equal(statreg_snapshot_count(statreg_pipeline_report_snapshot(report)), keys);
        assert_int_equal(published("calls", "node=\"source\",pipeline=\"p\"").value, i + 1);
        statreg_pipeline_free(pipeline);
    }
    pipeline = NULL;
}

TEST(a_freed_pipeline_leaves_no_keys_while_another_lives)
{
    declare(OPTIONS(CHAIN(1)));
    publish(0);
    size_t keys = statreg_snapshot_count(snapshot);
    statreg_pipeline_free(statreg_pipeline_new(registry, "brief", OPTIONS(CHAIN(1))));
    publish(STATREG_RESET);
    assert_int_equal(statreg_snapshot_count(snapshot), 2 * keys);
    publish(STATREG_RESET);
    assert_int_equal(statreg_snapshot_count(snapshot), keys);
}

TEST(the_key_limit_refuses_a_pipeline)
{
    for (size_t limit = 0; limit < 18; limit++) { /* at each of its keys in turn */
        statreg_set_key_limit(registry, limit);
        assert_refused("limit", OPTIONS(CHAIN(0)));
        assert_int_equal(statreg_last_error_code(), -ENOSPC);
        publish(STATREG_RESET);
    }
}

TEST(misuses_are_harmless_and_counted)
{
    const statreg_stamp empty = {0};

    declare(OPTIONS(CHAIN(0)));
    statreg_call harmless[] = {
        statreg_call_begin(pipeline, 2, NULL, 0), statreg_call_begin(pipeline, 1, NULL, 1),
        statreg_call_begin(pipeline, 0, &empty, 1), statreg_call_begin_open(pipeline, 2),
        statreg_call_begin_close(pipeline, SIZE_MAX)};
    for (size_t i = 0; i < COUNT_OF(harmless); i++) {
        statreg_call_end(&harmless[i]);
        assert_true(is_empty(statreg_call_output(&harmless[i], 0)));
    }
    statreg_call sink = run(1, 0, 0, &empty, 1);
    statreg_call_end(&sink);
    assert_string_equal(statreg_last_error(), "the call has already ended");
    assert_true(is_empty(statreg_call_output(&sink, 0)));
    assert_true(is_empty(statreg_call_output(&sink, 1)));
    assert_true(is_empty(statreg_pipeline_feed(pipeline, 0)));
    assert_true(is_empty(statreg_stamp_find(pipeline, 0, 0)));
    statreg_stamp_put(pipeline, 0, 0, empty);

    assert_int_equal(published("misuses", "pipeline=\"p\"").value, COUNT_OF(harmless) + 6);
    assert_int_equal(reported(0)->calls, 0);
    assert_int_equal(reported(1)->calls, 1);
}

TEST(a_null_pipeline_does_nothing)
{
    assert_null(statreg_pipeline_new(NULL, "p", OPTIONS(CHAIN(0))));
    statreg_pipeline_pause(NULL);
    statreg_pipeline_resume(NULL);
    statreg_call call = run(0, 0, 0, NULL, 0);
    statreg_call_end(NULL);
    statreg_stamp_put(NULL, 0, 0, statreg_call_output(&call, 0));
    assert_true(is_empty(statreg_stamp_find(NULL, 0, 0)));
    assert_true(is_empty(statreg_pipeline_feed(NULL, 0)));
    assert_int_equal(statreg_pipeline_id(NULL), 0);
    assert_int_equal(statreg_pipeline_reset(NULL), -EFAULT);
    assert_null(statreg_pipeline_report_new(NULL));
    assert_int_equal(statreg_pipeline_report_write(NULL, stdout), -EFAULT);
}

static void add_and_release(const char *key)
{
    statreg_counter counter;

    assert_ok(statreg_counter_open(&counter, registry, key, NULL));
    statreg_counter_add(&counter, 1);
    statreg_release(&counter.handle);
}

TEST(no_released_key_waits_for_a_pipeline)
{
    statreg_gauge gauge;

    declare(OPTIONS(CHAIN(0)));
    run(0, 0, 0, NULL, 0);
    reported(0);
    add_and_release("brief");
    publish(STATREG_RESET);
    assert_ok(statreg_gauge_open(&gauge, registry, "brief", NULL));
    assert_int_equal(reported(0)->completed, 1);
}

TEST(a_pipeline_makes_no_evicted_key_count_as_unread)
{
    declare(OPTIONS(CHAIN(0)));
    assert_ok(statreg_set_released_limit(registry, 100));
    for (int i = 0; i < 1000; i++) {
        char key[16];
        snprintf(key, sizeof key, "%d", i);
        add_and_release(key);
        if (i % 10 == 0)
            publish(0);
    }
    assert_absent("0");
    assert_absent("statreg/dropped/unread_keys");
}

TEST(ending_a_copy_of_a_call_is_a_misuse)
{
    declare(OPTIONS(CHAIN(0)));
    statreg_call call = statreg_call_begin(pipeline, 0, NULL, 0), copy = call;
    statreg_call_end(&call);
    statreg_call_end(&copy);

    assert_string_equal(statreg_last_error(), "a copy of the call has already ended");
    assert_int_equal(published("misuses", "pipeline=\"p\"").value, 1);
    const struct statreg_node_report *node = reported(0);
    assert_true(node->calls == 1 && node->completed == 1 && node->dropped == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PIPELINE(a_wrong_topology_names_the_culprit),
        WITH_PIPELINE(wrong_buckets_are_refused),
        WITH_PIPELINE(a_long_name_is_refused_and_quoted_in_whole_characters),
        WITH_PIPELINE(a_cycle_needs_a_back_edge),
        WITH_PIPELINE(pipelines_of_one_name_coexist),
        WITH_PIPELINE(a_freed_pipeline_leaves_no_keys_while_another_lives),
        WITH_PIPELINE(the_key_limit_refuses_a_pipeline),
        WITH_PIPELINE(misuses_are_harmless_and_counted),
        WITH_PIPELINE(a_null_pipeline_does_nothing),
        WITH_PIPELINE(no_released_key_waits_for_a_pipeline),
        WITH_PIPELINE(a_pipeline_makes_no_evicted_key_count_as_unread),
        WITH_PIPELINE(ending_a_copy_of_a_call_is_a_misuse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
