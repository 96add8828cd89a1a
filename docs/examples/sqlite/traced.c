/* Runs each line of input, up to 4 KB, as SQL, and serves what SQLite's trace hook tells it. */
#include <err.h>
#include <sqlite3.h>
#include <statreg/http.h>
#include <statreg/statreg.h>

STAT_GROUP(sqlite, STAT_EXPORTED(rows), STAT_HISTOGRAM_EXPORTED(latency, .unit = "ns"));
static STAT_GLOBAL(sqlite, stats, "db");

static int on_trace(unsigned event, void *context, void *statement, void *ns)
{
    (void)context, (void)statement;
    if (event == SQLITE_TRACE_ROW)
        STAT_EVENT(stats, rows);
    else
        STAT_EVENT(stats, latency, *(sqlite3_int64 *)ns);
    return 0;
}

int main(void)
{
    sqlite3 *db = NULL;
    if (!statreg_http_start(statreg_global(), 9464, NULL) || sqlite3_open(":memory:", &db))
        errx(1, "%s", db ? sqlite3_errmsg(db) : statreg_last_error());
    sqlite3_trace_v2(db, SQLITE_TRACE_ROW | SQLITE_TRACE_PROFILE, on_trace, NULL);
    for (char sql[4096]; fgets(sql, sizeof sql, stdin);)
        if (sqlite3_exec(db, sql, NULL, NULL, NULL))
            warnx("%s", sqlite3_errmsg(db));
}
