/*
 * HdrHistogram_c's hdr_record_value, from its shared library. It is not thread-safe, so each thread
 * has histograms of its own, and nothing may read them meanwhile. Two significant digits give
 * statreg's 1%. It keeps no sum, so only its counts are checked.
 */
#include "bench.hpp"

#include <hdr/hdr_histogram.h>

namespace bench
{
namespace
{

template <bool wide> class Histograms : public Fixture
{
  public:
    explicit Histograms(Shape shape) : threads_(shape.threads)
    {
        for (std::vector<Histogram> &own : threads_) {
            for (size_t i = 0; i < shape.stats; i++) {
                hdr_histogram *histogram = nullptr;
                if (hdr_init(1, wide ? greatest_wide_sample : 1000, 2, &histogram))
                    throw std::bad_alloc();
                own.emplace_back(histogram, hdr_close);
            }
        }
    }

    void write(unsigned thread, const Step *block) override
    {
        replay(threads_[thread], block, [](const Histogram &histogram, const Step &step) {
            hdr_record_value(histogram.get(), wide ? step.wide_sample() : step.value);
        });
    }

    void publish() override
    {
        count_ = 0;
        for (std::vector<Histogram> &own : threads_) {
            for (Histogram &histogram : own) {
                count_ += static_cast<uint64_t>(histogram->total_count);
                hdr_reset(histogram.get());
            }
        }
    }

    std::optional<Totals> published() const override
    {
        return Totals{.count = count_, .bins = count_};
    }

    bool keeps_sums() const override
    {
        return false;
    }

  private:
    using Histogram = std::unique_ptr<hdr_histogram, void (*)(hdr_histogram *)>;

    std::vector<std::vector<Histogram>> threads_;
    uint64_t count_ = 0;
};

const Enrol<Offer> offers{
    {"hdr-histogram", "histogram", make<Histograms<false>>, false},
    {"hdr-histogram", "wide-histogram", make<Histograms<true>>, false},
};

} // namespace
} // namespace bench
