/* What the rows and contenders that call statreg have in common. */
#ifndef BENCH_STATREG_FIXTURE_HPP
#define BENCH_STATREG_FIXTURE_HPP

#include "bench.hpp"

#include <statreg/statreg.h>

#include <numeric>

namespace bench
{

STAT_GROUP(counter_group, STAT_EXPORTED(events));
STAT_GROUP(avg_group, STAT_AVG_EXPORTED(events));
STAT_GROUP(stddev_group, STAT_STDDEV_EXPORTED(events));
STAT_GROUP(detailed_group,
           STAT_DETAILED_EXPORTED(events, .details = detail_names, .detail_count = detail_count));
STAT_GROUP(histogram_group, STAT_HISTOGRAM_EXPORTED(events));
STAT_GROUP(gauge_group, STAT_STATIC(events));

/* A group's type and functions, as template arguments. */
#define GROUP(kind) kind##_group, kind##_group_init_in, kind##_group_release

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

struct WideEvent {
    template <typename Group>
    [[gnu::always_inline]] void operator()(const Group &group, const Step &step) const
    {
        STAT_EVENT(group, events, step.wide_sample());
    }

    [[gnu::always_inline]] void operator()(const detailed_group &group, const Step &step) const
    {
        STAT_EVENT(group, events, step.wide_sample(), step.value % detail_count);
    }
};

inline void require(bool succeeded)
{
    if (!succeeded)
        throw std::runtime_error(statreg_last_error());
}

inline Totals totals_of(const statreg_stat &stat)
{
    return {stat.count, stat.sum.low + static_cast<uint64_t>(stat.value),
            std::accumulate(stat.bins, stat.bins + stat.bin_count, uint64_t{0})};
}

template <typename Object> using Owned = std::unique_ptr<Object, void (*)(Object *)>;

template <typename Object> Owned<Object> own(Object *object, void (*free)(Object *))
{
    require(object != nullptr);
    return {object, free};
}

inline Owned<statreg_snapshot> own_snapshot()
{
    return own(statreg_snapshot_new(), statreg_snapshot_free);
}

/* A new registry, and a snapshot to publish it in. */
class Registry
{
  public:
    statreg_registry *registry() const
    {
        return registry_.get();
    }

    statreg_snapshot *snapshot() const
    {
        return snapshot_.get();
    }

    void publish_and_reset()
    {
        require(statreg_publish(registry(), snapshot(), STATREG_RESET) == 0);
    }

    Totals totals() const
    {
        Totals totals;
        statreg_stat stat;
        for (size_t i = 0; statreg_snapshot_at(snapshot(), i, &stat) == 0; i++)
            if (!std::string_view(stat.key).starts_with("statreg/"))
                totals.add(totals_of(stat));
        return totals;
    }

    /* All zeros if the last publish had no such key. */
    statreg_stat find(const char *key) const
    {
        statreg_stat stat{};
        statreg_snapshot_find(snapshot(), key, &stat);
        return stat;
    }

    void free_snapshot()
    {
        snapshot_.reset();
    }

  private:
    Owned<statreg_registry> registry_ = own(statreg_registry_new(), statreg_registry_free);
    Owned<statreg_snapshot> snapshot_ = own_snapshot();
};

class StatregFixture : public Fixture, protected Registry
{
  public:
    void publish() override
    {
        publish_and_reset();
    }

    std::optional<Totals> published() const override
    {
        return totals();
    }

    void free_published() override
    {
        free_snapshot();
    }
};

template <typename Group, auto init, auto release, typename Update = Event>
class Groups : public StatregFixture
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

    size_t handle_bytes() const override
    {
        return groups_.size() * sizeof(Group);
    }

  private:
    std::vector<Group> groups_;
};

} // namespace bench

#endif
