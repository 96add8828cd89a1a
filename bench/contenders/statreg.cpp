/* statreg as a program uses it: the macros, and the shared library. */
#include "exposition.hpp"
#include "statreg_fixture.hpp"

#include <array>
#include <atomic>
#include <cstdlib>
#include <malloc.h>
#include <utility>

namespace bench
{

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

class Handles : public StatregFixture
{
  public:
    explicit Handles(Shape shape) : counters_(shape.stats)
    {
        auto counter = counters_.begin();
        for (const std::string &key : key_names(shape.stats))
            require(statreg_counter_open(&*counter++, registry(), key.c_str(), nullptr) == 0);
    }

    ~Handles() override
    {
        for (statreg_counter &counter : counters_)
            statreg_release(&counter.handle);
    }

    void write(unsigned, const Step *block) override
    {
        replay(counters_, block, [](const statreg_counter &counter, const Step &step) {
            statreg_counter_add(&counter, step.value);
        });
    }

    size_t handle_bytes() const override
    {
        return counters_.size() * sizeof(statreg_counter);
    }

  private:
    std::vector<statreg_counter> counters_;
};

class ByName : public StatregFixture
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

    size_t handle_bytes() const override
    {
        size_t with_header =
            malloc_usable_size(const_cast<char *>(keys_[0].data())) + sizeof(size_t);
        return keys_.size() * (sizeof(std::string) + with_header);
    }

  private:
    std::vector<std::string> keys_;
};

using Values = std::array<const char *, 2>;

/* The values of two labels, for each member of a family. */
class LabelValues : public StatregFixture
{
  protected:
    explicit LabelValues(Shape shape) : codes_(shape.stats), members_(shape.stats)
    {
        static constexpr const char *methods[] = {"GET", "POST", "PUT", "DELETE"};
        for (size_t i = 0; i < shape.stats; i++) {
            codes_[i] = std::to_string(200 + i / std::size(methods));
            members_[i] = {methods[i % std::size(methods)], codes_[i].c_str()};
        }
    }

    std::vector<std::string> codes_;
    std::vector<Values> members_;
};

/* A family of counters with two labels. Each step looks its member up by their values. */
class Labelled : public LabelValues
{
  public:
    explicit Labelled(Shape shape) : LabelValues(shape)
    {
        static constexpr const char *names[] = {"method", "code"};
        family_.reset(
            statreg_family_new(registry(), STATREG_COUNTER, "replies", names, 2, nullptr));
        require(family_ != nullptr);
    }

    void write(unsigned, const Step *block) override
    {
        replay(members_, block, [family = family_.get()](const Values &values, const Step &step) {
            statreg_counter_add(statreg_counter_in(family, values.data()), step.value);
        });
    }

  private:
    Owned<statreg_family> family_{nullptr, statreg_family_free};
};

#ifdef STAT_FAMILY /* the release has none */

STAT_GROUP(lasting_group, STAT_FAMILY(STAT_EXPORTED(replies), "method", "code"));
STAT_GROUP(expiring_group,
           STAT_EXPIRING_FAMILY(3600 * 1000, STAT_EXPORTED(replies), "method", "code"));

/* The same family, as a field. */
template <typename Group, auto init, auto release> class LabelledField : public LabelValues
{
  public:
    explicit LabelledField(Shape shape) : LabelValues(shape)
    {
        require(init(&group_, registry(), "http", nullptr, 0) == 0);
    }

    ~LabelledField() override
    {
        release(&group_);
    }

    void write(unsigned, const Step *block) override
    {
        replay(members_, block, [this](const Values &values, const Step &step) {
            STAT_EVENT(group_, STAT_IN(replies, values[0], values[1]), step.value);
        });
    }

  private:
    Group group_;
};

#endif

/* Scopes always record in the global registry. Each step is one scope, two levels down. */
class Scopes : public StatregFixture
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
        return Totals{.count = find("timer/step/solve").count};
    }
};

#ifdef STAT_SCOPE_WITH /* the release has none */

/* Each step is a scope with flags, inside one of another name or, to be folded, of the same. */
template <unsigned flags> class FlaggedScopes : public Scopes
{
  public:
    using Scopes::Scopes;

    void write(unsigned, const Step *block) override
    {
        std::array<char, 1> no_stat{};
        STAT_SCOPE("step");
        replay(no_stat, block, [](char, const Step &) {
            STAT_SCOPE_WITH("solve", flags);
            if constexpr (flags == STATREG_SCOPE_FOLD) {
                STAT_SCOPE("call");
                STAT_SCOPE_WITH("solve", flags);
            }
        });
    }

    std::optional<Totals> published() const override
    {
        return flags == STATREG_SCOPE_FOLD ? Totals{.count = find("timer/step/solve/call").count}
                                           : Scopes::published();
    }
};

/* Each step is a scope in which its fiber is left and resumed. */
class YieldingScopes : public Scopes
{
  public:
    using Scopes::Scopes;

    void write(unsigned, const Step *block) override
    {
        std::array<char, 1> no_stat{};
        statreg_fiber *fiber = statreg_fiber_new();
        statreg_fiber_switch(fiber);
        statreg_scope_begin("step");
        replay(no_stat, block, [](char, const Step &) {
            STAT_SCOPE("solve");
            statreg_fiber_switch(statreg_fiber_switch(nullptr));
        });
        statreg_scope_end("step");
        statreg_fiber_free(fiber);
    }
};

#endif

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
    {subject, "wide-avg", make<Groups<GROUP(avg), WideEvent>>},
    {subject, "wide-stddev", make<Groups<GROUP(stddev), WideEvent>>},
    {subject, "wide-detailed", make<Groups<GROUP(detailed), WideEvent>>},
    {subject, "wide-histogram", make<Groups<GROUP(histogram), WideEvent>>},
    {subject, "labelled", make<Labelled>},
#ifdef STAT_FAMILY
    {subject, "labelled-field",
     make<LabelledField<lasting_group, lasting_group_init_in, lasting_group_release>>},
    {subject, "expiring-field",
     make<LabelledField<expiring_group, expiring_group_init_in, expiring_group_release>>},
#endif
    {subject, "duration", make<Groups<GROUP(avg), Duration>>},
    {subject, "scope", make<Scopes>},
    {subject, "traced-scope", make<RecordedScopes<true>>},
    {subject, "stopped-scope", make<RecordedScopes<false>>},
#ifdef STAT_SCOPE_WITH
    {subject, "cpu-scope", make<FlaggedScopes<STATREG_SCOPE_CPU>>},
    {subject, "folded-scope", make<FlaggedScopes<STATREG_SCOPE_FOLD>>},
    {subject, "yielding-scope", make<YieldingScopes>},
#endif
    {subject, "by-name", make<ByName>},
    {subject, "memory", make<Handles>},
    {.contender = subject, .work = "scrape", .make = make<Scrape>, .cumulative = true},
};

} // namespace
} // namespace bench
