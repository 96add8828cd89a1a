/* statreg as a program uses it: the macros, and the shared library. */
#include "exposition.hpp"

#include <statreg/statreg.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <stdexcept>
#include <utility>

namespace bench
{

STAT_GROUP(counter_group, STAT_EXPORTED(events));
STAT_GROUP(avg_group, STAT_AVG_EXPORTED(events));
STAT_GROUP(stddev_group, STAT_STDDEV_EXPORTED(events));
STAT_GROUP(detailed_group,
           STAT_DETAILED_EXPORTED(events, .details = detail_names, .detail_count = detail_count));
STAT_GROUP(histogram_group, STAT_HISTOGRAM_EXPORTED(events));
STAT_GROUP(gauge_group, STAT_STATIC(events));

/* clang would make each of these a call, which no other contender pays for. */
struct Event {
    template <typename Group>
    [[gnu::always_inline]] void operator()(const Group &group, const Step &step) const
    {
        STAT_EVENT(group, events, step.value);
    }

    [[gnu::always_inline]] void operator()(const detailed_group &group, const Step &step) const
    {
        STAT_EVENT(group, events, step.value, step.detail);
    }
};

struct Duration {
    [[gnu::always_inline]] void operator()(const avg_group &group, const Step &) const
    {
        STAT_DURATION(group, events);
    }
};

struct Scope {
    [[gnu::always_inline]] void operator()(char, const Step &) const
    {
        STAT_SCOPE("solve");
    }
};

namespace
{

void require(bool succeeded)
{
    if (!succeeded)
        throw std::runtime_error(statreg_last_error());
}

class Registry : public Fixture
{
  public:
    Registry()
    {
        require(registry_ && snapshot_);
    }

    void publish() override
    {
        require(statreg_publish(registry(), snapshot_.get(), STATREG_RESET) == 0);
    }

    std::optional<Totals> published() const override
    {
        Totals totals;
        statreg_stat stat;
        for (size_t i = 0; statreg_snapshot_at(snapshot_.get(), i, &stat) == 0; i++) {
            if (std::string_view(stat.key).starts_with("statreg/"))
                continue;
            totals.count += stat.count;
            totals.sum += static_cast<uint64_t>(stat.value) + stat.sum.low;
            for (size_t bin = 0; bin < stat.bin_count; bin++)
                totals.bins += stat.bins[bin];
        }
        return totals;
    }

  protected:
    statreg_registry *registry() const
    {
        return registry_.get();
    }

    statreg_snapshot *snapshot() const
    {
        return snapshot_.get();
    }

  private:
    std::unique_ptr<statreg_registry, void (*)(statreg_registry *)> registry_{
        statreg_registry_new(), statreg_registry_free};
    std::unique_ptr<statreg_snapshot, void (*)(statreg_snapshot *)> snapshot_{
        statreg_snapshot_new(), statreg_snapshot_free};
};

template <typename Group, auto init, auto release, typename Update = Event>
class Groups : public Registry
{
  public:
    explicit Groups(Shape shape) : groups_(shape.stats)
    {
        for (size_t i = 0; i < shape.stats; i++)
            require(init(&groups_[i], registry(), instance_name(i).c_str(), nullptr, 0) == 0);
    }

    ~Groups() override
    {
        for (Group &group : groups_)
            release(&group);
    }

    void write(unsigned, const Step *block) override
    {
        replay(groups_, block, Update{});
    }

  private:
    std::vector<Group> groups_;
};

class ByName : public Registry
{
  public:
    explicit ByName(Shape shape) : keys_(key_names(shape.stats))
    {
    }

    /* A failed add shows in the totals. */
    void write(unsigned, const Step *block) override
    {
        replay(keys_, block, [in = registry()](const std::string &key, const Step &step) {
            statreg_add(in, key.c_str(), step.value);
        });
    }

  private:
    std::vector<std::string> keys_;
};

/* Scopes always record in the global registry. Each step is one scope, two levels down. */
class Scopes : public Registry
{
  public:
    explicit Scopes(Shape)
    {
    }

    void write(unsigned, const Step *block) override
    {
        std::array<char, 1> no_stat{};
        STAT_SCOPE("step");
        replay(no_stat, block, Scope{});
    }

    void publish() override
    {
        require(statreg_publish(statreg_global(), snapshot(), STATREG_RESET) == 0);
    }

    std::optional<Totals> published() const override
    {
        statreg_stat stat{};
        statreg_snapshot_find(snapshot(), "timer/step/solve", &stat);
        return Totals{.count = stat.count};
    }
};

/* Scopes with the recorder on, or else stopped after use. A publish also takes a capture. */
template <bool on> class RecordedScopes : public Scopes
{
  public:
    explicit RecordedScopes(Shape shape) : Scopes(shape)
    {
        require(capture_ && statreg_trace_start(0) == 0);
        if (!on)
            statreg_trace_stop();
    }

    ~RecordedScopes() override
    {
        statreg_trace_stop();
    }

    void write(unsigned thread, const Step *block) override
    {
        Scopes::write(thread, block);
        if (on)
            spans_due_ += block_steps + 1;
    }

    void publish() override
    {
        Scopes::publish();
        require(statreg_capture_take(capture_.get()) == 0);
        surplus_ = statreg_capture_count(capture_.get()) + statreg_capture_lost(capture_.get()) -
                   spans_due_.exchange(0);
    }

    /* A scope has no bins, so the surpluses of a round must add up to none. */
    std::optional<Totals> published() const override
    {
        return Totals{.count = Scopes::published().value_or(Totals{}).count, .bins = surplus_};
    }

  private:
    std::unique_ptr<statreg_capture, void (*)(statreg_capture *)> capture_{statreg_capture_new(),
                                                                           statreg_capture_free};
    std::atomic<uint64_t> spans_due_ = 0;
    uint64_t surplus_ = 0;
};

#define GROUP(kind) kind##_group, kind##_group_init_in, kind##_group_release

class Scrape : public Groups<GROUP(counter)>
{
  public:
    using Groups::Groups;

    ~Scrape() override
    {
        std::free(text_);
    }

    void publish() override
    {
        require(statreg_publish(registry(), snapshot(), 0) == 0);
        std::free(std::exchange(text_, nullptr));
        FILE *stream = open_memstream(&text_, &size_);
        if (!stream)
            throw std::bad_alloc();
        int error = statreg_snapshot_write(snapshot(), STATREG_PROMETHEUS, stream);
        std::fclose(stream);
        require(error == 0);
    }

    std::optional<Totals> published() const override
    {
        return exposed_totals({text_, size_});
    }

  private:
    char *text_ = nullptr;
    size_t size_ = 0;
};

const Enrol<Offer> offers{
    {subject, "counter", make<Groups<GROUP(counter)>>},
    {subject, "avg", make<Groups<GROUP(avg)>>},
    {subject, "stddev", make<Groups<GROUP(stddev)>>},
    {subject, "detailed", make<Groups<GROUP(detailed)>>},
    {subject, "histogram", make<Groups<GROUP(histogram)>>},
    {subject, "gauge", make<Groups<GROUP(gauge)>>},
    {subject, "duration", make<Groups<GROUP(avg), Duration>>},
    {subject, "scope", make<Scopes>},
    {subject, "traced-scope", make<RecordedScopes<true>>},
    {subject, "stopped-scope", make<RecordedScopes<false>>},
    {subject, "by-name", make<ByName>},
    {.contender = subject, .work = "scrape", .make = make<Scrape>, .cumulative = true},
};

} // namespace
} // namespace bench
