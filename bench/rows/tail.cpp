/* The slowest updates, with no publisher and with one that never pauses. */
#include "floor.hpp"
#include "trial.hpp"

namespace bench
{
namespace
{

constexpr double share = 0.9999;

/* The floor: what the clock and the machine's interrupts make of no update at all. */
void nothing()
{
}

std::vector<Line> prepare(const Row &row, Shape shape)
{
    std::vector<Line> lines;
    for (const Offer &offer : {find_offer(subject, row.work), find_offer("mutex", row.work),
                               Offer{"timer", row.work, make<Floor<nothing>>}}) {
        auto trial = std::make_shared<Trial>(offer, shape);
        for (bool loop : {false, true})
            lines.push_back({{offer.contender, loop ? "loop" : ""},
                             [=](auto time) { return trial->time_tail(time, share, loop); }});
    }
    return lines;
}

const Enrol<Row> rows{
    {"tail/counter", "counter", 1, "ns", prepare, 1},
    {"tail/stddev", "stddev", 1, "ns", prepare, 1},
};

} // namespace
} // namespace bench
