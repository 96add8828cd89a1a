/* A window of 60 intervals over many histograms, of which a hundredth are busy. */
#include "resident.hpp"
#include "statreg_fixture.hpp"

namespace bench
{
namespace
{

constexpr uint64_t intervals = 60, samples = 100, second_ns = 1000000000;

template <typename Object> using Owner = std::unique_ptr<Object, void (*)(Object *)>;

class Windowed
{
  public:
    explicit Windowed(size_t stats) : histograms_(stats), busy_((stats + 99) / 100)
    {
        require(statreg_set_clock([](void *now) { return *static_cast<uint64_t *>(now); },
                                  &now_ns_) == 0);
        registry_.reset(statreg_registry_new());
        window_.reset(statreg_window_new(registry_.get(), nullptr));
        require(window_ && snapshot_);
        for (size_t i = 0; i < stats; i++)
            require(statreg_histogram_open(&histograms_[i], registry_.get(),
                                           ("latency/" + std::to_string(i)).c_str(), nullptr) == 0);
        for (uint64_t i = 0; i < intervals; i++)
            tick();
    }

    Windowed(const Windowed &) = delete;
    Windowed &operator=(const Windowed &) = delete;

    ~Windowed()
    {
        statreg_set_clock(nullptr, nullptr);
    }

    Nanoseconds tick()
    {
        for (size_t i = 0; i < busy_ * samples; i++)
            statreg_histogram_record(&histograms_[i / samples],
                                     static_cast<int64_t>(10000 + ++recorded_ * 7919 % 1000000));
        now_ns_ += second_ns;
        auto start = Clock::now();
        require(statreg_window_tick(window_.get()) == 0);
        return Clock::now() - start;
    }

    Nanoseconds read()
    {
        auto start = Clock::now();
        require(statreg_window_read(window_.get(), 0, snapshot_.get()) == 0);
        return Clock::now() - start;
    }

    Verdict check()
    {
        read();
        uint64_t count = 0;
        statreg_stat stat;
        for (size_t i = 0; statreg_snapshot_at(snapshot_.get(), i, &stat) == 0; i++)
            count += stat.count;
        return verdict(count == intervals * busy_ * samples);
    }

    /* The bytes of each histogram that come free with the window, or with a snapshot. */
    Sample weigh(bool of_snapshot)
    {
        Verdict totals = check();
        snapshot_.reset(statreg_snapshot_new());
        require(statreg_publish(registry_.get(), snapshot_.get(), 0) == 0);
        double before = resident_bytes();
        of_snapshot ? snapshot_.reset() : window_.reset();
        return {(before - resident_bytes()) / static_cast<double>(histograms_.size()), totals};
    }

  private:
    std::vector<statreg_histogram> histograms_;
    size_t busy_;
    uint64_t now_ns_ = 0, recorded_ = 0;
    Owner<statreg_registry> registry_{nullptr, statreg_registry_free};
    Owner<statreg_window> window_{nullptr, statreg_window_free};
    Owner<statreg_snapshot> snapshot_{statreg_snapshot_new(), statreg_snapshot_free};
};

Sample time_calls(size_t stats, Nanoseconds (Windowed::*call)(), Clock::duration time)
{
    Windowed windowed(stats);
    Nanoseconds spent{};
    double calls = 0;
    for (auto end = Clock::now() + time; calls == 0 || Clock::now() < end; calls++)
        spent += (windowed.*call)();
    return {spent.count() / calls / 1000, windowed.check()};
}

std::vector<Line> times(const Row &, Shape shape)
{
    return {{{subject, "tick"}, std::bind_front(time_calls, shape.stats, &Windowed::tick)},
            {{subject, "read"}, std::bind_front(time_calls, shape.stats, &Windowed::read)}};
}

std::vector<Line> sizes(const Row &, Shape shape)
{
    return {{{subject}, [shape](auto) { return Windowed(shape.stats).weigh(false); }},
            {{subject, "snapshot"}, [shape](auto) { return Windowed(shape.stats).weigh(true); }}};
}

const Enrol<Row> rows{
    {"window", "window", 10000, "us", times, 1, /*fresh=*/true},
    {"memory/window", "window", 10000, "B", sizes, 1, /*fresh=*/true, /*slices=*/1, Samples::small,
     /*steady=*/true},
};

} // namespace
} // namespace bench
