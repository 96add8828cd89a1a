/* An owner for each kind of stat. update.hpp has their updates. */
#ifndef STATREG_CPP_STAT_HPP
#define STATREG_CPP_STAT_HPP

#include <statreg/cpp/options.hpp>
#include <statreg/cpp/owner.hpp>
#include <statreg/cpp/update.hpp>

namespace statreg
{

template <typename Member> class Family;

/* Opens a stat, and releases it at its end. Use it by the names below, such as Counter. */
template <typename Updates> class Owned : public Updates
{
    using Kind = detail::Kind<typename Updates::Native>;

  public:
    /* A copy of the handle, which is good while the stat is open. */
    using View = Updates;

    Owned() = default;
    explicit Owned(const Text &name, const Options &options = {})
        : Owned(statreg_global(), name, options)
    {
    }
    Owned(RegistryRef registry, const Text &name, const Options &options = {})
        : error_(Kind::open(&this->stat_, registry.native(), name.c_str(),
                            detail::NativeOptions(options, Kind::kind).get()))
    {
    }

    Owned(Owned &&other) noexcept
    {
        swap(other);
    }

    Owned &operator=(Owned &&other) noexcept
    {
        Owned(std::move(other)).swap(*this);
        return *this;
    }

    ~Owned()
    {
        statreg_release(&this->stat_.handle);
    }

    explicit operator bool() const noexcept
    {
        return error_ == 0;
    }
    int error() const noexcept
    {
        return error_;
    }
    void close() noexcept
    {
        Owned().swap(*this);
    }

    Timer time() const &noexcept
    {
        return Updates::time();
    }
    Timer time() const && = delete; /* the timer would outlive its stat */

  private:
    friend class Family<Owned>;

    void swap(Owned &other) noexcept
    {
        std::swap(this->stat_, other.stat_);
        std::swap(error_, other.error_);
    }

    int error_ = -EBADF;
};

/* The stats that keep integers. */
using Counter = Owned<CounterRef<statreg_counter>>;
using Avg = Owned<SamplesRef<statreg_avg>>;
using Stddev = Owned<SamplesRef<statreg_stddev>>;
using Histogram = Owned<HistogramRef<statreg_histogram>>;
using Gauge = Owned<GaugeRef<statreg_gauge>>;
using Detailed = Owned<DetailedRef>;
using Region = Owned<RegionRef>;

/* The stats that take doubles. */
using RealCounter = Owned<CounterRef<statreg_real_counter>>;
using RealAvg = Owned<SamplesRef<statreg_real_avg>>;
using RealStddev = Owned<SamplesRef<statreg_real_stddev>>;
using RealHistogram = Owned<HistogramRef<statreg_real_histogram>>;
using RealGauge = Owned<GaugeRef<statreg_real_gauge>>;

} // namespace statreg

#endif
