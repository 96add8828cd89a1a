/* The cost of a push short of the network: collecting the stats and encoding every request. */
#include "statreg_fixture.hpp"

#include <cstdlib>

extern "C" {
#include "otlp/request.h"
}

namespace bench
{
namespace
{

class Push : Registry
{
  public:
    Push(size_t stats, bool histograms) : stats_(stats)
    {
        for (size_t i = 0; i < stats; i++) {
            std::string path = std::to_string(1000000 + i);
            statreg_label label{"path", path.c_str()};
            statreg_options options{.labels = &label, .label_count = 1};
            if (histograms) {
                statreg_histogram histogram;
                require(statreg_histogram_open(&histogram, registry(), "latency", &options) == 0);
                for (int64_t sample = 1; sample <= 100; sample++)
                    statreg_histogram_record(&histogram, 1000 * sample);
            } else {
                statreg_counter counter;
                require(statreg_counter_open(&counter, registry(), "requests", &options) == 0);
                statreg_counter_add(&counter, 1234);
            }
        }
        statreg_otlp_options defaults{};
        require(srg_otlp_source_open(&source_, registry(), &defaults, false) == 0);
    }

    Push(const Push &) = delete;
    Push &operator=(const Push &) = delete;

    ~Push()
    {
        srg_otlp_source_close(&source_);
    }

    Sample time_pushes(Clock::duration time)
    {
        size_t pushes = 0, points = 0;
        auto start = Clock::now();
        do {
            require(srg_otlp_collect(&source_) == 0);
            for (srg_otlp_request request{}; request.end < stats_; points += request.points) {
                require(srg_otlp_encode(&request, &settings_, &source_, request.end) == 0);
                std::free(request.body);
            }
            pushes++;
        } while (Clock::now() < start + time);
        Microseconds spent = Clock::now() - start;
        return {spent.count() / static_cast<double>(pushes), verdict(points == pushes * stats_)};
    }

  private:
    size_t stats_;
    srg_otlp_settings settings_{};
    srg_otlp_source source_{};
};

std::vector<Line> prepare(const Row &row, Shape shape)
{
    auto push = std::make_shared<Push>(shape.stats, row.work == "histogram");
    return {{{subject}, [push](auto time) { return push->time_pushes(time); }}};
}

const Enrol<Row> rows{
    {"otlp/counter", "counter", 100000, "us", prepare, 1},
    {"otlp/histogram", "histogram", 1000, "us", prepare, 1},
};

} // namespace
} // namespace bench
