/* A histogram's update with a trace id, beside the same call without one. */
#include "statreg_fixture.hpp"

#include <statreg/exemplar.h>

namespace bench
{
namespace
{

class Updates : Registry
{
  public:
    explicit Updates(const char *trace_id) : trace_id_(trace_id)
    {
        require(statreg_histogram_open(&histogram_, registry(), "latency", nullptr) == 0);
    }

    Sample time_updates(Clock::duration time)
    {
        const uint64_t before = updates_;
        const auto start = Clock::now();
        do {
            for (int64_t i = 0; i < 1000; i++, updates_++)
                statreg_histogram_record_exemplar(&histogram_, 1000 + 97 * i, trace_id_,
                                                  "7be2419c05d3a6f8");
        } while (Clock::now() < start + time);
        const std::chrono::duration<double, std::nano> spent = Clock::now() - start;

        statreg_stat stat;
        require(statreg_publish(registry(), snapshot(), 0) == 0 &&
                statreg_snapshot_find(snapshot(), "latency", &stat) == 0);
        return {spent.count() / static_cast<double>(updates_ - before),
                verdict(stat.count == updates_ && !stat.exemplar_count == !trace_id_)};
    }

  private:
    statreg_histogram histogram_{}; /* it goes with its registry */
    const char *trace_id_;
    uint64_t updates_ = 0;
};

std::vector<Line> prepare(const Row &, Shape)
{
    auto line = [](const char *variant, const char *trace_id) -> Line {
        return {{subject, variant},
                std::bind_front(&Updates::time_updates, std::make_shared<Updates>(trace_id))};
    };
    return {line("", "5d1c0a7e93b2486fa1c4e8077f3b9d20"), line("no trace", nullptr)};
}

const Enrol<Row> rows{{"exemplar", "", 1, "ns", prepare, 1}};

} // namespace
} // namespace bench
