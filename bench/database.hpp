/*
 * The SQLite that the row "sqlite" instruments. A fixture reports its scopes as the count, its
 * histogram of what the queries returned as the sum, and its counter as the bins.
 */
#ifndef BENCH_DATABASE_HPP
#define BENCH_DATABASE_HPP

#include "bench.hpp"

#include <span>

struct sqlite3;
struct sqlite3_stmt;

namespace bench
{

/* A connection to a table of its own, in memory. One thread may use it at a time. */
class Database
{
  public:
    Database();

    /* Looks a row up by its primary key, and returns the step's value, or 0 after an error. */
    int64_t query(const Step &step);

  private:
    std::unique_ptr<sqlite3, int (*)(sqlite3 *)> connection_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt *)> select_;
};

/*
 * One of two writers' databases, for replay(). All contenders share it, since where its pages lie
 * in memory could matter as much as their instruments.
 */
std::span<Database> database_of(unsigned thread);

} // namespace bench

#endif
