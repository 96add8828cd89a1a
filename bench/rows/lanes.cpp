/* How a publish grows with the lanes. Each has updated every stat since the last publish. */
#include "trial.hpp"

namespace bench
{
namespace
{

constexpr std::pair<const char *, unsigned> sizes[] = {
    {"1 lane", 1},    {"4 lanes", 4},     {"16 lanes", 16},
    {"64 lanes", 64}, {"256 lanes", 256}, {"1024 lanes", 1024},
};

Sample time_publishes(const Offer &offer, Shape shape, Clock::duration time)
{
    Trial trial(offer, shape);
    /* A round may have time for one publish only, which must not be the first over these lanes. */
    Verdict first = trial.time_publishes({}).totals;
    Sample sample = trial.time_publishes(time);
    return {sample.value, std::max(first, sample.totals)};
}

std::vector<Line> prepare(const Row &row, Shape shape)
{
    std::vector<Line> lines;
    for (auto [variant, lanes] : sizes)
        lines.push_back({{subject, variant},
                         std::bind_front(time_publishes, find_offer(subject, row.work),
                                         Shape{shape.stats, lanes})});
    return lines;
}

const Enrol<Row> rows{
    {"lanes/counter", "counter", 1000, "us", prepare, 1, /*fresh=*/true},
    {"lanes/stddev", "stddev", 1000, "us", prepare, 1, /*fresh=*/true},
};

} // namespace
} // namespace bench
