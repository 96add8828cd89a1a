/* What a counter, a histogram and a scope cost a real program: point queries in SQLite. */
#include "database.hpp"
#include "statreg_fixture.hpp"
#include "trial.hpp"

namespace bench
{
namespace
{

STAT_GROUP(query_stats, STAT_EXPORTED(queries), STAT_HISTOGRAM_EXPORTED(amount));

class Instrumented : public StatregFixture
{
  public:
    explicit Instrumented(Shape)
    {
        require(query_stats_init(&stats_, "sqlite") == 0);
    }

    ~Instrumented() override
    {
        query_stats_release(&stats_);
    }

    void write(unsigned thread, const Step *block) override
    {
        std::span own = database_of(thread);
        replay(own, block, [this](Database &database, const Step &step) {
            STAT_SCOPE("query");
            int64_t amount = database.query(step);
            STAT_EVENT(stats_, queries);
            STAT_EVENT(stats_, amount, amount);
        });
    }

    void publish() override
    {
        require(statreg_publish(statreg_global(), snapshot(), STATREG_RESET) == 0);
    }

    std::optional<Totals> published() const override
    {
        return Totals{find("timer/query").count, find("sqlite/amount").sum.low,
                      static_cast<uint64_t>(find("sqlite/queries").value)};
    }

  private:
    query_stats stats_{};
};

/* Checks the answers once a block. */
class Bare : public Fixture
{
  public:
    explicit Bare(Shape)
    {
    }

    void write(unsigned thread, const Step *block) override
    {
        std::span own = database_of(thread);
        int64_t sum = 0;
        replay(own, block,
               [&](Database &database, const Step &step) { sum += database.query(step); });
        sum_ += static_cast<uint64_t>(sum);
        queries_ += block_steps;
    }

    void publish() override
    {
        uint64_t queries = queries_.exchange(0);
        totals_ = {queries, sum_.exchange(0), queries};
    }

    std::optional<Totals> published() const override
    {
        return totals_;
    }

  private:
    std::atomic<uint64_t> queries_ = 0, sum_ = 0;
    Totals totals_;
};

std::vector<Line> prepare(const Row &row, Shape shape)
{
    std::vector<Line> lines;
    for (const Offer &offer : enrolled<Offer>())
        if (offer.work == row.work)
            lines.push_back(update_line(offer, shape));
    return lines;
}

const Enrol<Offer> offers{
    {subject, "sqlite", make<Instrumented>},
    {"uninstrumented", "sqlite", make<Bare>},
};

const Enrol<Row> rows{
    {"sqlite", "sqlite", 1, "ns", prepare, 2, /*fresh=*/false, /*slices=*/15},
};

} // namespace
} // namespace bench
