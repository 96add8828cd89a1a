/*
 * shop SECONDS
 *
 * Plays a shop that keeps its orders in SQLite, behind a cache. In the third quarter of the run its
 * index is gone, so there is something to find. The README's pictures are of this program.
 */
#include <err.h>
#include <stdlib.h>
#include <threads.h>

#include <sqlite3.h>
#include <statreg/statreg.h>
#include <zlib.h>

enum {
    CUSTOMERS = 1000,
    CACHED = 600,
    LINES = 100,
    PAGE_SIZE = 4096
};

STAT_GROUP(http, STAT_HISTOGRAM_EXPORTED(latency, .unit = "ns", .help = "Time to answer a request"),
           STAT_FAMILY(STAT_EXPORTED(requests, .help = "Requests answered"), "method"));
STAT_GROUP(cache, STAT_EXPORTED(hits, .ratio = "hit_rate = hits / (hits + misses)"),
           STAT_EXPORTED(misses));
STAT_GROUP(db, STAT_HISTOGRAM_EXPORTED(rows_scanned, .help = "Rows that a query looked at"));
STAT_GROUP(page, STAT_HISTOGRAM_EXPORTED(size, .unit = "bytes", .help = "Compressed size"));

static STAT_GLOBAL(http, http, "http");
static STAT_GLOBAL(cache, cache, "cache");
static STAT_GLOBAL(db, db, "db");
static STAT_GLOBAL(page, page, "page");

static sqlite3 *orders;
static struct history {
    int customer, count, cents[LINES];
} histories[CACHED];

static int random_below(int limit)
{
    unsigned number;
    sqlite3_randomness(sizeof number, &number);
    return (int)(number % (unsigned)limit);
}

static void execute(const char *sql)
{
    if (sqlite3_exec(orders, sql, NULL, NULL, NULL))
        errx(1, "%s", sqlite3_errmsg(orders));
}

static sqlite3_stmt *prepare(const char *sql, int customer)
{
    STAT_SCOPE("prepare");
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(orders, sql, -1, &statement, NULL) ||
        sqlite3_bind_int(statement, 1, customer))
        errx(1, "%s", sqlite3_errmsg(orders));
    return statement;
}

static int query(int customer, int cents[LINES])
{
    STAT_SCOPE("query");
    sqlite3_stmt *statement = prepare("SELECT cents FROM orders WHERE customer = ?", customer);
    int count = 0;

    STAT_SCOPE("fetch");
    while (count < LINES && sqlite3_step(statement) == SQLITE_ROW)
        cents[count++] = sqlite3_column_int(statement, 0);
    int scanned = sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_FULLSCAN_STEP, 0);
    STAT_EVENT(db, rows_scanned, scanned ? scanned : count);
    sqlite3_finalize(statement);
    return count;
}

static void render(const int *cents, int count)
{
    STAT_SCOPE("render");
    char html[PAGE_SIZE];
    int length = 0;
    for (int i = 0; i < count; i++)
        length += snprintf(html + length, sizeof html - (size_t)length, "<tr><td>%d<td>%.2f</tr>\n",
                           i + 1, cents[i] / 100.0);

    STAT_SCOPE("compress");
    Bytef packed[PAGE_SIZE];
    uLongf size = sizeof packed;
    if (compress(packed, &size, (Bytef *)html, (uLong)length) != Z_OK)
        errx(1, "cannot compress a page");
    STAT_EVENT(page, size, size);
}

static void show_orders(int customer)
{
    STAT_SCOPE("show_orders");
    struct history *cached = &histories[customer % CACHED];
    if (cached->customer == customer) {
        STAT_EVENT(cache, hits);
    } else {
        STAT_EVENT(cache, misses);
        cached->count = query(customer, cached->cents);
        cached->customer = customer;
    }
    render(cached->cents, cached->count);
}

static void place_order(int customer)
{
    STAT_SCOPE("place_order");
    sqlite3_stmt *statement =
        prepare("INSERT INTO orders VALUES (?, abs(random() % 9999))", customer);

    STAT_SCOPE("insert");
    sqlite3_step(statement);
    if (sqlite3_finalize(statement))
        errx(1, "%s", sqlite3_errmsg(orders));
    histories[customer % CACHED].customer = 0;
}

static void serve_for(double seconds)
{
    for (uint64_t end = statreg_now() + (uint64_t)(seconds * 1e9); statreg_now() < end;) {
        thrd_sleep(&(struct timespec){.tv_nsec = random_below(1000000)}, NULL);
        int customer = 1 + random_below(CUSTOMERS);
        bool is_order = random_below(8) == 0;

        STAT_DURATION(http, latency);
        STAT_EVENT(http, STAT_IN(requests, is_order ? "POST" : "GET"));
        (is_order ? place_order : show_orders)(customer);
    }
}

int main(int argc, char **argv)
{
    double seconds = argc == 2 ? strtod(argv[1], NULL) : 0;
    if (!(seconds > 0 && seconds < 1e6))
        errx(2, "usage: shop SECONDS");
    if (sqlite3_open(":memory:", &orders))
        errx(1, "%s", sqlite3_errmsg(orders));

    const char *make_index = "CREATE INDEX by_customer ON orders (customer)";
    execute("CREATE TABLE orders (customer, cents)");
    for (int i = 0; i < 30 * CUSTOMERS; i++)
        execute("INSERT INTO orders VALUES (1 + abs(random() % 1000), abs(random() % 9999))");
    execute(make_index);
    serve_for(seconds / 2);
    execute("DROP INDEX by_customer");
    serve_for(seconds / 4);
    execute(make_index);
    serve_for(seconds / 4);
    sqlite3_close(orders);
}
