/*
 * prometheus-cpp at its fastest: each series is added to its family once, and its address kept.
 * It has no way to read and reset in one step, so it is only read.
 */
#include "boundaries.hpp"
#include "exposition.hpp"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace bench
{
namespace
{

using prometheus::Counter;
using prometheus::Gauge;
using prometheus::Histogram;

template <typename Metric, auto build, void (Metric::*update)(double)> class Series : public Fixture
{
  public:
    explicit Series(Shape shape)
    {
        auto &family = build().Name(std::string(exposed_name)).Register(registry_);
        for (size_t i = 0; i < shape.stats; i++) {
            prometheus::Labels labels{{"group", instance_name(i)}};
            if constexpr (std::is_same_v<Metric, Histogram>)
                series_.push_back(&family.Add(labels, powers_of_two()));
            else
                series_.push_back(&family.Add(labels));
        }
    }

    void write(unsigned, const Step *block) override
    {
        replay(series_, block,
               [](Metric *metric, const Step &step) { (metric->*update)(step.value); });
    }

    void publish() override
    {
        collected_ = collect();
    }

    std::optional<Totals> published() const override
    {
        Totals totals;
        for (const prometheus::ClientMetric &metric : collected_.at(0).metric) {
            const auto &histogram = metric.histogram;
            totals.count += histogram.sample_count;
            totals.sum += static_cast<uint64_t>(metric.counter.value + metric.gauge.value +
                                                histogram.sample_sum);
            totals.bins += histogram.bucket.empty() ? 0 : histogram.bucket.back().cumulative_count;
        }
        return totals;
    }

    void free_published() override
    {
        collected_.clear();
    }

    size_t handle_bytes() const override
    {
        return series_.capacity() * sizeof(void *);
    }

  protected:
    std::vector<prometheus::MetricFamily> collect() const
    {
        return registry_.Collect();
    }

  private:
    prometheus::Registry registry_;
    std::vector<Metric *> series_;
    std::vector<prometheus::MetricFamily> collected_;
};

using Counters = Series<Counter, prometheus::BuildCounter, &Counter::Increment>;
using Gauges = Series<Gauge, prometheus::BuildGauge, &Gauge::Set>;
using Histograms = Series<Histogram, prometheus::BuildHistogram, &Histogram::Observe>;

class Scrape : public Counters
{
  public:
    using Counters::Counters;

    void publish() override
    {
        text_ = prometheus::TextSerializer().Serialize(collect());
    }

    std::optional<Totals> published() const override
    {
        return exposed_totals(text_);
    }

  private:
    std::string text_;
};

constexpr const char *name = "prometheus-cpp";

const Enrol<Offer> offers{
    {.contender = name, .work = "counter", .make = make<Counters>, .cumulative = true},
    {.contender = name, .work = "gauge", .make = make<Gauges>},
    {.contender = name, .work = "histogram", .make = make<Histograms>, .cumulative = true},
    {.contender = name, .work = "memory", .make = make<Counters>, .cumulative = true},
    {.contender = name, .work = "scrape", .make = make<Scrape>, .cumulative = true},
};

} // namespace
} // namespace bench
