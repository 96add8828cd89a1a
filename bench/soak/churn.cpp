#include "soak.hpp"

#include "resident.hpp"
#include "statreg_fixture.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <future>
#include <map>
#include <random>
#include <stdexcept>
#include <thread>

namespace bench
{
namespace
{

using namespace std::chrono_literals;

constexpr unsigned writer_count = 64, rounds_in_a_life = 16, events_in_a_round = 100;
constexpr unsigned recurring_names = 256;
/* Writers open no group while a reader lags by this many, lest the released limit drop keys. */
constexpr uint64_t most_unread_groups = 500;

constexpr const char *outcomes[] = {"done", "failed"};

STAT_GROUP(soak_stats, STAT_EXPORTED(bytes), STAT_AVG_EXPORTED(batch), STAT_STDDEV_EXPORTED(wait),
           STAT_HISTOGRAM_EXPORTED(size),
           STAT_DETAILED_EXPORTED(outcome, .details = outcomes, .detail_count = 2));

struct Group {
    soak_stats stats;

    Group(statreg_registry *registry, const std::string &instance)
    {
        require(soak_stats_init_in(&stats, registry, instance.c_str(), nullptr, 0) == 0);
    }
    Group(const Group &) = delete;
    Group &operator=(const Group &) = delete;
    ~Group()
    {
        soak_stats_release(&stats);
    }

    /* Returns what a reader should find, over all five fields. */
    Totals record(std::minstd_rand &random) const
    {
        uint64_t sum = 0;
        for (unsigned i = 0; i < events_in_a_round; i++) {
            uint64_t value = random() % 1000;
            STAT_EVENT(stats, bytes, value);
            STAT_EVENT(stats, batch, value);
            STAT_EVENT(stats, wait, value);
            STAT_EVENT(stats, size, value);
            STAT_EVENT(stats, outcome, value, i % 2);
            sum += value;
        }
        return {.count = 3 * events_in_a_round, .sum = 5 * sum, .bins = events_in_a_round + sum};
    }
};

/* The shared group has an owner throughout, a unique name is used once, and the others recur. */
struct Ledger {
    Totals shared, unique, recurring;

    bool operator==(const Ledger &) const = default;

    Totals &of(std::string_view key)
    {
        return key.starts_with("shared") ? shared : key.starts_with("unique") ? unique : recurring;
    }
};

/* Adds up all that one reader is shown. */
class Auditor
{
  public:
    const char *const name;
    const Clock::duration pause;
    std::atomic<uint64_t> groups_read = 0;
    uint64_t publishes = 0;

    /* Without options it uses the registry's default reader. */
    Auditor(const char *name, Clock::duration pause, statreg_registry *registry,
            const statreg_reader_options *options)
        : name(name), pause(pause), registry(registry),
          reader(options ? statreg_reader_new(registry, options) : nullptr),
          cumulative(options && options->cumulative)
    {
        require(!options || reader);
    }

    void read()
    {
        unsigned flags = cumulative ? 0 : STATREG_RESET;
        require((reader ? statreg_reader_publish(reader, snapshot.get(), flags)
                        : statreg_publish(registry, snapshot.get(), flags)) == 0);
        publishes++;
        std::map<std::string, Totals> shown;
        statreg_stat stat;
        for (size_t i = 0; statreg_snapshot_at(snapshot.get(), i, &stat) == 0; i++) {
            Totals now = figures_of(stat), before = last_shown[stat.key];
            if (now.count < before.count || now.sum < before.sum)
                fault = "a cumulative figure fell";
            found.of(stat.key).add(
                {now.count - before.count, now.sum - before.sum, now.bins - before.bins});
            if (cumulative)
                shown[stat.key] = now;
        }
        last_shown = std::move(shown);
    }

    /* Once every group is released. Returns what was wrong, or null. */
    const char *audit(Ledger written)
    {
        read();
        read();
        if (cumulative)
            written.recurring = {};
        if (fault)
            return fault;
        if (found != written)
            return "its totals differ from what was written";
        return statreg_snapshot_count(snapshot.get()) ? "released keys remain" : nullptr;
    }

  private:
    statreg_registry *registry;
    statreg_reader *reader;
    bool cumulative;
    Owned<statreg_snapshot> snapshot = own_snapshot();
    std::map<std::string, Totals> last_shown;
    Ledger found;
    const char *fault = nullptr;

    Totals figures_of(const statreg_stat &stat)
    {
        Totals totals = totals_of(stat);
        if ((stat.kind == STATREG_HISTOGRAM && totals.bins != totals.count) ||
            (stat.kind == STATREG_DETAILED && totals.bins != totals.sum))
            fault = "a stat's parts did not add up";
        if (std::string_view(stat.key).starts_with("statreg/dropped/"))
            fault = "the library dropped something";
        return totals;
    }
};

/* A cumulative reader cannot tell a name that recurs from one that stayed, so it leaves them out.
 */
constexpr const char *not_recurring = "!recurring*";
constexpr statreg_reader_options resetting = {};
constexpr statreg_reader_options scraping = {
    .patterns = &not_recurring, .pattern_count = 1, .cumulative = true};

struct Soak {
    Owned<statreg_registry> registry = own(statreg_registry_new(), statreg_registry_free);
    std::array<Auditor, 3> auditors = {{
        {"default", 1ms, registry.get(), nullptr},
        {"slow", 50ms, registry.get(), &resetting},
        {"cumulative", 10ms, registry.get(), &scraping},
    }};
    std::optional<Group> shared{std::in_place, registry.get(), "shared"};
    std::atomic<uint64_t> threads = 0, groups = 0;
    Clock::time_point end;

    bool readers_keep_up() const
    {
        return std::ranges::all_of(auditors, [&](const Auditor &auditor) {
            return groups < auditor.groups_read + most_unread_groups;
        });
    }

    void live_one_life(Ledger &written)
    {
        std::minstd_rand random(++threads);
        for (unsigned round = 0; round < rounds_in_a_life; round++) {
            written.shared.add(shared->record(random));
            if (!readers_keep_up()) {
                /* With few processors, the writers would otherwise leave the readers no time. */
                std::this_thread::sleep_for(10ms);
                continue;
            }
            uint64_t number = groups++;
            std::string instance = number % 2
                                       ? "unique" + std::to_string(number)
                                       : "recurring" + std::to_string(random() % recurring_names);
            written.of(instance).add(Group(registry.get(), instance).record(random));
        }
    }

    /* One writer's place, taken by one thread after another. */
    Ledger write()
    {
        Ledger written;
        do
            std::async(std::launch::async, [&] { live_one_life(written); }).get();
        while (Clock::now() < end);
        return written;
    }

    void read(Auditor &auditor)
    {
        do {
            uint64_t opened = groups;
            auditor.read();
            auditor.groups_read = opened;
            std::this_thread::sleep_for(auditor.pause);
        } while (Clock::now() < end);
    }
};

void print_resident_size(const char *when)
{
    std::printf("resident %-8s %8.0f KiB\n", when, resident_bytes() / 1024);
    std::fflush(stdout);
}

Ledger run(Soak &soak, Clock::duration length)
{
    std::vector<std::future<void>> readers;
    std::vector<std::future<Ledger>> writers(writer_count);
    readers.reserve(soak.auditors.size());
    soak.end = Clock::now() + length;
    for (Auditor &auditor : soak.auditors)
        readers.push_back(std::async(std::launch::async, &Soak::read, &soak, std::ref(auditor)));
    for (auto &writer : writers)
        writer = std::async(std::launch::async, &Soak::write, &soak);
    std::this_thread::sleep_until(soak.end - length / 2);
    print_resident_size("halfway");

    Ledger written;
    for (auto &writer : writers) {
        Ledger part = writer.get();
        written.shared.add(part.shared);
        written.unique.add(part.unique);
        written.recurring.add(part.recurring);
    }
    for (auto &reader : readers)
        reader.get();
    return written;
}

} // namespace

bool soak_churn(std::chrono::seconds length)
{
    Soak soak;
    print_resident_size("at start");
    Ledger written = run(soak, length);
    print_resident_size("at end");
    soak.shared.reset();
    std::printf("%u writers used %" PRIu64 " threads and %" PRIu64 " groups\n", writer_count,
                soak.threads.load(), soak.groups.load());

    bool exact = true;
    for (Auditor &auditor : soak.auditors) {
        const char *fault = auditor.audit(written);
        std::printf("%-10s reader, %" PRIu64 " publishes: %s%s\n", auditor.name, auditor.publishes,
                    fault ? "WRONG, " : "exact", fault ? fault : "");
        exact &= !fault;
    }
    return exact;
}

} // namespace bench
