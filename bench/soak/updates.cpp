/*
 * Writers replay prepared passes of samples, and only count how often, so that the bookkeeping
 * costs no time. Each reader adds up its intervals, which at the end must equal what the passes
 * held.
 */
#include "soak.hpp"

#include "statreg_fixture.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <future>
#include <random>
#include <thread>

namespace bench
{
namespace
{

using namespace std::chrono_literals;
using Int128 = __int128;
using Uint128 = unsigned __int128;

STAT_GROUP(mixed_stats, STAT_EXPORTED(counter), STAT_AVG_EXPORTED(avg),
           STAT_STDDEV_EXPORTED(stddev), STAT_HISTOGRAM_EXPORTED(histogram),
           STAT_DETAILED_EXPORTED(detailed, .details = detail_names, .detail_count = detail_count));

enum Field {
    counter,
    avg,
    stddev,
    histogram,
    detailed,
    field_count
};
constexpr const char *field_names[] = {"counter", "avg", "stddev", "histogram", "detailed"};

constexpr size_t group_count = 16, pass_count = 32, pass_steps = 1024;
constexpr uint64_t pass_updates = pass_steps * field_count;
/* A writer then hands its lane to a new thread. */
constexpr unsigned passes_in_a_life = 4096;

struct Update {
    int64_t sample;
    uint32_t group, detail;
};

using Pass = std::array<Update, pass_steps>;

/* A histogram would drop a negative sample. */
int64_t without_sign(int64_t sample)
{
    return sample < 0 ? ~sample : sample;
}

/* Most groups keep to samples of one sort, so that their words fill up in the usual way. */
int64_t draw(size_t group, std::mt19937_64 &random)
{
    auto of_bits = [&](uint64_t bits) { return static_cast<int64_t>(random()) >> (63 - bits); };
    /* On each side of a power of two, which is where a fast path ends. INT64_MIN and MAX too. */
    auto at_an_edge = [&] {
        uint64_t power = uint64_t{1} << random() % 64;
        return static_cast<int64_t>((random() % 2 ? power : -power) + random() % 3 - 1);
    };
    switch (group) {
    case 0:
        return of_bits(random() % 64);
    case 1:
        return at_an_edge();
    case 2:
        return random() % 64 ? without_sign(of_bits(10)) : at_an_edge();
    case 3:
        return of_bits(1);
    case 4:
        return ~without_sign(of_bits(30));
    case 5:
        return of_bits(20);
    case 6:
        return without_sign(of_bits(random() % 41));
    case 7:
        return 7;
    default:
        return without_sign(of_bits(4 * (group - 7)));
    }
}

/* Modulo 2^192, like a stat's sum of squares. */
struct Squares {
    Uint128 low = 0;
    uint64_t high = 0;

    bool operator==(const Squares &) const = default;

    void add(Uint128 more_low, uint64_t more_high)
    {
        high += more_high + __builtin_add_overflow(low, more_low, &low);
    }

    void add_square(int64_t sample, uint64_t times)
    {
        auto square = static_cast<Uint128>(Int128{sample} * sample);
        Uint128 upper = (square >> 64) * times;
        add(Uint128{static_cast<uint64_t>(square)} * times, 0);
        add(upper << 64, static_cast<uint64_t>(upper >> 64));
    }
};

/* All that a stat was given, or all that a reader was shown of it. */
struct Figures {
    uint64_t total = 0, count = 0;
    Int128 sum = 0;
    Squares squares;
    int64_t min = INT64_MAX, max = INT64_MIN;
    std::vector<uint64_t> bins;

    bool operator==(const Figures &) const = default;

    void widen(int64_t least, int64_t greatest)
    {
        min = std::min(min, least);
        max = std::max(max, greatest);
    }

    void add_to_bin(size_t index, uint64_t amount)
    {
        if (amount && index >= bins.size())
            bins.resize(index + 1);
        if (amount)
            bins[index] += amount;
    }
};

using Ledger = std::array<std::array<Figures, field_count>, group_count>;

std::string key_of(size_t group, size_t field)
{
    return instance_name(group) + '/' + field_names[field];
}

size_t bucket_of(const statreg_stat &histogram, int64_t sample)
{
    size_t low = 0, high = 1;
    while (statreg_stat_bucket_bound(&histogram, high) < sample)
        high *= 2;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (statreg_stat_bucket_bound(&histogram, middle) < sample)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Int128 sum_of(const statreg_stat &stat)
{
    return static_cast<Int128>(static_cast<Uint128>(stat.sum.high) << 64 | stat.sum.low);
}

/* What one interval shows must agree with itself. Returns what does not, or null. */
const char *contradiction(const statreg_stat &stat)
{
    Totals totals = totals_of(stat);
    if (stat.kind == STATREG_DETAILED && totals.bins != totals.sum)
        return "the details do not add up to the total";
    if (stat.kind == STATREG_HISTOGRAM && totals.bins != stat.count)
        return "the buckets do not add up to the count";
    if (!stat.count)
        return sum_of(stat) || stat.min || stat.max ? "there are figures without a sample"
                                                    : nullptr;
    if (stat.kind == STATREG_AVG)
        return nullptr;
    /* One sample is the min and one the max, and the others lie between. */
    Int128 others = stat.count - 1;
    if (sum_of(stat) < others * stat.min + stat.max || sum_of(stat) > others * stat.max + stat.min)
        return "the sum does not fit the count and the extremes";
    if (stat.kind != STATREG_HISTOGRAM)
        return nullptr;
    size_t first = bucket_of(stat, stat.min), last = bucket_of(stat, stat.max);
    uint64_t within = 0;
    for (size_t i = first; i <= last; i++)
        within += statreg_stat_bin(&stat, i);
    if (!statreg_stat_bin(&stat, first) || !statreg_stat_bin(&stat, last) || within != stat.count)
        return "the extremes are not in the outermost buckets";
    return nullptr;
}

class Reader
{
  public:
    Reader(const char *name, Clock::duration pause, statreg_registry *registry)
        : name_(name), pause_(pause), reader_(statreg_reader_new(registry, nullptr))
    {
        require(reader_ != nullptr);
    }

    void read_until(const std::atomic<bool> &done)
    {
        while (!done) {
            std::this_thread::sleep_for(pause_);
            read();
        }
    }

    void read()
    {
        require(statreg_reader_publish(reader_, snapshot_.get(), STATREG_RESET) == 0);
        publishes_++;
        if (statreg_snapshot_count(snapshot_.get()) != group_count * field_count)
            fail("the snapshot", "a key is missing, or the library dropped something");
        for (size_t group = 0; group < group_count; group++)
            for (size_t field = 0; field < field_count; field++)
                add(find(group, field), shown_[group][field]);
    }

    statreg_stat find(size_t group, size_t field) const
    {
        statreg_stat stat;
        require(statreg_snapshot_find(snapshot_.get(), key_of(group, field).c_str(), &stat) == 0);
        return stat;
    }

    bool audit(const Ledger &written)
    {
        for (size_t group = 0; group < group_count; group++)
            for (size_t field = 0; field < field_count; field++)
                if (shown_[group][field] != written[group][field])
                    fail(key_of(group, field).c_str(), "its figures are not what was written");
        std::printf("%s reader, %" PRIu64 " publishes: %s\n", name_, publishes_,
                    faults_ ? "WRONG" : "exact");
        return !faults_;
    }

  private:
    void fail(const char *key, const char *fault)
    {
        if (faults_++ < 10)
            std::printf("%s reader, publish %" PRIu64 ", %s: %s\n", name_, publishes_, key, fault);
    }

    void add(const statreg_stat &stat, Figures &figures)
    {
        if (const char *fault = contradiction(stat))
            fail(stat.key, fault);
        figures.total += static_cast<uint64_t>(stat.value);
        figures.count += stat.count;
        figures.sum += sum_of(stat);
        figures.squares.add(Uint128{stat.squares[1]} << 64 | stat.squares[0], stat.squares[2]);
        if (stat.count && stat.kind != STATREG_AVG)
            figures.widen(stat.min, stat.max);
        for (size_t i = 0; i < stat.bin_count; i++)
            figures.add_to_bin(stat.first_bin + i, stat.bins[i]);
    }

    const char *name_;
    Clock::duration pause_;
    statreg_reader *reader_;
    Owned<statreg_snapshot> snapshot_ = own_snapshot();
    Ledger shown_;
    uint64_t publishes_ = 0, faults_ = 0;
};

class Writers
{
  public:
    Writers(statreg_registry *registry, uint64_t updates)
        : passes_due_((updates + pass_updates - 1) / pass_updates)
    {
        std::mt19937_64 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure should recur
        for (Pass &pass : passes_) {
            for (Update &update : pass) {
                auto group = static_cast<uint32_t>(random() % group_count);
                update = {draw(group, random), group,
                          static_cast<uint32_t>(random() % detail_count)};
            }
            /* Most passes are in order, which makes their branches quicker. */
            if (random() % 8)
                std::ranges::sort(pass, {},
                                  [](Update one) { return std::pair(one.group, one.sample); });
        }
        for (size_t i = 0; i < group_count; i++)
            require(mixed_stats_init_in(&groups_[i], registry, instance_name(i).c_str(), nullptr,
                                        0) == 0);
    }

    void write()
    {
        while (next_pass_ < passes_due_)
            std::async(std::launch::async, &Writers::live_one_life, this).get();
    }

    uint64_t updates() const
    {
        return std::min(next_pass_.load(), passes_due_) * pass_updates;
    }

    /* Any histogram serves to tell the buckets' bounds. */
    Ledger written(const statreg_stat &any_histogram) const
    {
        Ledger ledger;
        for (size_t i = 0; i < std::min<uint64_t>(pass_count, passes_due_); i++) {
            uint64_t times = passes_due_ / pass_count + (i < passes_due_ % pass_count);
            for (const Update &update : passes_[i])
                enter(ledger[update.group], update, times, any_histogram);
        }
        return ledger;
    }

  private:
    void live_one_life()
    {
        for (unsigned i = 0; i < passes_in_a_life; i++) {
            uint64_t number = next_pass_++;
            if (number >= passes_due_)
                return;
            for (const Update &update : passes_[number % pass_count]) {
                const mixed_stats &stats = groups_[update.group];
                STAT_EVENT(stats, counter, update.sample);
                STAT_EVENT(stats, avg, update.sample);
                STAT_EVENT(stats, stddev, update.sample);
                STAT_EVENT(stats, histogram, without_sign(update.sample));
                STAT_EVENT(stats, detailed, update.sample, update.detail);
            }
        }
    }

    static void enter(Ledger::value_type &group, const Update &update, uint64_t times,
                      const statreg_stat &any_histogram)
    {
        uint64_t amount = static_cast<uint64_t>(update.sample) * times;
        group[counter].total += amount;
        group[detailed].total += amount;
        group[detailed].add_to_bin(update.detail, amount);
        for (Field field : {avg, stddev, histogram}) {
            int64_t sample = field == histogram ? without_sign(update.sample) : update.sample;
            group[field].count += times;
            group[field].sum += Int128{sample} * times;
            if (field != avg)
                group[field].widen(sample, sample);
        }
        group[stddev].squares.add_square(update.sample, times);
        group[histogram].add_to_bin(bucket_of(any_histogram, without_sign(update.sample)), times);
    }

    std::vector<Pass> passes_{pass_count};
    std::array<mixed_stats, group_count> groups_{};
    uint64_t passes_due_;
    alignas(128) std::atomic<uint64_t> next_pass_ = 0;
};

} // namespace

bool soak_updates(uint64_t updates, unsigned writer_count)
{
    Registry keys;
    Writers writers(keys.registry(), updates);
    std::array readers{Reader("fast", 3ms, keys.registry()),
                       Reader("slow", 100ms, keys.registry())};
    auto start = Clock::now();
    auto print_progress = [&] {
        std::printf("%" PRIu64 " updates in %.1f s\n", writers.updates(),
                    std::chrono::duration<double>(Clock::now() - start).count());
        std::fflush(stdout);
    };

    std::atomic<bool> done = false;
    std::vector<std::future<void>> reading(readers.size()), writing(writer_count);
    {
        /* Stops the readers even after an error. */
        Owned<std::atomic<bool>> stop(&done, [](std::atomic<bool> *flag) { *flag = true; });
        for (size_t i = 0; i < readers.size(); i++)
            reading[i] = std::async(std::launch::async, [&, i] { readers[i].read_until(done); });
        for (auto &writer : writing)
            writer = std::async(std::launch::async, &Writers::write, &writers);
        for (auto &writer : writing) {
            while (writer.wait_for(30s) != std::future_status::ready)
                print_progress();
            writer.get();
        }
    }
    print_progress();

    bool exact = true;
    for (size_t i = 0; i < readers.size(); i++) {
        reading[i].get();
        readers[i].read();
        exact &= readers[i].audit(writers.written(readers[i].find(0, histogram)));
    }
    return exact;
}

} // namespace bench
