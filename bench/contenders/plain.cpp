/*
 * Stats as ordinary variables, shared in two ways: behind a mutex each, or not at all. The second
 * is the floor: every thread adds to memory of its own, and nothing may read it meanwhile.
 * Neither has keys, so their publish only adds up an array.
 */
#include "bench.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <mutex>
#include <numeric>
#include <span>
#include <utility>

namespace bench
{
namespace
{

struct Counter {
    uint64_t sum = 0;

    void record(const Step &step)
    {
        sum += step.value;
    }

    Totals totals() const
    {
        return {.sum = sum};
    }
};

struct Gauge : Counter {
    void record(const Step &step)
    {
        sum = step.value;
    }
};

struct Detailed : Counter {
    std::array<uint64_t, detail_count> details{};

    void record(const Step &step)
    {
        Counter::record(step);
        details[step.detail] += step.value;
    }

    Totals totals() const
    {
        return {.sum = sum, .bins = std::reduce(details.begin(), details.end())};
    }
};

struct Avg : Counter {
    uint64_t count = 0;

    void record(const Step &step)
    {
        Counter::record(step);
        /* Keeps gcc from joining the two adds into one vector add, which is slower. */
        std::atomic_signal_fence(std::memory_order_seq_cst);
        count++;
    }

    Totals totals() const
    {
        return {.count = count, .sum = sum};
    }
};

struct Range : Avg {
    int64_t min = INT64_MAX, max = INT64_MIN;

    void record(const Step &step)
    {
        Avg::record(step);
        min = std::min<int64_t>(min, step.value);
        max = std::max<int64_t>(max, step.value);
    }
};

struct Stddev : Range {
    uint64_t squares = 0;

    void record(const Step &step)
    {
        Range::record(step);
        squares += uint64_t{step.value} * step.value;
    }
};

/* One bucket for each power of two, where statreg has 64. */
struct Histogram : Range {
    std::array<uint64_t, 64> buckets{};

    void record(const Step &step)
    {
        Range::record(step);
        buckets[static_cast<size_t>(std::bit_width(step.value))]++;
    }

    Totals totals() const
    {
        return {.count = count, .sum = sum, .bins = std::reduce(buckets.begin(), buckets.end())};
    }
};

class Plain : public Fixture
{
  public:
    std::optional<Totals> published() const override
    {
        return totals_;
    }

  protected:
    Totals totals_;
};

template <typename Stat> class Locked : public Plain
{
  public:
    explicit Locked(Shape shape) : stats_(shape.stats)
    {
    }

    void write(unsigned, const Step *block) override
    {
        replay(stats_, block, [](Guarded &guarded, const Step &step) {
            std::lock_guard lock(guarded.mutex);
            guarded.stat.record(step);
        });
    }

    void publish() override
    {
        totals_ = {};
        for (Guarded &guarded : stats_) {
            std::lock_guard lock(guarded.mutex);
            totals_.add(std::exchange(guarded.stat, {}).totals());
        }
    }

  private:
    struct Guarded {
        std::mutex mutex;
        Stat stat;
    };

    std::vector<Guarded> stats_;
};

template <typename Stat> class ThreadLocal : public Plain
{
  public:
    /* A page between two threads' stats keeps even the prefetcher from sharing a line. */
    explicit ThreadLocal(Shape shape)
        : count_(shape.stats), stride_(count_ + 4096 / sizeof(Stat) + 1),
          stats_(stride_ * shape.threads)
    {
    }

    void write(unsigned thread, const Step *block) override
    {
        std::span own(&stats_[thread * stride_], count_);
        replay(own, block, [](Stat &stat, const Step &step) { stat.record(step); });
    }

    void publish() override
    {
        totals_ = {};
        /* Gauges do not add up over threads, and the first thread writes last. */
        for (Stat &stat :
             std::span(stats_).first(std::is_same_v<Stat, Gauge> ? count_ : stats_.size()))
            totals_.add(std::exchange(stat, {}).totals());
    }

  private:
    size_t count_, stride_;
    std::vector<Stat> stats_;
};

const Enrol<Offer> offers{
    {"mutex", "counter", make<Locked<Counter>>},
    {"mutex", "avg", make<Locked<Avg>>},
    {"mutex", "stddev", make<Locked<Stddev>>},
    {"mutex", "detailed", make<Locked<Detailed>>},
    {"mutex", "histogram", make<Locked<Histogram>>},
    {"mutex", "gauge", make<Locked<Gauge>>},
    {"thread-local", "counter", make<ThreadLocal<Counter>>, false},
    {"thread-local", "avg", make<ThreadLocal<Avg>>, false},
    {"thread-local", "stddev", make<ThreadLocal<Stddev>>, false},
    {"thread-local", "detailed", make<ThreadLocal<Detailed>>, false},
    {"thread-local", "histogram", make<ThreadLocal<Histogram>>, false},
    {"thread-local", "gauge", make<ThreadLocal<Gauge>>, false},
};

} // namespace
} // namespace bench
