/* Loading while the library's own allocations fail. */
#include <statreg/load.h>
#include <statreg/sum.h>

#include "starve.h"

#define LINE                                                                                   \
    "{\"format\":\"statreg\",\"version\":1,\"reset\":true,\"stats\":[{\"key\":\"n\",\"kind\":" \
    "\"counter\",\"value\":2},{\"key\":\"a\",\"kind\":\"avg\",\"count\":1,\"sum\":3}]}\n"

static void load_or_leave(const char *text, const char *key, int64_t value)
{
    FILE *stream = fmemopen((char *)text, strlen(text), "r");
    if (FAILS(statreg_load("in", stream, snapshot, NULL)))
        assert_int_equal(statreg_snapshot_count(snapshot), 0);
    else
        assert_flat(key, value);
    fclose(stream);
}

static void a_log(void)
{
    load_or_leave(LINE LINE, "n", 4);
}

static void a_timer_file(void)
{
    load_or_leave("{\"total\":2,\"count\":1,\"children\":{\"a\":{\"total\":1,\"count\":3}}}",
                  "timer/a/count", 3);
}

static void a_sum(void)
{
    statreg_sum *sum = statreg_sum_new(NULL);
    FILE *stream = fmemopen(LINE, strlen(LINE), "r");

    if (!FAILS(sum ? 0 : statreg_last_error_code()) &&
        !FAILS(statreg_load("in", stream, snapshot, NULL)) &&
        !FAILS(statreg_sum_add(sum, "one", snapshot)) &&
        !FAILS(statreg_sum_add(sum, "two", snapshot)) && !FAILS(statreg_sum_finish(sum, snapshot)))
        assert_flat("n", 4);
    fclose(stream);
    statreg_sum_free(sum);
}

const struct scenario scenarios[] = {SCENARIO(a_log), SCENARIO(a_timer_file), SCENARIO(a_sum)};
const size_t scenario_count = COUNT_OF(scenarios);
