/* The cost of an event on its way from the ring to Chrome's JSON, in memory. */
#include "statreg_fixture.hpp"

#include <cstdio>

namespace bench
{
namespace
{

constexpr size_t events_per_turn = 8;
constexpr size_t most_bytes_per_event = 256;

/* Four spans, a flow's two ends, a counter and an instant. */
void record_turn(size_t turn)
{
    STAT_SCOPE("frame");
    statreg_token packet;
    {
        STAT_SCOPE("decode");
        packet = statreg_flow_begin("packet");
    }
    STAT_SCOPE("render");
    STAT_SCOPE("draw");
    statreg_flow_end(packet);
    statreg_trace_counter("queue", static_cast<double>(turn % 100));
    statreg_trace_instant("vsync");
}

size_t occurrences(std::string_view text, std::string_view part)
{
    size_t count = 0;
    for (size_t at = 0; (at = text.find(part, at)) != text.npos; at += part.size())
        count++;
    return count;
}

class Export
{
  public:
    explicit Export(size_t events)
        : turns_(events / events_per_turn), text_(events * most_bytes_per_event, '\0')
    {
        require(capture_ && statreg_capture_take(capture_.get()) == 0);
    }

    Sample time_events(Clock::duration time)
    {
        Nanoseconds spent{};
        size_t events = 0;
        bool exact = true;
        auto end = Clock::now() + time;
        do {
            record();
            auto start = Clock::now();
            std::string_view text = write();
            spent += Clock::now() - start;
            events += turns_ * events_per_turn;
            exact &= holds_every_event(text);
        } while (Clock::now() < end);
        return {spent.count() / static_cast<double>(events), verdict(exact)};
    }

  private:
    void record() const
    {
        require(statreg_trace_start(0) == 0);
        for (size_t turn = 0; turn < turns_; turn++)
            record_turn(turn);
        statreg_trace_stop();
    }

    std::string_view write()
    {
        require(statreg_capture_take(capture_.get()) == 0);
        FILE *stream = fmemopen(text_.data(), text_.size(), "w");
        if (!stream)
            throw std::bad_alloc();
        int error = statreg_capture_write(capture_.get(), stream);
        auto size = static_cast<size_t>(std::ftell(stream));
        std::fclose(stream);
        require(error == 0);
        return {text_.data(), size};
    }

    /* By name, since a flow's ends bring empty slices with them. */
    bool holds_every_event(std::string_view text) const
    {
        for (const char *name : {"frame", "decode", "render", "draw", "queue", "vsync"})
            if (occurrences(text, '"' + std::string(name) + '"') != turns_)
                return false;
        return occurrences(text, R"("ph":"s")") == turns_ &&
               occurrences(text, R"("ph":"f")") == turns_;
    }

    size_t turns_;
    std::string text_;
    std::unique_ptr<statreg_capture, void (*)(statreg_capture *)> capture_{statreg_capture_new(),
                                                                           statreg_capture_free};
};

std::vector<Line> prepare(const Row &, Shape shape)
{
    auto job = std::make_shared<Export>(shape.stats);
    return {{{subject}, [job](auto time) { return job->time_events(time); }}};
}

const Enrol<Row> rows{
    {"trace-export", "trace-export", STATREG_DEFAULT_RING_EVENTS, "ns", prepare, 1},
};

} // namespace
} // namespace bench
