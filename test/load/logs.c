/* Totals of logs, cut lines, pipes and files that grow. */
#include <fcntl.h>
#include <unistd.h>

#include "text.h"

#define LINE(time, reset, value)                                                        \
    HEAD "'time_ns':" #time ",'interval_ns':10,'reset':" #reset ",'stats':[{'key':'n'," \
         "'kind':'counter','value':" #value "},{'key':'g','kind':'gauge','value':" #value "}]}\n"

/* Has every sort of token, to be cut at each byte. */
#define RICH_LINE                                                                         \
    HEAD "'reset':true,'stats':[{'x':[-1.5e+30,null,false,{},18446744073709552000,-INF,'" \
         "\\u00e9\\ud83d\\ude00"                                                          \
         "\u00e9\U0001f600\\'{['],'key':'n','kind':'counter','value':100}]}"

static void assert_info(int64_t time_ns, uint64_t interval_ns, bool reset)
{
    const struct statreg_snapshot_info *info = statreg_snapshot_get_info(snapshot);
    assert_int_equal(info->time_ns, time_ns);
    assert_int_equal(info->interval_ns, interval_ns);
    assert_int_equal(info->reset, reset);
}

TEST(intervals_add_up)
{
    assert_ok(load_quoted(LINE(1, true, 1) LINE(2, true, 2) LINE(3, true, 4)));
    assert_flat("n", 7);
    assert_flat("g", 4);
    assert_info(3, 30, true);
    assert_null(warning);
}

TEST(cumulative_snapshots_give_the_last)
{
    assert_ok(load_quoted(LINE(1, false, 1) LINE(2, false, 2) LINE(3, false, 4)));
    assert_flat("n", 4);
    assert_info(3, 10, false);
}

TEST(a_look_between_resets_counts_only_at_the_end)
{
    assert_ok(load_quoted(LINE(1, false, 1) LINE(2, true, 2) LINE(3, false, 4) LINE(4, false, 8)));
    assert_flat("n", 10);
    assert_info(4, 20, false);
}

TEST(a_cut_last_line_costs_that_line_alone)
{
    static const char *const endings[] = {"", "\n", "\r\n\r\n"};
    char text[1024];

    for (int kept = 1; kept < (int)strlen(RICH_LINE); kept++) {
        for (size_t i = 0; i < COUNT_OF(endings); i++) {
            snprintf(text, sizeof text, "%s%.*s%s", LINE(1, true, 1) LINE(2, true, 2), kept,
                     RICH_LINE, endings[i]);
            if (load_quoted(text) != 0)
                fail_msg("%s: %s", text, statreg_last_error());
            assert_flat("n", 3);
            assert_string_equal(warning,
                                "in:3:1: the last snapshot is cut short, and was left out");
        }
    }
    assert_ok(load_quoted(LINE(1, true, 1) RICH_LINE));
    assert_flat("n", 101);
    assert_null(warning);
}

TEST(a_file_with_no_whole_snapshot_is_refused)
{
    char text[1024], message[128];

    for (int kept = 1; kept < (int)strlen(RICH_LINE); kept++) {
        snprintf(text, sizeof text, "%.*s", kept, RICH_LINE);
        snprintf(message, sizeof message,
                 "in:1:1: the snapshot that starts here is cut short, after %d bytes", kept);
        assert_refused(text, -EBADMSG, message);
    }
}

#define CUT "the snapshot that starts here is cut short, and was left out"

/* The first release's writer went on in the line of one that had died. */
TEST(a_cut_line_costs_that_line_alone)
{
    static const char *const gaps[] = {"", "\n", "\r\n"};
    char text[1024];

    for (int kept = 1; kept < (int)strlen(RICH_LINE); kept++) {
        for (size_t i = 0; i < COUNT_OF(gaps); i++) {
            snprintf(text, sizeof text, "%s%.*s%s%s", LINE(1, true, 1), kept, RICH_LINE, gaps[i],
                     LINE(3, true, 4) LINE(4, true, 8));
            if (load_quoted(text) != 0)
                fail_msg("%s: %s", text, statreg_last_error());
            assert_flat("n", 13);
            assert_string_equal(warning, "in:2:1: " CUT);
        }
    }
}

TEST(cuts_in_a_row_cost_those_lines_alone)
{
    const struct statreg_snapshot_info every_member = {
        .time_ns = INT64_MAX, .interval_ns = INT64_MAX, .ranks = 1};
    char text[1024];

    statreg_snapshot_set_info(snapshot, &every_member);
    char *line = text_of(snapshot, STATREG_JSON);
    for (int first = 1; first < (int)strlen(line) - 1; first++) {
        for (int second = 1; second < 40; second++) {
            snprintf(text, sizeof text, "%.*s%.*s%s", first, line, second, line, LINE(3, true, 4));
            if (load_quoted(text) != 0)
                fail_msg("%s: %s", text, statreg_last_error());
            assert_flat("n", 4);
            assert_memory_equal(warning, "in:1:1: " CUT, strlen("in:1:1: " CUT));
        }
    }
    free(line);
    assert_ok(load_quoted(HEAD HEAD LINE(1, true, 1) HEAD));
    assert_string_equal(warning, "in:1:1: " CUT " (and 1 more like it); "
                                 "in:2:1: the last snapshot is cut short, and was left out");
}

TEST(zeros_cost_the_lines_that_they_touch)
{
    const size_t line = strlen(LINE(1, true, 1)), zeros = 20;

    for (size_t at = 0; at + zeros <= 3 * line; at++) {
        char *text = with_double_quotes(LINE(1, true, 1) LINE(2, true, 2) LINE(3, true, 4));
        int64_t expected = 0;
        memset(text + at, 0, zeros);
        for (size_t i = 0; i < 3; i++)
            expected += memchr(text + i * line, 0, line - 1) ? 0 : 1 << i;
        assert_ok(load_bytes(text, 3 * line));
        assert_flat("n", expected);
        assert_non_null(warning);
        free(text);
    }
}

TEST(only_a_snapshot_is_taken_for_one)
{
    assert_ok(load_quoted(HEAD "'before':" LINE(1, true, 1) ",'others':[\n" LINE(
        1, true, 2) "],'stats':[{'key':'n{format=\\'statreg\\',version=\\'1\\'}','name':'n','kind':"
                    "'counter','value':5,'labels':{'format':'statreg','version':'1'}}]}"));
    assert_int_equal(statreg_snapshot_count(snapshot), 1);
    assert_flat("n{format=\"statreg\",version=\"1\"}", 5);
    assert_null(warning);
}

/* The text is parsed in pieces of 32 KiB. */
TEST(a_token_may_lie_across_two_pieces)
{
    static const char tail[] =
        "','x':[-Infinity,'\\\\ud800']}" RICH_LINE HEAD "'stats':[" LINE(1, true, 1);
    static char text[33 << 10];

    for (size_t padding = (32 << 10) - 500; padding < 32 << 10; padding++) {
        char *end = stpcpy(text, HEAD "'stats':[],'y':'");
        stpcpy((char *)memset(end, '.', padding) + padding, tail);
        assert_ok(load_quoted(text));
        assert_flat("n", 101);
        assert_non_null(strstr(warning, CUT));
    }
}

TEST(a_last_line_that_is_wrong_before_its_cut_is_refused)
{
    assert_refused(LINE(1, true, 1) "{'format' 'statreg','ver", -EBADMSG,
                   "in:2:19: not valid JSON: object key and value must be separated by a colon");
}

static void append(int fd, const char *text)
{
    char *json = with_double_quotes(text);
    assert_int_equal(write(fd, json, strlen(json)), strlen(json));
    free(json);
}

static void assert_next(statreg_log *log, int64_t value)
{
    assert_ok(statreg_log_next(log, snapshot));
    assert_flat("n", value);
    assert_null(statreg_log_warning(log));
}

TEST(a_file_is_followed_as_it_grows)
{
    char path[] = "load-log-XXXXXX";
    int fd = mkstemp(path);
    statreg_log *log = statreg_log_open(path, NULL);
    assert_ok(unlink(path));

    assert_int_equal(statreg_log_next(log, snapshot), -ENODATA);
    assert_null(statreg_log_warning(log));
    append(fd, LINE(1, true, 1));
    assert_next(log, 1);
    for (const char *next = RICH_LINE; *next; next++) {
        assert_int_equal(statreg_log_next(log, snapshot), -ENODATA);
        assert_int_equal(statreg_log_warning(log) != NULL, strlen(next) < strlen(RICH_LINE));
        assert_flat("n", 1);
        append(fd, (char[]){*next, '\0'});
    }
    assert_next(log, 100);
    statreg_log_close(log);
    close(fd);
}

TEST(a_file_is_left_just_after_the_snapshot)
{
    FILE *stream = tmpfile();
    append(fileno(stream), RICH_LINE "#");
    rewind(stream);
    statreg_log *log = statreg_log_open("in", stream);

    assert_next(log, 100);
    assert_int_equal(getc(stream), '#');
    statreg_log_close(log);
    fclose(stream);
}

/* A read beyond the snapshot would hang while the pipe blocks. */
TEST(a_pipe_gives_each_snapshot_at_once)
{
    int ends[2];
    assert_ok(pipe(ends));
    FILE *stream = fdopen(ends[0], "r");
    statreg_log *log = statreg_log_open("pipe", stream);

    append(ends[1], RICH_LINE);
    assert_next(log, 100);
    assert_ok(fcntl(ends[0], F_SETFL, O_NONBLOCK));
    append(ends[1], "\n" HEAD);
    assert_int_equal(statreg_log_next(log, snapshot), -EAGAIN);
    append(ends[1], "'stats':[{'key':'n','kind':'counter','value':5}]}");
    assert_next(log, 5);
    close(ends[1]);
    assert_int_equal(statreg_log_next(log, snapshot), -ENODATA);
    statreg_log_close(log);
    assert_ok(fclose(stream));
}

TEST(stepping_goes_on_after_a_refusal)
{
    char *text = with_double_quotes("a title {\n" LINE(1, true, 1) HEAD "'stats' [\n" LINE(
        2, true, 2) SNAPSHOT_OF("3") "\n" LINE(3, true, 3));
    FILE *stream = fmemopen(text, strlen(text), "r");
    statreg_log *log = statreg_log_open("in", stream);

    for (int i = 1; i <= 3; i++) {
        assert_int_equal(statreg_log_next(log, snapshot), -EBADMSG);
        assert_int_equal(statreg_last_error()[strlen("in:")], '0' + 2 * i - 1);
        assert_next(log, i);
    }
    statreg_log_close(log);
    fclose(stream);
    free(text);
}

static int stop_at_four(void *context, const statreg_snapshot *each)
{
    int64_t value, *digits = context;
    assert_ok(statreg_snapshot_get(each, "n", &value));
    *digits = *digits * 10 + value;
    return value == 4 ? 44 : 0;
}

TEST(a_visitor_sees_each_snapshot_and_may_stop)
{
    char *text =
        with_double_quotes(LINE(1, true, 1) LINE(2, true, 4) LINE(3, true, 2) LINE(4, true, 3));
    FILE *stream = fmemopen(text, strlen(text), "r");
    statreg_log *log = statreg_log_open("in", stream);
    int64_t digits = 0;

    assert_int_equal(statreg_log_total(log, snapshot, stop_at_four, &digits), 44);
    assert_int_equal(statreg_snapshot_count(snapshot), 0);
    assert_ok(statreg_log_total(log, snapshot, stop_at_four, &digits));
    assert_int_equal(digits, 1423);
    assert_flat("n", 5);
    statreg_log_close(log);
    fclose(stream);
    free(text);
}

static void load_and_fail(void *context, size_t thread)
{
    bool *right = context;
    char *text = with_double_quotes(LINE(1, true, 1) LINE(2, true, 2) HEAD);
    char name[] = {(char)('a' + thread), '\0'};
    statreg_snapshot *own = statreg_snapshot_new();
    const char *said;
    int64_t value;

    right[thread] = true;
    for (int i = 0; i < 200; i++) {
        FILE *stream = fmemopen(text, strlen(text), "r");
        right[thread] &= statreg_load(name, stream, own, &said) == 0 &&
                         statreg_load(name, stream, own, NULL) == -ENODATA && *said == *name &&
                         *statreg_last_error() == *name &&
                         statreg_snapshot_get(own, "n", &value) == 0 && value == 3;
        fclose(stream);
    }
    statreg_snapshot_free(own);
    free(text);
}

TEST(threads_have_their_own_messages)
{
    bool right[4];
    run_threads(COUNT_OF(right), load_and_fail, NULL, right);
    for (size_t i = 0; i < COUNT_OF(right); i++)
        assert_true(right[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(intervals_add_up),
        WITH_FIXTURE(cumulative_snapshots_give_the_last),
        WITH_FIXTURE(a_look_between_resets_counts_only_at_the_end),
        WITH_FIXTURE(a_cut_last_line_costs_that_line_alone),
        WITH_FIXTURE(a_file_with_no_whole_snapshot_is_refused),
        WITH_FIXTURE(a_cut_line_costs_that_line_alone),
        WITH_FIXTURE(cuts_in_a_row_cost_those_lines_alone),
        WITH_FIXTURE(zeros_cost_the_lines_that_they_touch),
        WITH_FIXTURE(only_a_snapshot_is_taken_for_one),
        WITH_FIXTURE(a_token_may_lie_across_two_pieces),
        WITH_FIXTURE(a_last_line_that_is_wrong_before_its_cut_is_refused),
        WITH_FIXTURE(a_file_is_followed_as_it_grows),
        WITH_FIXTURE(a_file_is_left_just_after_the_snapshot),
        WITH_FIXTURE(a_pipe_gives_each_snapshot_at_once),
        WITH_FIXTURE(stepping_goes_on_after_a_refusal),
        WITH_FIXTURE(a_visitor_sees_each_snapshot_and_may_stop),
        WITH_FIXTURE(threads_have_their_own_messages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
