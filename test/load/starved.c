/* Loading while the library's own allocations fail. */
#include <statreg/load.h>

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

const struct scenario scenarios[] = {SCENARIO(a_log), SCENARIO(a_timer_file)};
const size_t scenario_count = COUNT_OF(scenarios);
