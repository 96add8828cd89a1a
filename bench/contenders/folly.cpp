/*
 * folly at its fastest: a ThreadCachedInt for each counter, with a tag of their own and a cache
 * that never fills, read by readFullAndReset(). Its header warns that this can be a little off. It
 * loses the updates that race with it, and a thread that exits with no update since the last reset
 * adds its cache a second time. The second is what the publish row meets.
 */
#include "bench.hpp"

#include <folly/ThreadCachedInt.h>

namespace bench
{
namespace
{

class Counters : public Fixture
{
  public:
    explicit Counters(Shape shape) : counters_(shape.stats)
    {
        for (Counter &counter : counters_)
            counter.setCacheSize(UINT32_MAX);
    }

    void write(unsigned, const Step *block) override
    {
        replay(counters_, block,
               [](Counter &counter, const Step &step) { counter.increment(step.value); });
    }

    void publish() override
    {
        totals_ = {};
        for (Counter &counter : counters_)
            totals_.sum += counter.readFullAndReset();
    }

    std::optional<Totals> published() const override
    {
        return totals_;
    }

  private:
    using Counter = folly::ThreadCachedInt<uint64_t, Counters>;

    std::vector<Counter> counters_;
    Totals totals_;
};

const Enrol<Offer> offers{
    {"folly", "counter", make<Counters>},
};

} // namespace
} // namespace bench
