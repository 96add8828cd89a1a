/* The tree's two views, the tables made of them, and the calls for tables of one's own. */
#include "support.h"

#define SECOND INT64_C(1000000000)

static char text[8192];

static void add_timer(statreg_registry *to, const char *key, uint64_t count, int64_t total)
{
    int64_t each = count ? total / (int64_t)count : 0;
    struct statreg_stat stat = {.name = key,
                                .kind = STATREG_TIMER,
                                .count = count,
                                .sum.low = (uint64_t)total,
                                .min = each,
                                .max = each};
    assert_ok(statreg_update_stat(to, &stat));
}

static FILE *open_text(void)
{
    text[0] = '\0';
    return fmemopen(text, sizeof text, "w");
}

/* Each node is depth:name count total self. */
static void assert_view(enum statreg_view view, const char *expected)
{
    publish(0);
    statreg_tree *tree = statreg_tree_new(snapshot, view);
    const struct statreg_tree_node *node;
    FILE *stream = open_text();

    assert_non_null(tree);
    for (size_t i = 0; (node = statreg_tree_at(tree, i)); i++)
        fprintf(stream, "%s%zu:%s %d %g %g", i ? ", " : "", node->depth, node->name,
                (int)node->count, node->total, node->self);
    statreg_tree_free(tree);
    assert_ok(fclose(stream));
    assert_string_equal(text, expected);
}

static void assert_written(enum statreg_format format, const char *expected)
{
    FILE *stream = open_text();

    publish(0);
    struct statreg_snapshot_info info = *statreg_snapshot_get_info(snapshot);
    info.time_ns = 0; /* which leaves the wall times out */
    statreg_snapshot_set_info(snapshot, &info);
    assert_ok(statreg_snapshot_write(snapshot, format, stream));
    assert_ok(fclose(stream));
    assert_string_equal(text, expected);
}

TEST(other_stats_make_no_tree)
{
    assert_view(STATREG_BY_PATH, "");
    assert_ok(statreg_add(registry, "timer/counter", 1));
    assert_view(STATREG_BY_NAME, "");
    assert_written(STATREG_TIMERS_FLAT, "name  total\n");
    assert_written(STATREG_FOLDED, "");
}

TEST(the_walk_is_not_in_the_order_of_keys)
{
    add_timer(registry, "timer", 1, 20);
    add_timer(registry, "timer/a", 1, 10);
    add_timer(registry, "timer/a-b", 2, 4);
    add_timer(registry, "timer/a/c", 3, 6);
    add_timer(registry, "timer/a%2Fc%252F", 1, 1);
    assert_ok(statreg_add(registry, "timer/a/counter", 1));
    assert_view(STATREG_BY_PATH,
                "0:root 1 20 5, 1:a 1 10 4, 2:c 3 6 6, 1:a-b 2 4 4, 1:a/c%2F 1 1 1");
}

TEST(missing_ancestors_are_made_up_and_idle_nodes_left_out)
{
    add_timer(registry, "timer/a/b/c", 1, 3);
    add_timer(registry, "timer/a/d", 0, 4);
    add_timer(registry, "timer/a/idle", 0, 0);
    add_timer(registry, "timer/e/idle", 0, 0);
    assert_view(STATREG_BY_PATH, "0:root 0 7 0, 1:a 0 7 0, 2:b 0 3 0, 3:c 1 3 3, 2:d 0 4 4");
}

TEST(self_is_never_negative)
{
    add_timer(registry, "timer", 1, 5);
    add_timer(registry, "timer/a", 1, 9);
    assert_view(STATREG_BY_PATH, "0:root 1 5 0, 1:a 1 9 9");
}

TEST(two_spellings_of_a_name_are_one_node)
{
    add_timer(registry, "timer/5%", 1, 1);
    add_timer(registry, "timer/5%25", 1, 2);
    assert_view(STATREG_BY_PATH, "0:root 0 3 0, 1:5% 2 3 3");
}

TEST(a_name_inside_itself_counts_once)
{
    add_timer(registry, "timer/f", 1, 10);
    add_timer(registry, "timer/f/g", 1, 8);
    add_timer(registry, "timer/f/g/f", 2, 6);
    add_timer(registry, "timer/f/h", 1, 1);
    add_timer(registry, "timer/f/h/f", 1, 1);
    add_timer(registry, "timer/g", 1, 30);
    add_timer(registry, "timer/g/f", 1, 5);
    assert_view(STATREG_BY_NAME, "0:root 0 40 0, 1:g 2 38 27, 1:f 5 15 13, 1:h 1 1 0");
}

TEST(a_path_may_be_as_deep_as_a_key_is_long)
{
    char key[STATREG_MAX_KEY + 1], *end = stpcpy(key, "timer");

    for (int depth = 1; depth <= 2000; depth++) {
        end = stpcpy(end, "/f");
        if (depth % 100 == 0)
            add_timer(registry, key, 1, 3000 - depth);
    }
    assert_view(STATREG_BY_NAME, "0:root 0 2900 0, 1:f 20 2900 2900");

    statreg_tree *tree = statreg_tree_new(snapshot, STATREG_BY_PATH);
    statreg_snapshot_free(snapshot);
    snapshot = NULL;
    assert_int_equal(statreg_tree_at(tree, 2000)->depth, 2000);
    assert_string_equal(statreg_tree_at(tree, 2000)->name, "f");
    assert_null(statreg_tree_at(tree, 2001));
    statreg_tree_free(tree);
}

static void merge_run(int64_t root, uint64_t calls, int64_t step)
{
    statreg_registry *run = statreg_registry_new();

    add_timer(run, "timer", 1, root * SECOND);
    add_timer(run, "timer/step", calls, step * SECOND);
    assert_ok(statreg_publish(run, snapshot, 0));
    assert_ok(statreg_update(registry, snapshot));
    statreg_registry_free(run);
}

static void add_one_of_each(void)
{
    struct statreg_stat region = {.name = "solve",
                                  .kind = STATREG_REGION,
                                  .count = 2,
                                  .sum.low = 4 * SECOND,
                                  .min = SECOND,
                                  .max = 3 * SECOND,
                                  .warmups = 1,
                                  .work = 100};

    merge_run(5, 2, 3);
    merge_run(7, 1, 4);
    add_timer(registry, "timer/step/open\x1b", 0, SECOND);
    assert_ok(statreg_update_stat(registry, &region));
    assert_ok(statreg_add(registry, "jobs", 3));
}

TEST(merged_runs_in_each_format)
{
    add_one_of_each();
    assert_written(STATREG_TABLE,
                   "key   value\n"
                   "jobs      3\n"
                   "\n"
                   "region  total  count  mean  min  max  warm-ups  work  work/s\n"
                   "solve     4 s      2   2 s  1 s  3 s         1   100      25\n"
                   "\n"
                   "timer           total       %  self      %  count    min   max\n"
                   "root             12 s  100.0%   5 s  41.7%      1   12 s  12 s\n"
                   "  step            7 s   58.3%   6 s  50.0%      3  1.5 s   4 s  parallel\n"
                   "    open\\u001b    1 s    8.3%   1 s   8.3%      0      -     -\n");
    assert_written(STATREG_TIMERS_FLAT,
                   "name        total       %  self      %  count    min   max\n"
                   "root         12 s  100.0%   5 s  41.7%      1   12 s  12 s\n"
                   "step          7 s   58.3%   6 s  50.0%      3  1.5 s   4 s  parallel\n"
                   "open\\u001b    1 s    8.3%   1 s   8.3%      0      -     -\n");
    assert_written(STATREG_FOLDED, "root 5000000000\n"
                                   "root;step 6000000000\n"
                                   "root;step;open\\u001b 1000000000\n");
    assert_written(
        STATREG_TIMERS_JSON,
        "{\"name\":\"root\",\"gauges\":{},\"metadata\":{\"timer_format_version\":\"0.1.0\"},"
        "\"total\":12,\"count\":1,\"self\":5,\"children\":{"
        "\"step\":{\"total\":7,\"count\":3,\"self\":6,\"is_parallel\":true,\"children\":{"
        "\"open\\u001b\":{\"total\":1,\"count\":0,\"self\":1}}}}}\n");
}

static void add_cpu(const char *path, const char *worker, uint64_t total)
{
    const struct statreg_label labels[] = {{"path", path}, {"worker", worker}};
    const struct statreg_options options = {.unit = "ns", .labels = labels, .label_count = 2};
    const struct statreg_stat stat = {.name = "statreg/scope_cpu",
                                      .kind = STATREG_AVG,
                                      .options = &options,
                                      .count = 1,
                                      .sum.low = total};
    assert_ok(statreg_update_stat(registry, &stat));
}

TEST(cpu_time_is_a_column_that_adds_up_over_labels_and_counts_recursion_once)
{
    add_timer(registry, "timer", 1, 100);
    add_timer(registry, "timer/a", 1, 50);
    add_timer(registry, "timer/a/a", 1, 40);
    add_timer(registry, "timer/a/a/a", 1, 30);
    add_cpu("/a/a", "1", 20);
    add_cpu("/a/a", "2", 5);
    add_cpu("/a/a/a", "1", 10);
    assert_written(STATREG_TABLE,
                   "timer     total       %   self      %    cpu  count     min     max\n"
                   "root     100 ns  100.0%  50 ns  50.0%             1  100 ns  100 ns\n"
                   "  a       50 ns   50.0%  10 ns  10.0%             1   50 ns   50 ns\n"
                   "    a     40 ns   40.0%  10 ns  10.0%  25 ns      1   40 ns   40 ns\n"
                   "      a   30 ns   30.0%  30 ns  30.0%  10 ns      1   30 ns   30 ns\n");
    statreg_tree *tree = statreg_tree_new(snapshot, STATREG_BY_NAME);
    assert_int_equal(statreg_tree_at(tree, 1)->cpu, 25);
    assert_int_equal(statreg_tree_at(tree, 1)->cpu_count, 3);
    statreg_tree_free(tree);
}

TEST(a_table_of_chosen_stats)
{
    add_one_of_each();
    publish(0);
    FILE *stream = open_text();
    assert_int_equal(statreg_snapshot_write_table(snapshot, (size_t[]){0, 5}, 2, stream), -ENOENT);
    assert_int_equal(statreg_snapshot_write_table(snapshot, NULL, 1, stream), -EFAULT);
    assert_ok(statreg_snapshot_write_table(snapshot, (size_t[]){4, 0}, 2, stream));
    assert_ok(statreg_snapshot_write_table(snapshot, NULL, 0, stream));
    assert_ok(fclose(stream));
    assert_string_equal(text, "key                    value  count  mean  min  max\n"
                              "timer/step/open\\u001b    1 s      0     -    -    -\n"
                              "jobs                       3\n"
                              "key  value\n");
}

TEST(figures_and_text_for_people)
{
    char figure[STATREG_FIGURE_SIZE];
    FILE *stream = open_text();

    assert_string_equal(statreg_format_figure(figure, 1500000, "ns"), "1.5 ms");
    assert_string_equal(statreg_format_figure(figure, 2.0 / 3, "rows"), "0.666667");
    assert_string_equal(statreg_format_figure(figure, NAN, NULL), "NaN");
    assert_int_equal(statreg_write_text("a\x1b\n", NULL), 9);
    assert_int_equal(statreg_write_text("a\x1b\n", stream), 9);
    assert_ok(fclose(stream));
    assert_string_equal(text, "a\\u001b\\n");
}

TEST(bad_arguments_are_refused)
{
    assert_null(statreg_tree_new(NULL, STATREG_BY_PATH));
    assert_non_null(strstr(statreg_last_error(), "NULL"));
    assert_null(statreg_tree_new(snapshot, (enum statreg_view)9));
    assert_non_null(strstr(statreg_last_error(), "view"));
    statreg_tree_free(NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(other_stats_make_no_tree),
        WITH_FIXTURE(the_walk_is_not_in_the_order_of_keys),
        WITH_FIXTURE(missing_ancestors_are_made_up_and_idle_nodes_left_out),
        WITH_FIXTURE(self_is_never_negative),
        WITH_FIXTURE(two_spellings_of_a_name_are_one_node),
        WITH_FIXTURE(a_name_inside_itself_counts_once),
        WITH_FIXTURE(a_path_may_be_as_deep_as_a_key_is_long),
        WITH_FIXTURE(merged_runs_in_each_format),
        WITH_FIXTURE(cpu_time_is_a_column_that_adds_up_over_labels_and_counts_recursion_once),
        WITH_FIXTURE(a_table_of_chosen_stats),
        WITH_FIXTURE(figures_and_text_for_people),
        WITH_FIXTURE(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
