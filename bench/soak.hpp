/* A long run under churn of threads and keys, to show that figures stay exact and memory flat. */
#ifndef BENCH_SOAK_HPP
#define BENCH_SOAK_HPP

#include <chrono>

namespace bench
{

/* Prints its report, and returns whether every reader's figures were exact. */
bool soak(std::chrono::seconds length);

} // namespace bench

#endif
