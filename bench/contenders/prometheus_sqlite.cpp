/* prometheus-cpp around a query. It has no scopes, so a second histogram takes the time. */
#include "database.hpp"

#include <prometheus/counter.h>
#include <prometheus/histogram.h>

namespace bench
{
namespace
{

class Instrumented : public Fixture
{
  public:
    explicit Instrumented(Shape)
    {
    }

    void write(unsigned thread, const Step *block) override
    {
        std::span own = database_of(thread);
        replay(own, block, [this](Database &database, const Step &step) {
            auto start = Clock::now();
            int64_t amount = database.query(step);
            queries_.Increment();
            amount_.Observe(static_cast<double>(amount));
            seconds_.Observe(std::chrono::duration<double>(Clock::now() - start).count());
        });
    }

    void publish() override
    {
        totals_ = {seconds_.Collect().histogram.sample_count,
                   static_cast<uint64_t>(amount_.Collect().histogram.sample_sum),
                   static_cast<uint64_t>(queries_.Value())};
    }

    std::optional<Totals> published() const override
    {
        return totals_;
    }

  private:
    using Bounds = prometheus::Histogram::BucketBoundaries;

    prometheus::Counter queries_;
    prometheus::Histogram amount_{Bounds{1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024}};
    prometheus::Histogram seconds_{Bounds{1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1}};
    Totals totals_;
};

const Enrol<Offer> offers{
    {.contender = "prometheus-cpp",
     .work = "sqlite",
     .make = make<Instrumented>,
     .cumulative = true},
};

} // namespace
} // namespace bench
