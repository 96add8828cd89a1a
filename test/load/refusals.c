/* Each bad file gets its place and its cause. */
#include "text.h"

#define COUNTER "'kind':'counter','value':1"
#define REAL "'kind':'real_counter','decimals':2,"
#define SAMPLES "'count':2,'sum':8,'min':3,'max':5"
#define HISTOGRAM "'kind':'histogram'," SAMPLES ","
#define TRACED "'kind':'histogram','count':0,'sum':0,'buckets':[],'exemplars':[{"

TEST(inconsistent_stats)
{
    static const struct {
        const char *members, *cause;
    } cases[] = {
        {"'value':1", "'kind' is missing"},
        {"'kind':'counter'", "'value' is missing"},
        {"'kind':'counter','value':'1'", "'value' is not a number"},
        {"'kind':'counter','value':1.5", "'value' is not a whole number"},
        {"'kind':'counter','value':1e17", "'value' may have been rounded"},
        {"'kind':'counter','value':9223372036854775808", "'value' may have been rounded"},
        {"'kind':'counter','value':1e999", "'value' is not a number"},
        {"'kind':'counter','value_exact':'9223372036854775808'", "'value' is out of range"},
        {"'kind':'counter','value_exact':'-9223372036854775809'", "'value' is out of range"},
        {COUNTER ",'value_exact':'2'", "'value' disagrees with its _exact sibling"},
        {"'kind':'counter','value':9007199254740995,'value_exact':'9007199254740993'",
         "'value' disagrees"},
        {COUNTER ",'value_exact':1", "'value' has an _exact sibling that is not"},
        {COUNTER ",'value_exact':'1x'", "'value' has an _exact sibling that is not"},
        {COUNTER ",'ratio':'a/b'", "a ratio is spelt"},
        {TRACED "'value':0}]", "exemplars[0]: 'trace_id' is missing"},
        {TRACED "'trace_id':'a\\n','value':0}]", "an exemplar's id is empty"},
        {TRACED "'trace_id':'a','value':-1}]", "an exemplar's value or time is negative"},
        {TRACED "'trace_id':'a','span_id':'123456789012345678901234567890123','value':0}]",
         "exemplars[0]: an id is longer than 32 characters"},
        {COUNTER ",'help':3", "'help' is not a string"},
        {COUNTER ",'help':'a\\u0000b'", "'help' holds a NUL character"},
        {COUNTER ",'range':true", "only a gauge has a range"},
        {COUNTER ",'range':1", "'range' is neither true nor false"},
        {COUNTER ",'group':'g'", "group and field go together"},
        {COUNTER ",'name':'j'", "the key disagrees with 'name' and 'labels': j"},
        {COUNTER ",'labels':{'b':'2','a':'1'}",
         "the key disagrees with 'name' and 'labels': k{a='1',b='2'}"},
        {COUNTER ",'labels':{'a':1}", "labels: 'a' is not a string"},
        {COUNTER ",'labels':[]", "'labels' is not an object"},
        {"'kind':'real_counter','value':1", "'decimals' is missing"},
        {"'kind':'real_counter','value':1,'decimals':0", "'decimals' is not from 1 to 18"},
        {"'kind':'real_counter','value':1,'decimals':19", "'decimals' is not from 1 to 18"},
        {REAL "'value':0.001", "'value' has more digits after the point"},
        {REAL "'value':1e-99999999999999999999", "'value' has more digits after the point"},
        {REAL "'value':1e99999999999999999999", "'value' is out of range"},
        {REAL "'value':1e13", "'value' may have been rounded"},
        {REAL "'value_exact':'92233720368547758.08'", "'value' is out of range"},
        {REAL "'value':1.5,'value_exact':'1.25'", "'value' disagrees"},
        {COUNTER ",'value_exact':'1.0'", "'value' has an _exact sibling that is not"},
        {"'kind':'real_gauge','value':null", "'value' is missing"},
        {"'kind':'real_gauge','value':1,'value_exact':'NaN'", "'value' disagrees"},
        {"'kind':'real_gauge','value_exact':'1'", "'value' has an _exact sibling that is not NaN"},
        {"'kind':'real_gauge','range':true,'value':1,'count':1,'min':2,'max':1",
         "'min' is above 'max'"},
        {"'kind':'gauge','range':true,'value':1,'count':1,'min':2,'max':1", "'min' is above 'max'"},
        {"'kind':'gauge','range':true,'value':1,'count':0,'min':1", "'count' is 0, but there is"},
        {"'kind':'avg','count':-1,'sum':0", "'count' is negative"},
        {"'kind':'avg','count':0,'sum':1", "'count' samples cannot add up to 'sum'"},
        {"'kind':'avg','count_exact':'18446744073709551616','sum':0", "'count' is out of range"},
        {"'kind':'avg','count':1,'sum_exact':'170141183460469231731687303715884105728'",
         "'sum' is out of range"},
        {"'kind':'stddev'," SAMPLES ",'squares':35,'offset':3", "'squares' does not fit"},
        {"'kind':'stddev'," SAMPLES ",'offset':3,"
         "'squares_exact':'6277101735386680763835789423207666416102355444464034512896'",
         "'squares' is out of range"},
        {"'kind':'stddev','count':2,'sum':11,'min':3,'max':5,'squares':34,'offset':3",
         "'count' samples from 'min' to 'max' cannot add up to 'sum'"},
        {"'kind':'detailed','value':1,'details':[{'name':'a','value':1},{'value':1}]",
         "details[1]: 'name' is missing"},
        {"'kind':'detailed','value':1,'details':[{'name':'a','value':1},{'name':'a','value':0}]",
         "two details have the same name"},
        {HISTOGRAM "'buckets':[{'index':3,'count':1}]",
         "the buckets do not add up to 'count', which is 2"},
        {HISTOGRAM "'buckets':[{'index':3,'count':1},{'index':3,'count':1}]",
         "buckets[1]: bucket 3 appears twice"},
        {HISTOGRAM "'buckets':[{'index':3,'count':1},{'index':6,'count':1}]",
         "'min' and 'max' are not in the first and the last bucket"},
        {HISTOGRAM "'buckets':[{'index':4096,'count':2}]",
         "buckets[0]: the histogram has no bucket 4096"},
        {HISTOGRAM "'bounds':[9],'buckets':[{'index':2,'count':2}]",
         "buckets[0]: the histogram has no bucket 2"},
        {HISTOGRAM "'bounds':[9],'buckets':[{'index':0,'le':8,'count':2}]",
         "buckets[0]: 'le' is 8, but bucket 0 ends at 9"},
        {HISTOGRAM "'bounds':[9,9],'buckets':[{'index':0,'count':2}]",
         "a histogram's bounds do not ascend"},
        {HISTOGRAM "'bounds':[9],'bounds_exact':[]", "'bounds' disagrees with its _exact sibling"},
        {HISTOGRAM "'buckets':[7]", "buckets[0]: not an object"},
        {"'kind':'timer'," SAMPLES, "a timer's key is 'timer', or a path"},
        {"'kind':'region','count':1,'sum':-1,'min':-1,'max':-1,'warmups':0,'work':0",
         "a time is negative"},
    };
    char text[512], message[256];

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        snprintf(text, sizeof text, SNAPSHOT_OF("{'key':'a'," COUNTER "},\n  {'key':'k',%s}"),
                 cases[i].members);
        snprintf(message, sizeof message, "in:2:3: stats[1] 'k': %s", cases[i].cause);
        assert_refused(text, -EBADMSG, message);
    }
}

#define STAT(key) "{'key':'" key "'," COUNTER "}"

TEST(keys)
{
    assert_refused(SNAPSHOT_OF(STAT("a") ",\n" STAT("a")), -EBADMSG,
                   "in:2:1: stats[1] 'a': the key appears twice");
    assert_refused(SNAPSHOT_OF(STAT("a") "," STAT("c") "," STAT("b") ",\n" STAT("a")), -EBADMSG,
                   "in:2:1: stats[3] 'a': the key appears twice");
    assert_refused(SNAPSHOT_OF(STAT("c") "," STAT("b") ",\n" STAT("b")), -EBADMSG,
                   "in:2:1: stats[2] 'b': the key appears twice");
    assert_refused(SNAPSHOT_OF("{'key':'a','kind':'avg','count':0,'sum':0},\n" STAT("a/sum")),
                   -EBADMSG, "in:2:1: stats[1] 'a/sum': the flat keys of");
    assert_refused(SNAPSHOT_OF("\n{" COUNTER "}"), -EBADMSG, "in:2:1: stats[0]: 'key' is missing");
    assert_refused(SNAPSHOT_OF("\n" STAT("")), -EBADMSG, "in:2:1: stats[0] '': ");
    assert_refused(SNAPSHOT_OF("\n3"), -EBADMSG, "in:2:1: stats[0]: not an object");
}

TEST(newer_files)
{
    assert_refused(SNAPSHOT_OF("\n{'key':'k','kind':'sketch'}"), -ENOTSUP,
                   "in:2:1: stats[0] 'k': the kind 'sketch' is unknown to statreg 1.");
    assert_refused("{'format':'statreg','stats':[{'new':1}],'version':2}", -ENOTSUP,
                   "in:1:1: the snapshot has version 2, but statreg 1.");
}

TEST(bad_heads)
{
    assert_refused("{'format':'statreg','stats':[]}", -EBADMSG, "in:1:1: 'version' is missing");
    assert_refused(HEAD "'reset':true}", -EBADMSG, "in:1:1: 'stats' is missing");
    assert_refused(HEAD "'stats':{}}", -EBADMSG, "in:1:1: 'stats' is not an array");
    assert_refused(HEAD "'stats':[],\n'stats':[]}", -EBADMSG, "in:1:1: 'stats' appears twice");
    assert_refused(HEAD "'ranks':4294967296,'stats':[]}", -EBADMSG, "in:1:1: 'ranks' is out of");
    assert_refused(HEAD "'interval_ns':-1,'stats':[]}", -EBADMSG, "in:1:1: 'interval_ns' is neg");
}

TEST(foreign_files)
{
    assert_refused("", -ENODATA, "in: the file holds no snapshot");
    assert_refused("\xef\xbb\xbf\r\n", -ENODATA, "in: the file holds no snapshot");
    assert_refused("\n  # TYPE x counter\n", -EBADMSG, "in:2:3: not a JSON snapshot");
    assert_refused("\xef\xbb{}", -EBADMSG, "in:1:1: not a JSON snapshot");
    assert_refused("\xff\xfe{", -EBADMSG, "in:1:1: the text seems to be UTF-16");
    assert_refused("\x1f\x8b", -EBADMSG, "in:1:1: the file seems to be compressed");
    assert_refused("[" SNAPSHOT_OF("") "]", -EBADMSG, "in:1:1: a snapshot or a timer file is a");
    assert_refused("{'traceEvents':[]}", -EBADMSG, "in:1:1: neither a statreg snapshot");
    assert_refused("{'total':5,'count':2}", -EBADMSG, "in:1:1: neither a statreg snapshot");
    assert_refused(SNAPSHOT_OF("") "\ndone\n", -EBADMSG, "in:2:1: not a JSON snapshot");
}

TEST(bad_syntax)
{
    assert_refused(SNAPSHOT_OF("\n{'key':'\u00e9\u00e9' 5}"), -EBADMSG, "in:2:12: not valid JSON");
    assert_refused(SNAPSHOT_OF("\n{'key':'\xe9'}"), -EBADMSG, "in:2:10: not valid JSON");
    assert_refused(SNAPSHOT_OF("\n{'key':'a,\n" COUNTER "}"), -EBADMSG, "in:2:10: not valid JSON");
    assert_refused(SNAPSHOT_OF("\n{'key':'a','key':'b'}"), -EBADMSG,
                   "in:2:1: stats[0]: 'key' appears twice");
    assert_refused(SNAPSHOT_OF("\n{'a':NaN,'b':1INF}"), -EBADMSG, "in:2:1");
    assert_refused(SNAPSHOT_OF("\n{'key':'\\ud800abcdef'}"), -EBADMSG,
                   "in:2:9: not valid JSON: half of a surrogate pair");
    assert_refused(SNAPSHOT_OF("\n{'a':99999999999999999999xy}"), -EBADMSG, "in:2:26: not valid");
    assert_refused(SNAPSHOT_OF(STAT("a") "\n " STAT("b")), -EBADMSG,
                   "in:2:2: not valid JSON: after array element");
    assert_refused(HEAD "'stats':[],\n'other':[1,,2]}", -EBADMSG, "in:2:12: not valid JSON");
    assert_refused(HEAD "'stats':[],\n}", -EBADMSG, "in:2:1: not valid JSON: invalid object key");
    assert_refused(HEAD "\n\x01", -EBADMSG, "in:2:1: not valid JSON");
}

TEST(messages_cannot_act_on_a_terminal)
{
    assert_refused(SNAPSHOT_OF("\n{'key':'\\u001b[2J\\n'}"), -EBADMSG,
                   "in:2:1: stats[0] '\\u001b[2J\\n': 'kind' is missing");
    assert_int_equal(statreg_load("no\033such", NULL, snapshot, NULL), -ENOENT);
    assert_string_equal(statreg_last_error(), "no\\u001bsuch: No such file or directory");
}

static char *repeat(const char *start, const char *item, size_t count, const char *end)
{
    char *text = malloc(strlen(start) + count * strlen(item) + strlen(end) + 1);
    char *to = stpcpy(text, start);
    while (count-- > 0)
        to = stpcpy(to, item);
    stpcpy(to, end);
    return text;
}

static void assert_repeat_refused(const char *start, const char *item, size_t count,
                                  const char *end, int error, const char *message)
{
    char *text = repeat(start, item, count, end);
    assert_refused(text, error, message);
    free(text);
}

TEST(limits)
{
    char *closing = repeat("", "]", STATREG_LOAD_MAX_DEPTH - 1, "}");
    char *deepest = repeat(HEAD "'stats':[],'x':", "[", STATREG_LOAD_MAX_DEPTH - 1, closing);
    assert_ok(load_quoted(deepest));
    free(deepest);
    free(closing);

    assert_repeat_refused("{'x':\n", "[", 100000, "", -EFBIG,
                          "in:2:512: arrays and objects nest deeper than the limit of 512");
    assert_repeat_refused(HEAD "'stats':[\n{'x':", "        ", STATREG_LOAD_MAX_STAT_BYTES / 8,
                          "1}]}", -EFBIG,
                          "in:2:1: the value that starts here is larger than the limit of 16 MiB");
    assert_repeat_refused(HEAD "'stats':[\n{'key':'k'," HISTOGRAM "'bounds':[", "1,", 2047, "1]}]}",
                          -EBADMSG, "in:2:1: stats[0] 'k': there are more than 2047 bounds");
    assert_repeat_refused(HEAD "'stats':[\n{'key':'k','kind':'detailed','value':0,'details':[",
                          "1,", 2048, "1]}]}", -EBADMSG,
                          "in:2:1: stats[0] 'k': there are more than 2048 details");
    assert_repeat_refused(HEAD "'stats':[\n{'key':'k'," COUNTER ",'labels':{'a':'", "\\n", 3000,
                          "'}}]}", -EBADMSG, "in:2:1: stats[0] 'k': the key with its labels is");
}

TEST(bad_arguments)
{
    assert_int_equal(statreg_load(NULL, NULL, snapshot, NULL), -EFAULT);
    assert_int_equal(statreg_load("/dev/null", NULL, NULL, NULL), -EFAULT);
    assert_int_equal(statreg_load(".", NULL, snapshot, NULL), -EISDIR);
    assert_int_equal(statreg_load("/dev/zero", NULL, snapshot, NULL), -EBADMSG);
    assert_int_equal(statreg_log_next(NULL, snapshot), -EFAULT);
    assert_null(statreg_log_warning(NULL));
    statreg_log_close(NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(inconsistent_stats),
        WITH_FIXTURE(keys),
        WITH_FIXTURE(newer_files),
        WITH_FIXTURE(bad_heads),
        WITH_FIXTURE(foreign_files),
        WITH_FIXTURE(bad_syntax),
        WITH_FIXTURE(messages_cannot_act_on_a_terminal),
        WITH_FIXTURE(limits),
        WITH_FIXTURE(bad_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
