/* The heap that a counter takes, with the overhead that malloc adds. */
#include "trial.hpp"

#include <malloc.h>

/* A sanitizer replaces malloc, and leaves mallinfo2 nothing to count. */
extern "C" [[gnu::weak]] size_t __sanitizer_get_current_allocated_bytes();

namespace bench
{
namespace
{

enum class Part {
    library,
    snapshot,
};

double heap_bytes()
{
    if (__sanitizer_get_current_allocated_bytes)
        return static_cast<double>(__sanitizer_get_current_allocated_bytes());
    struct mallinfo2 heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
}

Sample weigh(const Offer &offer, Shape shape, Part part)
{
    double before = heap_bytes();
    Sample sample = Trial(offer, shape).inspect([&](Fixture &fixture) {
        double all = heap_bytes();
        fixture.free_published();
        double rest = heap_bytes();
        size_t callers =
            fixture.handle_bytes() + make_script(shape.stats, shape.samples).size() * sizeof(Step);
        return part == Part::snapshot ? all - rest : rest - before - static_cast<double>(callers);
    });
    sample.value /= static_cast<double>(shape.stats);
    return sample;
}

std::vector<Line> prepare(const Row &row, Shape shape)
{
    std::vector<Line> lines;
    auto add = [&](const Offer &offer, const char *variant, Part part) {
        lines.push_back({{offer.contender, variant},
                         [offer, shape, part](auto) { return weigh(offer, shape, part); }});
    };
    for (const Offer &offer : enrolled<Offer>()) {
        if (offer.work != row.work)
            continue;
        add(offer, "", Part::library);
        if (offer.contender == std::string_view(subject))
            add(find_offer(subject, "counter"), "group", Part::library);
        add(offer, "snapshot", Part::snapshot);
    }
    return lines;
}

const Enrol<Row> rows{
    {"memory", "memory", 100000, "B", prepare, 2, /*fresh=*/true},
};

} // namespace
} // namespace bench
