/* Reading one stat that has just been updated, among few keys and among many. */
#include "statreg_fixture.hpp"

#include <statreg/value.h>

namespace bench
{
namespace
{

uint64_t add_and_read(const statreg_counter &counter)
{
    statreg_counter_add(&counter, 1);
    return static_cast<uint64_t>(statreg_counter_value(&counter));
}

uint64_t add_and_read(const statreg_histogram &histogram)
{
    static const Owned<statreg_snapshot> storage = own_snapshot();
    statreg_stat stat;
    statreg_histogram_record(&histogram, 1000);
    require(statreg_read(&histogram.handle, storage.get(), &stat) == 0);
    return stat.count;
}

template <typename Handle, auto open> class Reads : Registry
{
  public:
    explicit Reads(size_t keys)
    {
        for (size_t i = 0; i < keys; i++)
            require(open(i ? &other_ : &read_, registry(), instance_name(i).c_str(), nullptr) == 0);
    }

    Sample time_reads(Clock::duration time)
    {
        const uint64_t before = updates_;
        bool exact = true;
        const auto start = Clock::now();
        do {
            for (int i = 0; i < 100; i++)
                exact &= add_and_read(read_) == ++updates_;
        } while (Clock::now() < start + time);
        const std::chrono::duration<double, std::nano> spent = Clock::now() - start;
        return {spent.count() / static_cast<double>(updates_ - before), verdict(exact)};
    }

  private:
    Handle read_{}, other_{}; /* they go with their registry */
    uint64_t updates_ = 0;
};

template <typename Job> std::vector<Line> prepare(const Row &, Shape shape)
{
    auto line = [](const char *variant, size_t keys) -> Line {
        return {{subject, variant}, [keys](auto time) { return Job(keys).time_reads(time); }};
    };
    return {line("", shape.stats), line("10 keys", 10)};
}

const Enrol<Row> rows{
    {"value/counter", "", 100000, "ns", prepare<Reads<statreg_counter, statreg_counter_open>>, 1,
     /*fresh=*/true},
    {"value/histogram", "", 100000, "ns", prepare<Reads<statreg_histogram, statreg_histogram_open>>,
     1, /*fresh=*/true},
};

} // namespace
} // namespace bench
