#ifndef BENCH_FLOOR_HPP
#define BENCH_FLOOR_HPP

#include "bench.hpp"

#include <array>

namespace bench
{

/* A fixture that does `work` for each step and records nothing. */
template <void work()> class Floor : public Fixture
{
  public:
    explicit Floor(Shape)
    {
    }

    void write(unsigned, const Step *block) override
    {
        std::array<char, 1> no_stat{};
        replay(no_stat, block, [](char, const Step &) { work(); });
    }

    void publish() override
    {
    }

    std::optional<Totals> published() const override
    {
        return std::nullopt;
    }
};

} // namespace bench

#endif
