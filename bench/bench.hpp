/*
 * A row is a job to measure, and a contender is one way to do it. To add either, write a file in
 * rows/ or contenders/ that defines an Enrol object, and name the file in meson.build.
 */
#ifndef BENCH_BENCH_HPP
#define BENCH_BENCH_HPP

#include "script.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string_view>

namespace bench
{

/* Figures added over all stats. Those that a kind lacks are 0. */
struct Totals {
    uint64_t count = 0;
    uint64_t sum = 0;  /* of samples, counters or gauges */
    uint64_t bins = 0; /* of details or buckets */

    bool operator==(const Totals &) const = default;

    void add(const Totals &other, uint64_t times = 1)
    {
        count += other.count * times;
        sum += other.sum * times;
        bins += other.bins * times;
    }

    void subtract(const Totals &other)
    {
        count -= other.count;
        sum -= other.sum;
        bins -= other.bins;
    }
};

struct Shape {
    size_t stats;
    unsigned threads;
    Samples samples = Samples::small;
};

/* One contender's stats of one kind. */
class Fixture
{
  public:
    Fixture() = default;
    Fixture(const Fixture &) = delete;
    Fixture &operator=(const Fixture &) = delete;
    virtual ~Fixture() = default;

    /* Applies a block of steps through replay(). Each writer has its own `thread`, from 0 up. */
    virtual void write(unsigned thread, const Step *block) = 0;
    /* Reads every stat, and resets it unless the offer is cumulative. */
    virtual void publish() = 0;
    /* What the last publish read, or nothing if the fixture records nothing. */
    virtual std::optional<Totals> published() const = 0;

    virtual bool keeps_sums() const
    {
        return true;
    }

    /* Frees what was published, for good. A row of memory leaves out what a caller owns. */
    virtual void free_published()
    {
    }

    virtual size_t handle_bytes() const
    {
        return 0;
    }
};

template <typename Concrete> std::unique_ptr<Fixture> make(Shape shape)
{
    return std::make_unique<Concrete>(shape);
}

/* A contender's way to do one work, such as "counter". It has no line in other works' rows. */
struct Offer {
    const char *contender;
    std::string_view work;
    std::unique_ptr<Fixture> (*make)(Shape);
    bool live = true;        /* it may publish while writers run */
    bool cumulative = false; /* it never resets, so each publish repeats the earlier counts */
};

/* From best to worst. */
enum class Verdict {
    unchecked,
    exact,
    wrong,
};

inline Verdict verdict(bool exact)
{
    return exact ? Verdict::exact : Verdict::wrong;
}

/* What one round measured. Less is better. */
struct Sample {
    double value;
    Verdict totals;
};

/* Names a line of a row. The variant is a condition, such as "live", or "" for the plain one. */
struct Label {
    std::string_view contender;
    std::string_view variant = "";

    bool operator==(const Label &) const = default;

    std::string text() const
    {
        std::string name(contender);
        return variant.empty() ? name : name.append(" ").append(variant);
    }
};

inline constexpr const char *subject = "statreg", *release = "release";

struct Line {
    Label label;
    std::function<Sample(Clock::duration)> round;
};

struct Row {
    const char *name;
    std::string_view work;
    size_t stats;
    const char *unit;
    std::vector<Line> (*prepare)(const Row &, Shape);
    unsigned threads = 0; /* 0 for every thread count of the run */
    /*
     * Each round of a line gets a new process, so `prepare` must leave all work to the rounds. A
     * row that opens very many stats needs this, or the stats of later rows would be strays.
     */
    bool fresh = false;
    /* Cuts each round into this many shorter ones, to tell apart lines that differ little. */
    unsigned slices = 1;
    Samples samples = Samples::small;
    bool steady = false;     /* it counts, so one round is as good as many */
    bool needs_file = false; /* as with `fresh`, but one process, which has a live file */
};

/* All that was enrolled, in the order of the files in meson.build. */
template <typename Item> std::vector<Item> &enrolled()
{
    static std::vector<Item> items;
    return items;
}

template <typename Item> struct Enrol {
    Enrol(std::initializer_list<Item> items) noexcept
    {
        for (const Item &item : items)
            enrolled<Item>().push_back(item);
    }
};

inline const Offer &find_offer(std::string_view contender, std::string_view work,
                               const std::vector<Offer> &offers = enrolled<Offer>())
{
    for (const Offer &offer : offers)
        if (offer.contender == contender && offer.work == work)
            return offer;
    throw std::logic_error(std::string(contender) + " does not offer " + std::string(work));
}

} // namespace bench

#endif
