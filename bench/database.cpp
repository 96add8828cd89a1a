#include "database.hpp"

#include <sqlite3.h>

#include <array>

namespace bench
{
namespace
{

constexpr const char *fill = R"(
    CREATE TABLE orders(id INTEGER PRIMARY KEY, amount INTEGER, customer TEXT);
    WITH RECURSIVE ids(id) AS (VALUES(1) UNION ALL SELECT id + 1 FROM ids WHERE id < 100000)
    INSERT INTO orders SELECT id, id / 100, 'customer-' || id FROM ids)";

void check(int status)
{
    if (status != SQLITE_OK)
        throw std::runtime_error(std::string("SQLite: ") + sqlite3_errstr(status));
}

} // namespace

Database::Database() : connection_(nullptr, sqlite3_close), select_(nullptr, sqlite3_finalize)
{
    /* Memory statistics would have the threads share a mutex at every allocation. */
    static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    check(configured);

    sqlite3 *connection = nullptr;
    int status = sqlite3_open_v2(":memory:", &connection,
                                 SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
    connection_.reset(connection);
    check(status);
    check(sqlite3_exec(connection, fill, nullptr, nullptr, nullptr));

    sqlite3_stmt *select = nullptr;
    check(sqlite3_prepare_v2(connection, "SELECT amount, customer FROM orders WHERE id = ?", -1,
                             &select, nullptr));
    select_.reset(select);
}

int64_t Database::query(const Step &step)
{
    sqlite3_stmt *select = select_.get();
    sqlite3_bind_int(select, 1, step.value * 100);
    int64_t amount = sqlite3_step(select) == SQLITE_ROW ? sqlite3_column_int64(select, 0) : 0;
    sqlite3_reset(select);
    return amount;
}

std::span<Database> database_of(unsigned thread)
{
    static std::array<Database, 2> databases;
    return {&databases.at(thread), 1};
}

} // namespace bench
