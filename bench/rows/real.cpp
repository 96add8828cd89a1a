/* The kinds with decimals, as lines in the rows of the integer kinds. */
#include "statreg_fixture.hpp"

#include <array>

namespace bench
{
namespace
{

STAT_GROUP(real_counter_group, STAT_REAL_EXPORTED(events));
STAT_GROUP(real_avg_group, STAT_REAL_AVG_EXPORTED(events));
STAT_GROUP(real_stddev_group, STAT_REAL_STDDEV_EXPORTED(events));
STAT_GROUP(real_histogram_group, STAT_REAL_HISTOGRAM_EXPORTED(events));

/* Each is its index in steps, so the totals are the integer kind's, and no conversion is timed. */
constexpr auto samples = [] {
    std::array<double, 1001> reals{};
    for (size_t i = 0; i < reals.size(); i++)
        reals[i] = static_cast<double>(i) / 1e6;
    return reals;
}();

struct RealEvent {
    template <typename Group>
    [[gnu::always_inline]] void operator()(const Group &group, const Step &step) const
    {
        STAT_EVENT(group, events, samples[step.value]);
    }
};

const Enrol<Offer> offers{
    {"statreg-real", "counter", make<Groups<GROUP(real_counter), RealEvent>>},
    {"statreg-real", "avg", make<Groups<GROUP(real_avg), RealEvent>>},
    {"statreg-real", "stddev", make<Groups<GROUP(real_stddev), RealEvent>>},
    {"statreg-real", "histogram", make<Groups<GROUP(real_histogram), RealEvent>>},
};

} // namespace
} // namespace bench
