/* Runs pinned writers against a fixture, and checks what it publishes against what they wrote. */
#ifndef BENCH_TRIAL_HPP
#define BENCH_TRIAL_HPP

#include "bench.hpp"

#include <atomic>

namespace bench
{

/* The processors that this process may use. Writer n is pinned to the nth, wrapping around. */
const std::vector<unsigned> &processors();

/* Whether an update is timed by its thread's processor time, which other programs disturb less. */
inline bool use_processor_time = false;

class Trial
{
  public:
    Trial(const Offer &offer, Shape shape);

    /*
     * Nanoseconds that an update takes its thread. If `live`, another thread meanwhile publishes
     * with reset 100 times a second and at least once, on a processor of its own if one is spare.
     */
    Sample time_updates(Clock::duration time, bool live);

    /* Microseconds for a publish, each after every writer has updated every stat. */
    Sample time_publishes(Clock::duration time);

    /*
     * The nanoseconds that `share` of one writer's updates stay within. If `publishing`, the next
     * processor meanwhile publishes without a pause.
     */
    Sample time_tail(Clock::duration time, double share, bool publishing);

    /*
     * The median nanoseconds for the first update of a thread, over `threads` that start one at a
     * time. If they `overlap`, none exits before the last is done.
     */
    Sample time_first_updates(unsigned threads, bool overlap);

    /* Measures the fixture after a publish, while writers that updated every stat are alive. */
    Sample inspect(const std::function<double(Fixture &)> &measure);

    /* How much `weigh` grows when a new thread updates every stat, in two intervals. */
    Sample weigh_another_writer(double (*weigh)());

    /* Warms up on the calling thread, and then writes the script with `mark` as the step_mark. */
    Verdict write_marked(void (*mark)());

  private:
    /*
     * Has each pinned writer replay the whole script, so that no first touch is timed, and then
     * runs work(thread, stop) on them all. `stop` is set once `meanwhile` ends on this thread.
     * With no work, the writers sleep until then.
     */
    void with_writers(const std::function<void(unsigned, const std::atomic<bool> &)> &work,
                      const std::function<void()> &meanwhile);
    void write_script(unsigned thread);
    /* Replays a block as the first writer, and times each step. */
    void write_timed(size_t block, std::vector<Clock::duration> &times);
    /* Replays blocks until told to stop, and returns how many. */
    uint64_t write_until(unsigned thread, const std::atomic<bool> &stop);
    void publish_until(Clock::time_point end);
    void tally();
    /* Judges all that was written and published since the last call. */
    Verdict settle();
    Totals expected() const;

    std::string_view work_;
    Shape shape_;
    std::vector<Step> script_;
    size_t blocks_;
    std::unique_ptr<Fixture> fixture_;
    std::vector<std::atomic<uint64_t>> replays_; /* of each block */
    std::optional<Totals> seen_;
    bool cumulative_;
    Totals earlier_; /* what a cumulative fixture last published */
};

/* A line that times the offer's updates, with no publisher. */
Line update_line(const Offer &offer, Shape shape, std::string_view variant = "");

} // namespace bench

#endif
