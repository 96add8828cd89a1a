/* The first update of a thread, which takes a lane: a new one, or that of an exited thread. */
#include "trial.hpp"

namespace bench
{
namespace
{

constexpr unsigned threads = 33;

std::vector<Line> prepare(const Row &row, Shape shape)
{
    auto line = [&](const char *variant, bool overlap) -> Line {
        return {{subject, variant}, [offer = find_offer(subject, row.work), shape, overlap](auto) {
                    return Trial(offer, shape).time_first_updates(threads, overlap);
                }};
    };
    return {line("", true), line("reused", false)};
}

const Enrol<Row> rows{
    {"first-update/counter", "counter", 1, "ns", prepare, 1, /*fresh=*/true},
    {"first-update/avg", "avg", 1, "ns", prepare, 1, /*fresh=*/true},
    {"first-update/histogram", "histogram", 1, "ns", prepare, 1, /*fresh=*/true},
};

} // namespace
} // namespace bench
