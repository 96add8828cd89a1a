/* The cost of an update, with no publisher and then with a live one. */
#include "trial.hpp"

namespace bench
{
namespace
{

std::vector<Line> prepare(const Row &row, Shape shape)
{
    std::vector<Line> lines;
    for (const Offer &offer : enrolled<Offer>()) {
        if (offer.work != row.work)
            continue;
        auto trial = std::make_shared<Trial>(offer, shape);
        lines.push_back(
            {{offer.contender}, [trial](auto time) { return trial->time_updates(time, false); }});
        if (offer.live)
            lines.push_back({{offer.contender, "live"},
                             [trial](auto time) { return trial->time_updates(time, true); }});
    }
    return lines;
}

Row wide(const char *name, const char *work, size_t stats, Samples samples)
{
    return {.name = name,
            .work = work,
            .stats = stats,
            .unit = "ns",
            .prepare = prepare,
            .samples = samples};
}

#define WIDE(kind, samples)                                           \
    wide(#kind "/hot/" #samples, "wide-" #kind, 1, Samples::samples), \
        wide(#kind "/many/" #samples, "wide-" #kind, 4096, Samples::samples)

const Enrol<Row> rows{
    {"counter/hot", "counter", 1, "ns", prepare},
    {"counter/many", "counter", 4096, "ns", prepare},
    {"avg/hot", "avg", 1, "ns", prepare},
    {"avg/many", "avg", 4096, "ns", prepare},
    {"stddev/hot", "stddev", 1, "ns", prepare},
    {"stddev/many", "stddev", 4096, "ns", prepare},
    {"detailed/hot", "detailed", 1, "ns", prepare},
    {"detailed/many", "detailed", 4096, "ns", prepare},
    {"histogram/hot", "histogram", 1, "ns", prepare},
    {"histogram/many", "histogram", 4096, "ns", prepare},
    {"gauge/hot", "gauge", 1, "ns", prepare},
    {"gauge/many", "gauge", 4096, "ns", prepare},
    {"duration/hot", "duration", 1, "ns", prepare},
    {"scope/nested", "scope", 1, "ns", prepare},
    {"scope/traced", "traced-scope", 1, "ns", prepare},
    {"scope/stopped", "stopped-scope", 1, "ns", prepare},
    {"profile/cpu", "cpu-scope", 1, "ns", prepare},
    {"profile/folded", "folded-scope", 1, "ns", prepare},
    {"profile/fiber", "yielding-scope", 1, "ns", prepare},
    {"by-name/few", "by-name", 1000, "ns", prepare},
    {"by-name/many", "by-name", 100000, "ns", prepare},
    {"labelled", "labelled", 100, "ns", prepare},
    {"labelled/field", "labelled-field", 100, "ns", prepare},
    {"labelled/expiring", "expiring-field", 100, "ns", prepare},
    WIDE(avg, latencies),
    WIDE(stddev, latencies),
    WIDE(detailed, latencies),
    WIDE(histogram, latencies),
    WIDE(avg, sizes),
    WIDE(stddev, sizes),
    WIDE(detailed, sizes),
    WIDE(histogram, sizes),
    WIDE(avg, signs),
    WIDE(stddev, signs),
    WIDE(detailed, signs),
};

} // namespace
} // namespace bench
