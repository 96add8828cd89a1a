/* Runs pinned writers against a fixture, and checks what it publishes against what they wrote. */
#ifndef BENCH_TRIAL_HPP
#define BENCH_TRIAL_HPP

#include "bench.hpp"

#include <atomic>

namespace bench
{

/* The processors that this process may use. Writer n is pinned to the nth, wrapping around. */
const std::vector<unsigned> &processors();

class Trial
{
  public:
    Trial(const Offer &offer, Shape shape);

    /*
     * Nanoseconds that an update takes its thread. If `live`, the calling thread meanwhile
     * publishes with reset 100 times a second, and at least once.
     */
    Sample time_updates(Clock::duration time, bool live);

    /* Microseconds for a publish, each after every writer has updated every stat. */
    Sample time_publishes(Clock::duration time);

  private:
    /*
     * Has each pinned writer replay the whole script, so that no first touch is timed, and then
     * runs work(thread, stop) on them all. `stop` is set once `meanwhile` ends on this thread.
     */
    void with_writers(const std::function<void(unsigned, const std::atomic<bool> &)> &work,
                      const std::function<void()> &meanwhile);
    void write_script(unsigned thread);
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

} // namespace bench

#endif
