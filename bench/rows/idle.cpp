/* What stats cost while nothing updates them: to a publish, to a new thread, and once released. */
#include "resident.hpp"
#include "statreg_fixture.hpp"

#include <future>

namespace bench
{
namespace
{

/* The handles need no release, since they go with their registry. */
template <typename Handle, auto open>
std::vector<Handle> open_many(statreg_registry *registry, const std::string &prefix, size_t count)
{
    std::vector<Handle> handles(count);
    for (size_t i = 0; i < count; i++)
        require(open(&handles[i], registry, (prefix + instance_name(i)).c_str(), nullptr) == 0);
    return handles;
}

constexpr auto open_counters = open_many<statreg_counter, statreg_counter_open>;
constexpr auto open_histograms = open_many<statreg_histogram, statreg_histogram_open>;

/* Every stat has had a sample, and before each publish 100 histograms get another. */
class SparsePublish : Registry
{
  public:
    SparsePublish(size_t histograms, size_t counters)
        : histograms_(open_histograms(registry(), "wait/", histograms))
    {
        for (const statreg_counter &counter : open_counters(registry(), "runs/", counters))
            statreg_counter_add(&counter, 1);
        for (const statreg_histogram &histogram : histograms_)
            statreg_histogram_record(&histogram, sample);
        /* The first publishes sort the keys, and collect what both intervals' cells held. */
        for (int i = 0; i < 3; i++)
            publish_and_reset();
    }

    Sample time_publishes(Clock::duration time)
    {
        Microseconds spent{};
        unsigned publishes = 0;
        bool exact = true;
        auto end = Clock::now() + time;
        do {
            for (size_t i = 0; i < changed; i++)
                statreg_histogram_record(&histograms_[histograms_.size() / changed * i], sample);
            auto start = Clock::now();
            publish_and_reset();
            spent += Clock::now() - start;
            publishes++;
            exact &= totals() == Totals{changed, changed * sample, changed};
        } while (Clock::now() < end);
        return {spent.count() / publishes, verdict(exact)};
    }

    static constexpr size_t changed = 100;

  private:
    static constexpr uint64_t sample = 100000;
    std::vector<statreg_histogram> histograms_;
};

std::vector<Line> sparse_publishes(const Row &, Shape shape)
{
    auto line = [](const char *variant, size_t histograms, size_t counters) -> Line {
        return {{subject, variant}, [=](auto time) {
                    return SparsePublish(histograms, counters).time_publishes(time);
                }};
    };
    return {line("", shape.stats, 0),
            line("scan", SparsePublish::changed, shape.stats - SparsePublish::changed)};
}

Sample weigh_thread(size_t stats, double (*weigh)())
{
    Registry keys;
    std::vector<statreg_counter> counters = open_counters(keys.registry(), "", stats);
    for (const statreg_counter &counter : counters)
        statreg_counter_add(&counter, 1);
    auto newcomer = [&] {
        /* The first weighing has malloc set the thread up. */
        weigh();
        double before = weigh();
        statreg_counter_add(&counters.back(), 1);
        return weigh() - before;
    };
    double bytes = std::async(std::launch::async, newcomer).get();
    keys.publish_and_reset();
    return {bytes / 1024, verdict(keys.totals() == Totals{.sum = stats + 1})};
}

std::vector<Line> threads(const Row &, Shape shape)
{
    return {{{subject}, [shape](auto) { return weigh_thread(shape.stats, resident_bytes); }},
            {{subject, "reserved"},
             [shape](auto) { return weigh_thread(shape.stats, reserved_bytes); }}};
}

/* The avg lies far past this thread's array, which does not grow that far for so few updates. */
Sample time_stray(size_t histograms)
{
    constexpr uint64_t updates = 1000000;
    Registry keys;
    open_histograms(keys.registry(), "", histograms);
    statreg_avg late;
    require(statreg_avg_open(&late, keys.registry(), "late", nullptr) == 0);
    statreg_avg_record(&late, 1);
    auto start = Clock::now();
    for (uint64_t i = 0; i < updates; i++)
        statreg_avg_record(&late, 1);
    std::chrono::duration<double, std::nano> spent = Clock::now() - start;
    keys.publish_and_reset();
    return {spent.count() / updates, verdict(keys.find("late").count == updates + 1)};
}

std::vector<Line> strays(const Row &, Shape shape)
{
    return {{{subject}, [shape](auto) { return time_stray(shape.stats); }}};
}

/* A service that is only scraped: its released keys wait for a default reader that never comes. */
Sample weigh_released(size_t stats)
{
    constexpr uint64_t least = 1000, greatest = 1000000, keys_between_scrapes = 2000;
    Registry keys;
    statreg_reader_options cumulative{.cumulative = true};
    statreg_reader *scraper = statreg_reader_new(keys.registry(), &cumulative);
    require(scraper != nullptr);

    double before = resident_bytes();
    for (size_t i = 1; i <= stats; i++) {
        statreg_histogram wait;
        require(statreg_histogram_open(&wait, keys.registry(), instance_name(i).c_str(), nullptr) ==
                0);
        statreg_histogram_record(&wait, least);
        statreg_histogram_record(&wait, greatest);
        statreg_release(&wait.handle);
        if (i % keys_between_scrapes == 0 || i == stats)
            require(statreg_reader_publish(scraper, own_snapshot().get(), 0) == 0);
    }
    double bytes = resident_bytes() - before;
    keys.publish_and_reset();
    return {bytes / static_cast<double>(stats),
            verdict(keys.totals() == Totals{2 * stats, (least + greatest) * stats, 2 * stats})};
}

std::vector<Line> released_keys(const Row &, Shape shape)
{
    return {{{subject}, [shape](auto) { return weigh_released(shape.stats); }}};
}

const Enrol<Row> rows{
    {.name = "memory/thread",
     .work = "",
     .stats = 1000000,
     .unit = "KiB",
     .prepare = threads,
     .threads = 1,
     .fresh = true,
     .steady = true},
    {.name = "memory/released",
     .work = "",
     .stats = STATREG_DEFAULT_RELEASED_LIMIT,
     .unit = "B",
     .prepare = released_keys,
     .threads = 1,
     .fresh = true,
     .steady = true},
    {"publish/sparse", "", 100000, "us", sparse_publishes, 1, /*fresh=*/true},
    {"stray", "", 100000, "ns", strays, 1, /*fresh=*/true},
};

} // namespace
} // namespace bench
