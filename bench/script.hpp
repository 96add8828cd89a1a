/* The precomputed updates that every contender replays, and the loops that replay them. */
#ifndef BENCH_SCRIPT_HPP
#define BENCH_SCRIPT_HPP

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <vector>

namespace bench
{

using Clock = std::chrono::steady_clock;
using Nanoseconds = std::chrono::duration<double, std::nano>;
using Microseconds = std::chrono::duration<double, std::micro>;

inline constexpr const char *detail_names[] = {"timeout", "refused", "reset", "other"};
inline constexpr size_t detail_count = std::size(detail_names);

struct Step {
    uint32_t stat;
    uint16_t value; /* 1 to 1,000 */
    uint16_t detail;

    /* In a script of wide samples, `value` is signed and `detail` scales it. A step stays small. */
    int64_t wide_sample() const
    {
        return int64_t{static_cast<int16_t>(value)} << detail;
    }
};

/* All but the first are wide. The works that replay those have names that start with "wide-". */
enum class Samples {
    small,     /* 1 to 1,000, evenly */
    latencies, /* log-normal, with a median of 100,000 and a 99th percentile ten times that */
    sizes,     /* up to 2^40, with each number of bits as likely as the next */
    signs,     /* normal about 0, with a deviation of a million */
};

inline constexpr int64_t greatest_wide_sample = int64_t{1} << 40;

/* Long enough to hide a call, and short enough for the first-level cache. */
inline constexpr size_t block_steps = 2048;

/* Whole blocks that visit every stat, in an order that is random but the same in every run. */
std::vector<Step> make_script(size_t stats, Samples samples);

/* A stat's key is 30 bytes: its instance name, then "/events". */
std::string instance_name(size_t stat);
std::vector<std::string> key_names(size_t stats);

/* Never inlined, so that each contender's loop starts on a cache line with registers to itself. */
template <bool hot, typename Stat, typename Update>
[[gnu::noinline, gnu::flatten, gnu::aligned(64)]] void replay_loop(Stat *stats, const Step *first,
                                                                   const Step *end, Update update)
{
    auto apply = [&](const Step &step) {
        update(stats[hot ? 0 : step.stat], step);
        /* Without this, the compiler could merge updates or keep a stat in a register. */
        __asm__ __volatile__("" ::: "memory");
    };
    /* Unrolled by hand, since a compiler would choose a factor for each contender. */
#pragma GCC unroll 1
    for (const Step *step = first; step != end; step += 4) {
        apply(step[0]);
        apply(step[1]);
        apply(step[2]);
        apply(step[3]);
    }
}

/* While this is set, the thread's replays put each step's time there, a clock read included. */
inline thread_local Clock::duration *step_times = nullptr;

template <typename Stat, typename Update>
[[gnu::noinline, gnu::flatten]] void replay_timed(Stat *stats, const Step *block, Update update,
                                                  Clock::duration *times)
{
    for (size_t i = 0; i < block_steps; i++) {
        Step step = block[i];
        auto start = Clock::now();
        update(stats[step.stat], step);
        times[i] = Clock::now() - start;
    }
}

/* While this is set, a replay calls it twice, then does `marked_steps`, and then calls it again. */
inline thread_local void (*step_mark)() = nullptr;
inline constexpr size_t marked_steps = 128;

/* Calls update(stat, step) for each step of a block. */
template <typename Stats, typename Update>
void replay(Stats &stats, const Step *block, Update update)
{
    auto loop = [&](size_t first, size_t end) {
        if (stats.size() == 1)
            replay_loop<true>(stats.data(), block + first, block + end, update);
        else
            replay_loop<false>(stats.data(), block + first, block + end, update);
    };
    if (step_times) {
        replay_timed(stats.data(), block, update, step_times);
    } else if (step_mark) {
        loop(0, block_steps - marked_steps);
        step_mark();
        step_mark();
        loop(block_steps - marked_steps, block_steps);
        step_mark();
    } else {
        loop(0, block_steps);
    }
}

} // namespace bench

#endif
