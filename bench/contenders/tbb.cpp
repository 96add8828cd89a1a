/*
 * TBB at its fastest: an enumerable_thread_specific with ets_key_per_instance, and one local() for
 * each update. Each instance takes one of the process's 1,024 thread keys, so many counters share
 * an instance that holds a vector. Its elements are plain integers, which cannot be read or reset
 * while their threads write.
 */
#include "bench.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <array>
#include <utility>

namespace bench
{
namespace
{

using One = std::array<uint64_t, 1>;
using Many = std::vector<uint64_t, tbb::cache_aligned_allocator<uint64_t>>;

template <typename Cells> class Counters : public Fixture
{
  public:
    explicit Counters(const Cells &zeros) : locals_(zeros)
    {
    }

    void write(unsigned, const Step *block) override
    {
        replay_loop<true>(
            &locals_, block, block + block_steps, [](Locals &locals, const Step &step) {
                locals.local()[std::is_same_v<Cells, One> ? 0 : step.stat] += step.value;
            });
    }

    void publish() override
    {
        totals_ = {};
        for (Cells &cells : locals_)
            for (uint64_t &cell : cells)
                totals_.sum += std::exchange(cell, 0);
    }

    std::optional<Totals> published() const override
    {
        return totals_;
    }

  private:
    using Locals = tbb::enumerable_thread_specific<Cells, tbb::cache_aligned_allocator<Cells>,
                                                   tbb::ets_key_per_instance>;

    Locals locals_;
    Totals totals_;
};

std::unique_ptr<Fixture> make_counters(Shape shape)
{
    if (shape.stats == 1)
        return std::make_unique<Counters<One>>(One{});
    return std::make_unique<Counters<Many>>(Many(shape.stats));
}

const Enrol<Offer> offers{
    {.contender = "tbb", .work = "counter", .make = make_counters, .live = false},
};

} // namespace
} // namespace bench
