/*
 * A registry in the style of Caffe2's: a locked map from key to an atomic that all threads share.
 * A stat of several figures is several keys. Caffe2 has no histogram, so neither has this.
 */
#include "bench.hpp"

#include <atomic>
#include <mutex>
#include <unordered_map>

namespace bench
{
namespace
{

using Slot = std::atomic<int64_t>;
using WallClock = std::chrono::high_resolution_clock;

class Registry : public Fixture
{
  public:
    Slot *slot(const std::string &key)
    {
        std::lock_guard lock(mutex_);
        std::unique_ptr<Slot> &found = slots_[key];
        if (!found)
            found = std::make_unique<Slot>(0);
        return found.get();
    }

    /* The list and its strings are reused, as statreg's snapshot is. */
    void publish() override
    {
        std::lock_guard lock(mutex_);
        exported_.resize(slots_.size());
        auto out = exported_.begin();
        for (const auto &[key, value] : slots_) {
            out->key = key;
            out->value = value->exchange(0);
            out->timestamp = WallClock::now();
            ++out;
        }
    }

    std::optional<Totals> published() const override
    {
        Totals totals;
        for (const Exported &item : exported_) {
            auto value = static_cast<uint64_t>(item.value);
            if (item.key.ends_with("/events") || item.key.ends_with("/sum"))
                totals.sum += value;
            else if (item.key.ends_with("/count"))
                totals.count += value;
            else if (!item.key.ends_with("offset"))
                totals.bins += value;
        }
        return totals;
    }

    void free_published() override
    {
        exported_ = std::vector<Exported>();
    }

  private:
    struct Exported {
        std::string key;
        int64_t value;
        WallClock::time_point timestamp;
    };

    std::mutex mutex_;
    std::unordered_map<std::string, std::unique_ptr<Slot>> slots_;
    std::vector<Exported> exported_;
};

struct Counter {
    Slot *total;

    void open(Registry &registry, const std::string &key)
    {
        total = registry.slot(key);
    }

    void record(const Step &step) const
    {
        *total += step.value;
    }
};

struct Gauge : Counter {
    void record(const Step &step) const
    {
        total->exchange(step.value);
    }
};

struct Detailed : Counter {
    std::vector<Slot *> details;

    void open(Registry &registry, const std::string &key)
    {
        Counter::open(registry, key);
        for (const char *name : detail_names)
            details.push_back(registry.slot(key + "/" + name));
    }

    void record(const Step &step) const
    {
        if (step.detail < details.size())
            *details[step.detail] += step.value;
        Counter::record(step);
    }
};

struct Avg {
    Slot *sum, *count;

    void open(Registry &registry, const std::string &key)
    {
        sum = registry.slot(key + "/sum");
        count = registry.slot(key + "/count");
    }

    void add(int64_t sample) const
    {
        *count += 1;
        *sum += sample;
    }

    void record(const Step &step) const
    {
        add(step.value);
    }
};

struct Stddev : Avg {
    Slot *sumoffset, *sumsqoffset;
    Slot first = INT64_MIN;

    void open(Registry &registry, const std::string &key)
    {
        Avg::open(registry, key);
        sumoffset = registry.slot(key + "/sumoffset");
        sumsqoffset = registry.slot(key + "/sumsqoffset");
    }

    void record(const Step &step)
    {
        int64_t unset = INT64_MIN;
        first.compare_exchange_strong(unset, step.value);
        int64_t offset = step.value - first.load();
        *sumsqoffset += offset * offset;
        *sumoffset += offset;
        add(step.value);
    }
};

struct Duration : Avg {
    void record(const Step &) const
    {
        auto start = WallClock::now();
        add(std::chrono::nanoseconds(WallClock::now() - start).count());
    }
};

template <typename Stat> class Stats : public Registry
{
  public:
    explicit Stats(Shape shape) : stats_(shape.stats)
    {
        auto stat = stats_.begin();
        for (const std::string &key : key_names(shape.stats))
            (stat++)->open(*this, key);
    }

    void write(unsigned, const Step *block) override
    {
        replay(stats_, block, [](Stat &stat, const Step &step) { stat.record(step); });
    }

    size_t handle_bytes() const override
    {
        return stats_.size() * sizeof(Stat);
    }

  private:
    std::vector<Stat> stats_;
};

class ByName : public Registry
{
  public:
    explicit ByName(Shape shape) : keys_(key_names(shape.stats))
    {
    }

    void write(unsigned, const Step *block) override
    {
        replay(keys_, block,
               [this](const std::string &key, const Step &step) { *slot(key) += step.value; });
    }

  private:
    std::vector<std::string> keys_;
};

const Enrol<Offer> offers{
    {"caffe2-style", "counter", make<Stats<Counter>>},
    {"caffe2-style", "avg", make<Stats<Avg>>},
    {"caffe2-style", "stddev", make<Stats<Stddev>>},
    {"caffe2-style", "detailed", make<Stats<Detailed>>},
    {"caffe2-style", "gauge", make<Stats<Gauge>>},
    {"caffe2-style", "duration", make<Stats<Duration>>},
    {"caffe2-style", "by-name", make<ByName>},
    {"caffe2-style", "memory", make<Stats<Counter>>},
};

} // namespace
} // namespace bench
