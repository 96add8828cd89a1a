/* Reads back the counters in Prometheus text, so that a scrape's totals are those it wrote. */
#ifndef BENCH_EXPOSITION_HPP
#define BENCH_EXPOSITION_HPP

#include "bench.hpp"

#include <charconv>

namespace bench
{

/* What statreg makes of the benchmark's group and field. Others use it for lines of equal length.
 */
inline constexpr std::string_view exposed_name = "counter_group_events_total";

inline Totals exposed_totals(std::string_view text)
{
    Totals totals;
    for (size_t end; (end = text.find('\n')) != text.npos; text.remove_prefix(end + 1)) {
        if (!text.starts_with(exposed_name))
            continue;
        double value = 0;
        std::from_chars(&text[text.rfind(' ', end) + 1], &text[end], value);
        totals.sum += static_cast<uint64_t>(value);
    }
    return totals;
}

} // namespace bench

#endif
