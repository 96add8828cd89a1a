/* The cost of encoding counters as Prometheus's protobuf, beside that of its text, in memory. */
#include "statreg_fixture.hpp"

#include <cstdio>

extern "C" {
#include "http/protobuf.h"
}

namespace bench
{
namespace
{

constexpr size_t most_bytes_per_counter = 256;

class Page : Registry
{
  public:
    Page(size_t stats, bool labelled)
        : counters_(stats), bytes_(stats * most_bytes_per_counter, '\0')
    {
        for (size_t i = 0; i < stats; i++) {
            std::string name = "requests_" + std::to_string(1000000 + i);
            statreg_label label{"path", name.c_str()};
            statreg_options options{.labels = &label, .label_count = labelled};
            require(statreg_counter_open(&counters_[i], registry(),
                                         labelled ? "requests" : name.c_str(), &options) == 0);
        }
    }

    Page(const Page &) = delete;
    Page &operator=(const Page &) = delete;

    ~Page()
    {
        srg_protobuf_free(&kept_);
    }

    Sample time_writes(bool protobuf, Clock::duration time)
    {
        Microseconds spent{};
        size_t writes = 0;
        bool exact = true;
        write(protobuf); /* The first names the series. */
        auto end = Clock::now() + time;
        do {
            advance();
            auto start = Clock::now();
            std::string_view page = write(protobuf);
            spent += Clock::now() - start;
            writes++;
            exact &=
                page.ends_with(protobuf ? value_as_double() : ' ' + std::to_string(value_) + '\n');
        } while (Clock::now() < end);
        return {spent.count() / static_cast<double>(writes), verdict(exact)};
    }

  private:
    void advance()
    {
        constexpr int64_t step = 1234;
        for (const statreg_counter &counter : counters_)
            statreg_counter_add(&counter, step);
        value_ += step;
        require(statreg_publish(registry(), snapshot(), 0) == 0);
    }

    std::string value_as_double() const
    {
        auto value = static_cast<double>(value_);
        return {reinterpret_cast<const char *>(&value), sizeof value};
    }

    std::string_view write(bool protobuf)
    {
        if (value_ == 0)
            advance();
        FILE *stream = fmemopen(bytes_.data(), bytes_.size(), "w");
        if (!stream)
            throw std::bad_alloc();
        int error = protobuf ? srg_protobuf_write(&kept_, snapshot(), stream)
                             : statreg_snapshot_write(snapshot(), STATREG_PROMETHEUS, stream);
        auto size = static_cast<size_t>(std::ftell(stream));
        std::fclose(stream);
        require(error == 0);
        return {bytes_.data(), size};
    }

    std::vector<statreg_counter> counters_;
    std::string bytes_;
    srg_protobuf kept_{};
    int64_t value_ = 0;
};

std::vector<Line> prepare(const Row &row, Shape shape)
{
    auto page = std::make_shared<Page>(shape.stats, row.work == "family");
    return {{{subject}, [page](auto time) { return page->time_writes(true, time); }},
            {{subject, "text"}, [page](auto time) { return page->time_writes(false, time); }}};
}

const Enrol<Row> rows{
    {"protobuf/family", "family", 100000, "us", prepare, 1},
    {"protobuf/names", "names", 100000, "us", prepare, 1},
};

} // namespace
} // namespace bench
