/* An event on a timeline that has a sink, alone and beside a second thread that does the same. */
#include "statreg_fixture.hpp"
#include "trial.hpp"

#include <algorithm>
#include <array>
#include <thread>
#include <utility>

namespace bench
{
namespace
{

class Timeline : public Fixture
{
  public:
    explicit Timeline(Shape)
    {
        statreg_timeline_sink sink{.commit = count_events, .context = this};
        statreg_timeline_options options{.sinks = &sink, .sink_count = 1};
        timeline_ = statreg_timeline_new(&options);
        require(timeline_ != nullptr);
    }

    ~Timeline() override
    {
        statreg_timeline_free(timeline_);
    }

    /* A writer commits after each block, unless the other is doing so. */
    void write(unsigned, const Step *block) override
    {
        std::array entity{recorded([this] { return statreg_timeline_entity(timeline_); })};
        replay(entity, block, [this](statreg_id id, const Step &) {
            recorded([&] { return statreg_timeline_event(timeline_, id, "step"); });
        });
        statreg_timeline_commit(timeline_);
    }

    void publish() override
    {
        require(statreg_timeline_commit(timeline_) == 0);
        published_ = std::exchange(events_, 0);
    }

    std::optional<Totals> published() const override
    {
        return Totals{.count = published_};
    }

  private:
    /* The timeline fills up if a writer loses its processor while it commits. */
    template <typename Record> statreg_id recorded(Record record)
    {
        statreg_id id = record();
        for (int waits = 0; !id; id = record()) {
            require(waits++ < 10000);
            if (statreg_timeline_commit(timeline_))
                std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
        return id;
    }

    static int count_events(void *timeline, const statreg_record *records, size_t count)
    {
        static_cast<Timeline *>(timeline)->events_ += static_cast<uint64_t>(std::ranges::count(
            records, records + count, STATREG_RECORD_EVENT, &statreg_record::type));
        return 0;
    }

    statreg_timeline *timeline_;
    alignas(128) uint64_t events_ = 0;
    uint64_t published_ = 0;
};

std::vector<Line> prepare(const Row &row, Shape shape)
{
    Offer offer{subject, row.work, make<Timeline>};
    return {update_line(offer, shape), update_line(offer, {shape.stats, 2}, "2 threads")};
}

const Enrol<Row> rows{
    {"timeline", "timeline", 1, "ns", prepare, 1},
};

} // namespace
} // namespace bench
