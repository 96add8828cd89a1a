/*
 * OpenTelemetry's SDK at its fastest: an integer instrument for each stat, so that an update has no
 * attributes to hash, and one context made in advance. A reader with delta temporality collects
 * and resets. A view gives the histograms the boundaries that prometheus-cpp has.
 */
#include "bench.hpp"
#include "boundaries.hpp"

#include <opentelemetry/sdk/metrics/export/metric_producer.h>
#include <opentelemetry/sdk/metrics/meter_provider.h>
#include <opentelemetry/sdk/metrics/metric_reader.h>

#include <numeric>
#include <stdexcept>

namespace bench
{
namespace
{

namespace api = opentelemetry::metrics;
namespace nostd = opentelemetry::nostd;
namespace sdk = opentelemetry::sdk::metrics;

using Counter = api::Counter<uint64_t>;
using Histogram = api::Histogram<uint64_t>;

/* A meter compares each new instrument with all that it has, so one alone would take minutes. */
constexpr size_t instruments_per_meter = 256;

class DeltaReader : public sdk::MetricReader
{
    sdk::AggregationTemporality
    GetAggregationTemporality(sdk::InstrumentType) const noexcept override
    {
        return sdk::AggregationTemporality::kDelta;
    }

    bool OnForceFlush(std::chrono::microseconds) noexcept override
    {
        return true;
    }

    bool OnShutDown(std::chrono::microseconds) noexcept override
    {
        return true;
    }
};

void set_boundaries(sdk::MeterProvider &provider)
{
    auto config = std::make_shared<sdk::HistogramAggregationConfig>();
    config->boundaries_ = powers_of_two();
    provider.AddView(
        std::make_unique<sdk::InstrumentSelector>(sdk::InstrumentType::kHistogram, "*", ""),
        std::make_unique<sdk::MeterSelector>("", "", ""),
        std::make_unique<sdk::View>("", "", sdk::AggregationType::kHistogram, config));
}

uint64_t whole(const sdk::ValueType &value)
{
    return static_cast<uint64_t>(nostd::get<int64_t>(value));
}

Totals totals_of(const sdk::PointType &point)
{
    if (const auto *sum = nostd::get_if<sdk::SumPointData>(&point))
        return {.sum = whole(sum->value_)};
    const auto &histogram = nostd::get<sdk::HistogramPointData>(point);
    if (histogram.boundaries_ != powers_of_two())
        throw std::runtime_error("OpenTelemetry did not apply the histograms' view");
    return {.count = histogram.count_,
            .sum = whole(histogram.sum_),
            .bins = std::reduce(histogram.counts_.begin(), histogram.counts_.end())};
}

template <typename Instrument> class Instruments : public Fixture
{
  public:
    explicit Instruments(Shape shape)
    {
        provider_.AddMetricReader(reader_);
        set_boundaries(provider_);
        for (const std::string &key : key_names(shape.stats)) {
            auto meter =
                provider_.GetMeter(std::to_string(instruments_.size() / instruments_per_meter));
            if constexpr (std::is_same_v<Instrument, Histogram>)
                instruments_.push_back(meter->CreateUInt64Histogram(key));
            else
                instruments_.push_back(meter->CreateUInt64Counter(key));
        }
    }

    void write(unsigned, const Step *block) override
    {
        const opentelemetry::context::Context context;
        replay(instruments_, block, [&context](const Handle &instrument, const Step &step) {
            if constexpr (std::is_same_v<Instrument, Histogram>)
                instrument->Record(step.value, context);
            else
                instrument->Add(step.value, context);
        });
    }

    /* A failed collection shows in the totals. */
    void publish() override
    {
        collected_.clear();
        reader_->Collect([this](sdk::ResourceMetrics &metrics) {
            collected_ = std::move(metrics.scope_metric_data_);
            return true;
        });
    }

    std::optional<Totals> published() const override
    {
        Totals totals;
        for (const sdk::ScopeMetrics &scope : collected_)
            for (const sdk::MetricData &metric : scope.metric_data_)
                for (const sdk::PointDataAttributes &point : metric.point_data_attr_)
                    totals.add(totals_of(point.point_data));
        return totals;
    }

  private:
    using Handle = nostd::unique_ptr<Instrument>;

    std::shared_ptr<sdk::MetricReader> reader_ = std::make_shared<DeltaReader>();
    sdk::MeterProvider provider_;
    std::vector<Handle> instruments_;
    std::vector<sdk::ScopeMetrics> collected_;
};

const Enrol<Offer> offers{
    {"opentelemetry", "counter", make<Instruments<Counter>>},
    {"opentelemetry", "histogram", make<Instruments<Histogram>>},
};

} // namespace
} // namespace bench
