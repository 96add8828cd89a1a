#include "trial.hpp"

#include <algorithm>
#include <cerrno>
#include <future>
#include <map>
#include <numeric>
#include <sched.h>
#include <system_error>
#include <thread>
#include <utility>

namespace bench
{
namespace
{

constexpr Clock::duration publish_period = std::chrono::milliseconds(10);

void pin(unsigned thread)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(processors()[thread % processors().size()], &set);
    if (sched_setaffinity(0, sizeof set, &set))
        throw std::system_error(errno, std::generic_category(), "cannot pin a writer");
}

int64_t writer_ns()
{
    timespec now{};
    clock_gettime(use_processor_time ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Of these only the number is known in advance. */
bool records_time(std::string_view work)
{
    return work == "duration" || work.ends_with("scope") || work == "timeline";
}

/* What one step adds to the totals. */
Totals effect(std::string_view work, const Step &step)
{
    uint64_t sample = step.value;
    if (constexpr std::string_view wide = "wide-"; work.starts_with(wide)) {
        work.remove_prefix(wide.size());
        sample = static_cast<uint64_t>(step.wide_sample());
    }
    if (work == "avg" || work == "stddev")
        return {.count = 1, .sum = sample};
    if (work == "histogram" || work == "sqlite")
        return {.count = 1, .sum = sample, .bins = 1};
    if (work == "detailed")
        return {.sum = sample, .bins = sample};
    if (records_time(work))
        return {.count = 1};
    return {.sum = sample};
}

} // namespace

const std::vector<unsigned> &processors()
{
    static const std::vector<unsigned> allowed = [] {
        cpu_set_t set;
        if (sched_getaffinity(0, sizeof set, &set))
            throw std::system_error(errno, std::generic_category(), "cannot list the processors");
        std::vector<unsigned> found;
        for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++)
            if (CPU_ISSET(cpu, &set))
                found.push_back(cpu);
        return found;
    }();
    return allowed;
}

Trial::Trial(const Offer &offer, Shape shape)
    : work_(offer.work), shape_(shape), script_(make_script(shape.stats, shape.samples)),
      blocks_(script_.size() / block_steps), fixture_(offer.make(shape)), replays_(blocks_),
      cumulative_(offer.cumulative)
{
    /* A first publish sorts and allocates, which is no part of what a round measures. */
    fixture_->publish();
}

Sample Trial::time_updates(Clock::duration time, bool live)
{
    std::atomic<uint64_t> blocks = 0;
    std::atomic<int64_t> ns = 0;
    with_writers(
        [&](unsigned thread, const std::atomic<bool> &stop) {
            int64_t start = writer_ns();
            blocks += write_until(thread, stop);
            ns += writer_ns() - start;
        },
        [&] {
            auto end = Clock::now() + time;
            auto publisher = [&] {
                if (shape_.threads < processors().size())
                    pin(shape_.threads);
                publish_until(end);
            };
            if (live)
                std::async(std::launch::async, publisher).get();
            std::this_thread::sleep_until(end);
        });
    /* Racing writers leave a gauge at no known value, so one writer has the last word. */
    if (work_ == "gauge")
        write_script(0);
    fixture_->publish();
    tally();
    return {static_cast<double>(ns) / static_cast<double>(blocks * block_steps), settle()};
}

Sample Trial::time_publishes(Clock::duration time)
{
    Microseconds spent{};
    unsigned publishes = 0;
    auto end = Clock::now() + time;
    do {
        with_writers(nullptr, [&] {
            auto start = Clock::now();
            fixture_->publish();
            spent += Clock::now() - start;
        });
        tally();
        publishes++;
    } while (Clock::now() < end);
    return {spent.count() / publishes, settle()};
}

Sample Trial::time_tail(Clock::duration time, double share, bool publishing)
{
    std::map<Clock::duration, uint64_t> counts;
    uint64_t updates = 0;
    with_writers(
        [&](unsigned, const std::atomic<bool> &stop) {
            std::vector<Clock::duration> times(block_steps);
            do {
                write_timed(updates / block_steps % blocks_, times);
                for (Clock::duration one : times)
                    counts[one]++;
                updates += block_steps;
            } while (!stop);
        },
        [&] {
            auto end = Clock::now() + time;
            auto publisher = [&] {
                pin(1);
                do {
                    fixture_->publish();
                    tally();
                } while (Clock::now() < end);
            };
            if (publishing)
                std::async(std::launch::async, publisher).get();
            std::this_thread::sleep_until(end);
        });
    fixture_->publish();
    tally();

    auto tail = counts.begin();
    for (uint64_t within = tail->second;
         static_cast<double>(within) < share * static_cast<double>(updates);)
        within += (++tail)->second;
    return {Nanoseconds(tail->first).count(), settle()};
}

Sample Trial::time_first_updates(unsigned threads, bool overlap)
{
    std::vector<Clock::duration> firsts;
    {
        std::vector<std::jthread> writers;
        /* Destroyed before the writers are joined, which lets them go even after an error. */
        std::promise<void> leave;
        std::shared_future<void> left = leave.get_future();
        for (unsigned i = 0; i < threads; i++) {
            std::packaged_task<Clock::duration()> first([this] {
                pin(0);
                /* This also has malloc set the thread up, which any thread pays for once. */
                std::vector<Clock::duration> times(block_steps);
                write_timed(0, times);
                return times[0];
            });
            std::future<Clock::duration> done = first.get_future();
            writers.emplace_back([first = std::move(first), left, overlap]() mutable {
                first();
                if (overlap)
                    left.wait();
            });
            firsts.push_back(done.get());
            if (!overlap)
                writers.clear();
        }
    }
    fixture_->publish();
    tally();
    std::ranges::sort(firsts);
    return {Nanoseconds(firsts[threads / 2]).count(), settle()};
}

Sample Trial::inspect(const std::function<double(Fixture &)> &measure)
{
    double value = 0;
    with_writers(nullptr, [&] {
        fixture_->publish();
        tally();
        value = measure(*fixture_);
    });
    return {value, settle()};
}

Sample Trial::weigh_another_writer(double (*weigh)())
{
    auto two_intervals = [this](unsigned thread) {
        for (int i = 0; i < 2; i++) {
            write_script(thread);
            fixture_->publish();
            tally();
        }
    };
    two_intervals(0);
    auto newcomer = [&] {
        /* The first weighing has malloc set the thread up. */
        weigh();
        double before = weigh();
        two_intervals(1);
        return weigh() - before;
    };
    double growth = std::async(std::launch::async, newcomer).get();
    return {growth, settle()};
}

Verdict Trial::write_marked(void (*mark)())
{
    /* statreg reads the cycle counter only once it has had time to learn the rate. */
    for (auto warm = Clock::now() + std::chrono::milliseconds(records_time(work_) ? 200 : 1);
         Clock::now() < warm;)
        write_script(0);
    step_mark = mark;
    write_script(0);
    step_mark = nullptr;
    fixture_->publish();
    tally();
    return settle();
}

void Trial::with_writers(const std::function<void(unsigned, const std::atomic<bool> &)> &work,
                         const std::function<void()> &meanwhile)
{
    std::vector<std::promise<void>> warm(shape_.threads);
    std::atomic<bool> go = false;
    alignas(128) std::atomic<bool> stop = false;
    auto writer = [&](unsigned thread) {
        try {
            pin(thread);
            write_script(thread);
        } catch (...) {
            warm[thread].set_exception(std::current_exception());
            return;
        }
        warm[thread].set_value();
        (work ? go : stop).wait(false);
        if (work)
            work(thread, stop);
    };
    auto raise = [](std::atomic<bool> &flag) {
        flag = true;
        flag.notify_all();
    };

    std::vector<std::jthread> writers;
    try {
        for (unsigned thread = 0; thread < shape_.threads; thread++)
            writers.emplace_back(writer, thread);
        for (auto &promise : warm)
            promise.get_future().get();
        if (work)
            raise(go);
        meanwhile();
    } catch (...) {
        raise(stop);
        raise(go);
        throw;
    }
    raise(stop);
}

void Trial::write_script(unsigned thread)
{
    for (size_t block = 0; block < blocks_; block++) {
        fixture_->write(thread, &script_[block * block_steps]);
        replays_[block]++;
    }
}

void Trial::write_timed(size_t block, std::vector<Clock::duration> &times)
{
    step_times = times.data();
    fixture_->write(0, &script_[block * block_steps]);
    step_times = nullptr;
    replays_[block]++;
}

uint64_t Trial::write_until(unsigned thread, const std::atomic<bool> &stop)
{
    /* Writers start apart, or they would reach each stat together. */
    size_t first = blocks_ * thread / shape_.threads, block = first;
    uint64_t written = 0;
    do {
        fixture_->write(thread, &script_[block * block_steps]);
        written++;
        if (++block == blocks_)
            block = 0;
    } while (!stop.load(std::memory_order_relaxed));

    for (size_t i = 0; i < blocks_; i++)
        replays_[(first + i) % blocks_] += written / blocks_ + (i < written % blocks_);
    return written;
}

void Trial::publish_until(Clock::time_point end)
{
    auto next = Clock::now();
    next += std::min(publish_period, end - next) / 2;
    do {
        std::this_thread::sleep_until(next);
        fixture_->publish();
        tally();
        next = std::max(next + publish_period, Clock::now());
    } while (next < end);
}

void Trial::tally()
{
    std::optional<Totals> interval = fixture_->published();
    if (interval && cumulative_)
        interval->subtract(std::exchange(earlier_, *interval));
    if (interval && seen_ && work_ != "gauge")
        interval->add(*seen_);
    seen_ = interval;
}

Totals Trial::expected() const
{
    if (work_ == "gauge") {
        std::vector<uint64_t> last(shape_.stats);
        for (const Step &step : script_)
            last[step.stat] = step.value;
        return {.sum = std::reduce(last.begin(), last.end())};
    }
    Totals totals;
    for (size_t i = 0; i < script_.size(); i++)
        totals.add(effect(work_, script_[i]), replays_[i / block_steps]);
    return totals;
}

Verdict Trial::settle()
{
    Verdict verdict = Verdict::unchecked;
    if (seen_) {
        Totals written = expected();
        if (records_time(work_) || !fixture_->keeps_sums())
            seen_->sum = written.sum;
        verdict = *seen_ == written ? Verdict::exact : Verdict::wrong;
    }
    seen_.reset();
    std::fill(replays_.begin(), replays_.end(), 0);
    return verdict;
}

Line update_line(const Offer &offer, Shape shape, std::string_view variant)
{
    auto trial = std::make_shared<Trial>(offer, shape);
    return {{offer.contender, variant},
            [trial](auto time) { return trial->time_updates(time, false); }};
}

} // namespace bench
