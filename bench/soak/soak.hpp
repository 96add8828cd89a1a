/* Long runs. Each prints what it finds, and returns whether every reader's figures were exact. */
#ifndef BENCH_SOAK_SOAK_HPP
#define BENCH_SOAK_SOAK_HPP

#include <chrono>
#include <cstdint>

namespace bench
{

/* Threads and keys come and go, and memory should stay flat. */
bool soak_churn(std::chrono::seconds length);

/* At least this many updates of every kind and magnitude, at full speed, under resetting readers.
 */
bool soak_updates(uint64_t updates, unsigned writer_count);

} // namespace bench

#endif
