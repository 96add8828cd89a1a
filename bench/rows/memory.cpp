/* The memory that the kernel has given the process, before and after some use of a contender. */
#include "resident.hpp"
#include "trial.hpp"

namespace bench
{
namespace
{

enum class Part {
    library,
    snapshot,
    lane,
};

Sample weigh_all(const Offer &offer, Shape shape, Part part)
{
    size_t script_bytes = make_script(shape.stats, shape.samples).size() * sizeof(Step);
    double before = resident_bytes();
    Trial trial(offer, shape);
    /* Some memory comes only with a stat's second interval. */
    Verdict first = trial.inspect([](Fixture &) { return 0; }).totals;
    Sample sample = trial.inspect([&](Fixture &fixture) {
        double all = resident_bytes();
        fixture.free_published();
        double rest = resident_bytes();
        auto callers = static_cast<double>(fixture.handle_bytes() + script_bytes);
        return part == Part::snapshot ? all - rest : rest - before - callers;
    });
    return {sample.value, std::max(first, sample.totals)};
}

Line line(const Offer &offer, Shape shape, const char *variant, Part part)
{
    return {{offer.contender, variant}, [offer, shape, part](auto) {
                Sample sample = part == Part::lane
                                    ? Trial(offer, shape).weigh_another_writer(resident_bytes)
                                    : weigh_all(offer, shape, part);
                return Sample{sample.value / static_cast<double>(shape.stats), sample.totals};
            }};
}

std::vector<Line> counters(const Row &row, Shape shape)
{
    std::vector<Line> lines;
    for (const Offer &offer : enrolled<Offer>()) {
        if (offer.work != row.work)
            continue;
        lines.push_back(line(offer, shape, "", Part::library));
        if (offer.contender == std::string_view(subject)) {
            lines.push_back(line(find_offer(subject, "by-name"), shape, "by name", Part::library));
            lines.push_back(line(find_offer(subject, "counter"), shape, "group", Part::library));
        }
        lines.push_back(line(offer, shape, "snapshot", Part::snapshot));
    }
    return lines;
}

std::vector<Line> with_lane(const Row &row, Shape shape)
{
    const Offer &offer = find_offer(subject, row.work);
    return {line(offer, shape, "", Part::library), line(offer, shape, "lane", Part::lane)};
}

Row row(const char *name, const char *work, size_t stats, decltype(Row::prepare) prepare,
        Samples samples = Samples::small)
{
    return {name, work,           stats,        "B",     prepare,
            2,    /*fresh=*/true, /*slices=*/1, samples, /*steady=*/true};
}

const Enrol<Row> rows{
    row("memory/counter", "memory", 100000, counters),
    row("memory/avg", "avg", 100000, with_lane),
    row("memory/histogram", "wide-histogram", 256, with_lane, Samples::latencies),
};

} // namespace
} // namespace bench
