/* What the live file costs its reader, and a program's start. */
#include "process.hpp"
#include "statreg_fixture.hpp"

#include <algorithm>
#include <future>
#include <unistd.h>

namespace bench
{
namespace
{

/* The process reads its own file, through a second mapping, as any other process would. */
class Counters
{
  public:
    explicit Counters(size_t count) : counters_(count)
    {
        auto counter = counters_.begin();
        for (const std::string &key : key_names(count))
            require(statreg_counter_open(&*counter++, statreg_global(), key.c_str(), nullptr) == 0);
        read(false);
        read(true);
    }

    Sample time_reads(bool outside, Clock::duration time)
    {
        Microseconds spent{};
        unsigned reads = 0;
        auto end = Clock::now() + time;
        do {
            auto other = std::async(std::launch::async, [this] { add_to_all(); });
            add_to_all();
            other.get();
            rounds_++;
            auto start = Clock::now();
            read(outside);
            spent += Clock::now() - start;
            reads++;
        } while (Clock::now() < end);
        size_t right = 0; /* a reading from outside also has the process's own series */
        statreg_stat stat;
        for (size_t i = 0; statreg_snapshot_at(snapshots_[outside].get(), i, &stat) == 0; i++)
            right += stat.kind == STATREG_COUNTER && stat.value == 2 * rounds_;
        bool exact = right == counters_.size();
        return {spent.count() / reads, verdict(exact)};
    }

  private:
    void add_to_all() const
    {
        for (const statreg_counter &counter : counters_)
            statreg_counter_add(&counter, 1);
    }

    void read(bool outside)
    {
        require((outside ? statreg_live_read(file_.get(), snapshots_[1].get())
                         : statreg_publish(statreg_global(), snapshots_[0].get(), 0)) == 0);
    }

    std::vector<statreg_counter> counters_;
    int64_t rounds_ = 0;
    Owned<statreg_live> file_ = own(statreg_live_open_process(getpid()), statreg_live_close);
    Owned<statreg_snapshot> snapshots_[2] = {own_snapshot(), own_snapshot()};
};

std::vector<Line> reads(const Row &, Shape shape)
{
    auto counters = std::make_shared<std::optional<Counters>>();
    auto round = [counters, shape](bool outside, Clock::duration time) {
        return (*counters ? **counters : counters->emplace(shape.stats)).time_reads(outside, time);
    };
    return {{{subject}, std::bind_front(round, true)},
            {{subject, "publish"}, std::bind_front(round, false)}};
}

/* The median of the differences, since starting any program takes far longer and varies. */
Sample time_added_to_start(Clock::duration time)
{
    LiveDirectory directory;
    std::vector<double> added;
    auto run = [](const std::string &variable) {
        auto start = Clock::now();
        output_of({"env", variable, own_executable(), "--version"});
        return Microseconds(Clock::now() - start).count();
    };
    auto end = Clock::now() + 10 * time;
    do {
        /* In this order, since the first of two runs in a row is not like the second. */
        double with = run(directory.variable()), without = run("STATREG_LIVE=");
        without += run("STATREG_LIVE=");
        with += run(directory.variable());
        added.push_back((with - without) / 2);
    } while (Clock::now() < end);
    std::ranges::sort(added);
    return {added[added.size() / 2], Verdict::unchecked};
}

std::vector<Line> starts(const Row &, Shape)
{
    return {{{subject}, time_added_to_start}};
}

const Enrol<Row> rows{
    {.name = "outside/counter",
     .work = "",
     .stats = 100000,
     .unit = "us",
     .prepare = reads,
     .threads = 1,
     .needs_file = true},
    {.name = "outside/start",
     .work = "",
     .stats = 1,
     .unit = "us",
     .prepare = starts,
     .threads = 1,
     .needs_file = true},
};

} // namespace
} // namespace bench
