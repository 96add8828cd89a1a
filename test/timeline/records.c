#include <sys/syscall.h>
#include <unistd.h>

#include "checker.h"

static struct checker seen;
static statreg_timeline *timeline;
static statreg_id start_of_life, end_of_life;

#define LABEL statreg_timeline_label_id
#define assert_refused(call, words) \
    (assert_int_equal((call), 0), assert_non_null(strstr(statreg_last_error(), (words))))

static void commit_expecting(size_t count)
{
    seen.latest_count = 0;
    assert_ok(statreg_timeline_commit(timeline));
    assert_int_equal(seen.latest_count, count);
    assert_int_equal(seen.faults, 0);
}

static void assert_record(size_t index, enum statreg_record_type type, statreg_id id)
{
    assert_int_equal(seen.latest[index].type, type);
    assert_int_equal(seen.latest[index].id, id);
}

static void assert_link(size_t index, enum statreg_link_type type, statreg_id head, statreg_id tail,
                        statreg_id attribute)
{
    const struct statreg_record *record = &seen.latest[index];
    assert_int_equal(record->type, STATREG_RECORD_LINK);
    assert_int_equal(record->link_type, type);
    assert_int_equal(record->link.head, head);
    assert_int_equal(record->link.tail, tail);
    assert_int_equal(record->link.attribute, attribute);
}

static int64_t dropped(const char *key)
{
    assert_ok(statreg_publish(statreg_global(), snapshot, 0));
    return flat_error(key) ? 0 : flat_value(key);
}

static int setup(void **state)
{
    timeline = checked_timeline(&seen, 64);
    commit_expecting(13 + 2 + 2);
    start_of_life = statreg_timeline_event_class(timeline, "start_of_life");
    end_of_life = statreg_timeline_event_class(timeline, "end_of_life");
    return fixture_setup(state);
}

static int teardown(void **state)
{
    statreg_timeline_free(timeline);
    return fixture_teardown(state);
}

TEST(ids_count_from_one_and_labels_are_hashes)
{
    assert_int_equal(start_of_life, 1);
    assert_int_equal(end_of_life, 2);
    assert_int_equal(statreg_timeline_entity(timeline), 3);
    assert_int_equal(LABEL("name"), UINT64_C(0x8c354ecdc24a77d5));
    assert_int_equal(statreg_timeline_label(timeline, "name"), LABEL("name"));
    assert_int_equal(statreg_timeline_label(timeline, "日本"), LABEL("日本"));
    assert_int_equal(statreg_timeline_label(timeline, "日本"), LABEL("日本"));
    commit_expecting(2);
    assert_string_equal(seen.latest[1].text, "日本");
}

TEST(a_named_entity_a_child_and_a_connection)
{
    statreg_id network = statreg_timeline_named(timeline, "net", "network");
    commit_expecting(4);
    assert_record(0, STATREG_RECORD_ENTITY, network);
    assert_record(1, STATREG_RECORD_LABEL, LABEL("net"));
    assert_link(2, STATREG_LINK_LABEL, network, LABEL("net"), LABEL("name"));
    assert_link(3, STATREG_LINK_LABEL, network, LABEL("network"), LABEL("type"));

    statreg_id layer = statreg_timeline_child(timeline, network, "net", "layer");
    statreg_timeline_connect(timeline, layer, network);
    statreg_timeline_link(timeline, STATREG_LINK_DATA, network, layer, 0);
    commit_expecting(6);
    assert_record(0, STATREG_RECORD_ENTITY, layer);
    assert_link(1, STATREG_LINK_LABEL, layer, LABEL("net"), LABEL("name"));
    assert_link(2, STATREG_LINK_LABEL, layer, LABEL("layer"), LABEL("type"));
    assert_link(3, STATREG_LINK_RETENTION, network, layer, LABEL("child"));
    assert_link(4, STATREG_LINK_RETENTION, layer, network, LABEL("connection"));
    assert_link(5, STATREG_LINK_DATA, network, layer, 0);
}

TEST(an_event_has_a_class_a_time_and_a_thread)
{
    use_fake_clock();
    fake_now_ns = 1234;
    statreg_id entity = statreg_timeline_entity(timeline);
    statreg_id event = statreg_timeline_event(timeline, entity, "flushed");
    statreg_id flushed = statreg_timeline_event_class(timeline, "flushed");
    commit_expecting(5);
    assert_record(2, STATREG_RECORD_EVENT_CLASS, flushed);
    assert_int_equal(seen.latest[2].name, LABEL("flushed"));
    assert_record(3, STATREG_RECORD_EVENT, event);
    assert_int_equal(seen.latest[3].event.time_ns, 1234);
    assert_int_equal(seen.latest[3].event.thread, syscall(SYS_gettid));
    assert_link(4, STATREG_LINK_EXECUTION, entity, event, flushed);
}

TEST(a_workload_runs_in_an_inference)
{
    use_fake_clock();
    assert_ok(statreg_trace_start(0));
    statreg_id workload = statreg_timeline_named(timeline, "index", "workload");
    statreg_id inference = statreg_timeline_begin_inference(timeline, workload).id;
    commit_expecting(3 + 5);
    assert_link(4, STATREG_LINK_LABEL, inference, LABEL("inference"), LABEL("type"));

    fake_now_ns = 100;
    statreg_execution run = statreg_timeline_begin_workload(timeline, workload, inference);
    commit_expecting(6);
    assert_record(0, STATREG_RECORD_ENTITY, run.id);
    assert_link(1, STATREG_LINK_LABEL, run.id, LABEL("workload_execution"), LABEL("type"));
    assert_link(2, STATREG_LINK_RETENTION, inference, run.id, LABEL("child"));
    assert_link(3, STATREG_LINK_RETENTION, workload, run.id, LABEL("execution_of"));
    assert_link(5, STATREG_LINK_EXECUTION, run.id, seen.latest[4].id, start_of_life);

    fake_now_ns = 350;
    assert_ok(statreg_timeline_end(timeline, run));
    commit_expecting(2);
    assert_link(1, STATREG_LINK_EXECUTION, run.id, seen.latest[0].id, end_of_life);

    statreg_capture *capture = statreg_capture_new();
    assert_ok(statreg_capture_take(capture));
    assert_int_equal(statreg_capture_count(capture), 1);
    const struct statreg_event *span = statreg_capture_at(capture, 0);
    assert_int_equal(span->type, STATREG_EVENT_EXECUTION);
    assert_int_equal(span->id, workload);
    assert_int_equal(span->time_ns, 100);
    assert_int_equal(span->duration_ns, 250);
    assert_string_equal(span->name, "index");
    statreg_capture_free(capture);
    statreg_trace_stop();
}

TEST(a_refusal_leaves_nothing)
{
    statreg_id id = statreg_timeline_entity(timeline);
    commit_expecting(1);
    assert_refused(statreg_timeline_label(timeline, ""), "empty");
    assert_refused(statreg_timeline_named(timeline, "", "new"), "empty");
    assert_refused(statreg_timeline_named(timeline, "new", ""), "empty");
    assert_refused(statreg_timeline_named(timeline, "new", NULL), "NULL");
    assert_refused(statreg_timeline_mark(timeline, id, "new", "\xff"), "UTF-8");
    assert_refused(statreg_timeline_child(timeline, 0, "new", "newer"), "is 0");
    assert_refused(statreg_timeline_child(timeline, id + 1, "new", "newer"), "given out");
    assert_refused(statreg_timeline_event(timeline, LABEL("name"), "new"), "label's id");
    assert_refused(statreg_timeline_begin_workload(timeline, id, 0).id, "is 0");
    assert_refused(statreg_timeline_link(timeline, STATREG_LINK_LABEL, id, id, 0), "label");
    assert_refused(statreg_timeline_link(timeline, STATREG_LINK_DATA, id, id, LABEL("new")),
                   "label");
    assert_refused(statreg_timeline_link(timeline, STATREG_LINK_LABEL + 1, id, id, 0), "unknown");
    commit_expecting(0);
    assert_int_equal(statreg_timeline_named(timeline, "new", "newer"), id + 1);
    commit_expecting(5);
}

TEST(a_full_timeline_refuses_whole_calls_and_counts_them)
{
    int64_t before = dropped("statreg/dropped/timeline_calls");
    statreg_id id = 0;
    for (int i = 0; i < 62; i++)
        id = statreg_timeline_entity(timeline);
    assert_refused(statreg_timeline_named(timeline, "late", "layer"), "full");
    assert_refused(statreg_timeline_event(timeline, id, "index"), "full");
    assert_int_equal(dropped("statreg/dropped/timeline_calls"), before + 2);
    commit_expecting(62);
    statreg_timeline_named(timeline, "late", "layer");
    statreg_timeline_event(timeline, id, "index");
    commit_expecting(4 + 3);
}

TEST(off_does_nothing)
{
    statreg_id before = statreg_timeline_entity(timeline);
    statreg_fail(0, "untouched");
    statreg_execution run = statreg_timeline_begin_workload(NULL, 0, 0);
    assert_int_equal(
        statreg_timeline_label(NULL, "") | statreg_timeline_event_class(NULL, "") |
            statreg_timeline_entity(NULL) | statreg_timeline_link(NULL, 0, 0, 0, 0) |
            statreg_timeline_event(NULL, 0, "") | statreg_timeline_named(NULL, "", "") |
            statreg_timeline_child(NULL, 0, "", "") | statreg_timeline_mark(NULL, 0, "", "") |
            statreg_timeline_connect(NULL, 0, 0) | statreg_timeline_begin_inference(NULL, 0).id,
        0);
    assert_ok(statreg_timeline_end(NULL, run));
    assert_ok(statreg_timeline_end(timeline, run));
    assert_ok(statreg_timeline_commit(NULL));
    assert_ok(statreg_timeline_free(NULL));
    assert_string_equal(statreg_last_error(), "untouched");
    assert_int_equal(statreg_timeline_entity(timeline), before + 1);
}

TEST(a_full_graph_counts_its_loss_and_spoils_no_other_sink)
{
    struct checker second = {0};
    statreg_graph *graph = statreg_graph_new(20);
    struct statreg_timeline_sink sinks[] = {statreg_graph_sink(graph),
                                            {.commit = check_records, .context = &second}};
    statreg_timeline *both =
        statreg_timeline_new(&(struct statreg_timeline_options){.sinks = sinks, .sink_count = 2});
    assert_ok(statreg_timeline_commit(both));
    statreg_timeline_named(both, "lost", "layer");
    assert_int_equal(statreg_timeline_commit(both), -ENOSPC);
    statreg_timeline_entity(both);
    assert_int_equal(statreg_timeline_free(both), -ENOSPC);
    assert_int_equal(second.total, 17 + 5);
    assert_int_equal(second.faults, 0);
    assert_int_equal(dropped("statreg/dropped/graph_records"), 5);

    char text[4096] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");
    assert_ok(statreg_graph_write(graph, stream));
    fclose(stream);
    assert_non_null(strstr(text, "\"dropped_records\":5,"));
    assert_non_null(strstr(text, "\"entities\":[]"));
    statreg_graph_free(graph);
}

TEST(bad_options_are_refused)
{
    struct statreg_timeline_sink none = {0}, newer = {.commit = check_records, .reserved[1] = 1};
    const struct statreg_timeline_options bad[] = {{.sink_count = 1},
                                                   {.sinks = &none, .sink_count = 1},
                                                   {.sinks = &newer, .sink_count = 1},
                                                   {.max_pending = 63},
                                                   {.max_labels = 63},
                                                   {.reserved = {1}}};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_null(statreg_timeline_new(&bad[i]));
    assert_null(statreg_timeline_new(NULL));
}

TEST(a_span_shows_a_bounded_ancestry_and_labels)
{
    assert_ok(statreg_trace_start(0));
    statreg_id id = statreg_timeline_named(timeline, "loop", "layer");
    statreg_timeline_link(timeline, STATREG_LINK_RETENTION, id, id, LABEL("child"));
    for (char attribute[] = "a"; *attribute <= 'h'; ++*attribute)
        assert_true(statreg_timeline_mark(timeline, id, attribute, "loop"));
    assert_int_equal(dropped("statreg/dropped/declarations"), 1);
    assert_ok(statreg_timeline_end(timeline, statreg_timeline_begin_inference(timeline, id)));

    char text[8192] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");
    statreg_capture *capture = statreg_capture_new();
    assert_ok(statreg_capture_take(capture));
    assert_ok(statreg_capture_write(capture, stream));
    fclose(stream);
    int parents = 0;
    for (const char *at = text; (at = strstr(at, "\"g\":\"loop\"},\"parent\"")); at++)
        parents++;
    assert_int_equal(parents, 8);
    statreg_capture_free(capture);
    statreg_trace_stop();
}

TEST(declarations_for_the_trace_are_bounded)
{
    statreg_timeline *traced = statreg_timeline_new(&(struct statreg_timeline_options){.trace = 1});
    for (int i = 0; i < 65536; i++)
        statreg_timeline_named(traced, "one of many", "layer");
    int64_t before = dropped("statreg/dropped/declarations");
    assert_true(statreg_timeline_named(traced, "one of many", "layer"));
    assert_int_equal(dropped("statreg/dropped/declarations"), before + 1);
    statreg_timeline_free(traced);
}

TEST(an_execution_that_began_has_a_span_though_the_timeline_is_full)
{
    assert_ok(statreg_trace_start(0));
    statreg_capture *capture = statreg_capture_new();
    assert_ok(statreg_capture_take(capture));
    statreg_id network = statreg_timeline_entity(timeline);
    statreg_execution inference = statreg_timeline_begin_inference(timeline, network);
    while (statreg_timeline_entity(timeline))
        continue;
    assert_int_equal(statreg_timeline_end(timeline, inference), -ENOBUFS);
    assert_ok(statreg_capture_take(capture));
    assert_int_equal(statreg_capture_count(capture), 1);
    assert_int_equal(statreg_capture_at(capture, 0)->id, network);
    statreg_capture_free(capture);
    statreg_trace_stop();
}

static int record_and_fail(void *own, const struct statreg_record *records, size_t count)
{
    (void)records;
    (void)count;
    assert_refused(statreg_timeline_entity(*(statreg_timeline **)own), "last commit");
    return -EPIPE;
}

TEST(a_free_hides_no_loss)
{
    int64_t before = dropped("statreg/dropped/timeline_calls");
    statreg_timeline *own;
    struct statreg_timeline_sink sink = {.commit = record_and_fail, .context = &own};
    own = statreg_timeline_new(&(struct statreg_timeline_options){.sinks = &sink, .sink_count = 1});
    assert_int_equal(statreg_timeline_free(own), -EPIPE);
    assert_int_equal(dropped("statreg/dropped/timeline_calls"), before + 1);
}

TEST(a_graph_has_its_texts_after_the_timeline_has_gone)
{
    statreg_graph *graph = statreg_graph_new(0);
    struct statreg_timeline_sink sink = statreg_graph_sink(graph);
    statreg_timeline *brief =
        statreg_timeline_new(&(struct statreg_timeline_options){.sinks = &sink, .sink_count = 1});
    char name[] = "request 1", text[4096] = "";
    assert_true(statreg_timeline_named(brief, name, "request"));
    name[0] = 'X';
    assert_refused(statreg_timeline_label(brief, "\xff"), "UTF-8");
    assert_ok(statreg_timeline_free(brief));

    FILE *stream = fmemopen(text, sizeof text, "w");
    assert_ok(statreg_graph_write(graph, stream));
    fclose(stream);
    assert_non_null(strstr(text, "\"text\":\"request 1\""));
    statreg_graph_free(graph);
}

/* How many new labels the timeline takes, up to `most`. */
static int add_labels(statreg_timeline *to, const char *prefix, int most)
{
    int kept = 0;
    for (char text[32]; kept < most; kept++) {
        snprintf(text, sizeof text, "%s%d", prefix, kept);
        if (!statreg_timeline_label(to, text))
            break;
    }
    return kept;
}

TEST(a_timelines_labels_are_bounded)
{
    statreg_timeline *small =
        statreg_timeline_new(&(struct statreg_timeline_options){.max_labels = 64});
    int64_t before = dropped("statreg/dropped/timeline_calls");
    assert_int_equal(add_labels(small, "a", 64 - 15 - 1), 64 - 15 - 1);
    assert_refused(statreg_timeline_named(small, "one", "two"), "as many labels");
    assert_int_equal(statreg_last_error_code(), -ENOSPC);
    assert_int_equal(add_labels(small, "b", 2), 1);
    assert_int_equal(dropped("statreg/dropped/timeline_calls"), before + 2);
    assert_true(statreg_timeline_named(small, "a0", "layer"));
    statreg_timeline_free(small);
}

/* It uses up the process's names, so it runs last. */
TEST(only_a_timeline_that_traces_takes_names_for_good)
{
    const int too_many = STATREG_MAX_EVENT_NAMES + 1;
    statreg_timeline *untraced = statreg_timeline_new(&(struct statreg_timeline_options){0});
    statreg_timeline *traced = statreg_timeline_new(&(struct statreg_timeline_options){.trace = 1});
    int64_t before = dropped("statreg/dropped/timeline_calls");
    assert_int_equal(add_labels(untraced, "a", too_many), too_many);
    assert_in_range(add_labels(traced, "b", too_many), too_many - 100, too_many - 1);
    assert_int_equal(dropped("statreg/dropped/timeline_calls"), before + 1);
    assert_true(statreg_timeline_named(traced, "b0", "layer"));
    assert_true(statreg_timeline_named(untraced, "one more", "layer"));
    statreg_timeline_free(untraced);
    statreg_timeline_free(traced);
}

TEST(an_entity_takes_a_chosen_or_reserved_id)
{
    const statreg_id network = STATREG_CHOSEN_ID(7), layer = statreg_timeline_reserve_id();
    const statreg_id bare = statreg_timeline_reserve_id();
    assert_true(layer != bare && layer > STATREG_CHOSEN_ID((UINT64_C(1) << 61) - 1));
    assert_refused(statreg_timeline_mark(timeline, layer, "a", "b"), "not been declared");
    assert_refused(statreg_timeline_declare(timeline, layer, network, "l", "t"),
                   "not been declared");
    assert_refused(statreg_timeline_declare(timeline, layer, layer, "l", "t"), "not been declared");
    assert_refused(statreg_timeline_declare(timeline, 7, 0, "l", "t"), "STATREG_CHOSEN_ID");
    assert_refused(statreg_timeline_declare(timeline, LABEL("l"), 0, "l", "t"),
                   "STATREG_CHOSEN_ID");
    assert_int_equal(statreg_timeline_declare(NULL, layer, 0, "l", "t"), 0);
    commit_expecting(0);

    assert_int_equal(statreg_timeline_declare(timeline, network, 0, NULL, "network"), network);
    assert_int_equal(statreg_timeline_declare(timeline, bare, 0, NULL, NULL), bare);
    assert_int_equal(statreg_timeline_declare(timeline, layer, network, "blur", "layer"), layer);
    assert_refused(statreg_timeline_declare(timeline, layer, 0, "again", NULL), "already");
    assert_int_equal(statreg_last_error_code(), -EEXIST);
    assert_true(statreg_timeline_connect(timeline, bare, layer));
    commit_expecting(2 + 1 + 5 + 1);
    assert_record(0, STATREG_RECORD_ENTITY, network);
    assert_link(1, STATREG_LINK_LABEL, network, LABEL("network"), LABEL("type"));
    assert_record(2, STATREG_RECORD_ENTITY, bare);
    assert_record(3, STATREG_RECORD_ENTITY, layer);
    assert_link(5, STATREG_LINK_LABEL, layer, LABEL("blur"), LABEL("name"));
    assert_link(7, STATREG_LINK_RETENTION, network, layer, LABEL("child"));
    assert_link(8, STATREG_LINK_RETENTION, bare, layer, LABEL("connection"));
}

TEST(each_timeline_declares_an_id_for_itself_up_to_a_limit)
{
    statreg_timeline *other =
        statreg_timeline_new(&(struct statreg_timeline_options){.max_labels = 64});
    assert_true(statreg_timeline_declare(timeline, STATREG_CHOSEN_ID(0), 0, NULL, NULL));
    assert_refused(statreg_timeline_begin_inference(other, STATREG_CHOSEN_ID(0)).id, "declared");
    for (uint64_t i = 0; i < 64; i++)
        assert_true(statreg_timeline_declare(other, STATREG_CHOSEN_ID(i), 0, NULL, NULL));
    assert_true(statreg_timeline_begin_inference(other, STATREG_CHOSEN_ID(0)).id);
    assert_refused(statreg_timeline_declare(other, STATREG_CHOSEN_ID(64), 0, NULL, NULL),
                   "as many");
    statreg_timeline_free(other);
}

#define WITH_TIMELINE(name) cmocka_unit_test_setup_teardown(name, setup, teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_TIMELINE(ids_count_from_one_and_labels_are_hashes),
        WITH_TIMELINE(a_named_entity_a_child_and_a_connection),
        WITH_TIMELINE(an_entity_takes_a_chosen_or_reserved_id),
        WITH_TIMELINE(each_timeline_declares_an_id_for_itself_up_to_a_limit),
        WITH_TIMELINE(an_event_has_a_class_a_time_and_a_thread),
        WITH_TIMELINE(a_workload_runs_in_an_inference),
        WITH_TIMELINE(a_refusal_leaves_nothing),
        WITH_TIMELINE(a_full_timeline_refuses_whole_calls_and_counts_them),
        WITH_TIMELINE(off_does_nothing),
        WITH_TIMELINE(a_full_graph_counts_its_loss_and_spoils_no_other_sink),
        WITH_TIMELINE(bad_options_are_refused),
        WITH_TIMELINE(a_span_shows_a_bounded_ancestry_and_labels),
        WITH_TIMELINE(declarations_for_the_trace_are_bounded),
        WITH_TIMELINE(an_execution_that_began_has_a_span_though_the_timeline_is_full),
        WITH_TIMELINE(a_free_hides_no_loss),
        WITH_TIMELINE(a_graph_has_its_texts_after_the_timeline_has_gone),
        WITH_TIMELINE(a_timelines_labels_are_bounded),
        WITH_TIMELINE(only_a_timeline_that_traces_takes_names_for_good),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
