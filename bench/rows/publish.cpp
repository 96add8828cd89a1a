/* The cost of a publish, alone and with its Prometheus text, and how each grows with the keys. */
#include "trial.hpp"

namespace bench
{
namespace
{

std::vector<Line> prepare(const Row &row, Shape shape)
{
    std::vector<Line> lines;
    auto add = [&](const Offer &offer, const char *variant, size_t stats) {
        auto trial = std::make_shared<Trial>(offer, Shape{stats, shape.threads});
        lines.push_back({{offer.contender, variant},
                         [trial](auto time) { return trial->time_publishes(time); }});
    };
    for (const Offer &offer : enrolled<Offer>()) {
        if (offer.work == row.work && offer.live) {
            add(offer, "", shape.stats);
            add(offer, "tenth", shape.stats / 10);
        }
    }
    return lines;
}

const Enrol<Row> rows{
    {"publish/counter", "counter", 100000, "us", prepare, 2},
    {"scrape", "scrape", 100000, "us", prepare, 2},
};

} // namespace
} // namespace bench
