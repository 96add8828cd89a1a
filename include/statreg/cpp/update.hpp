/*
 * The updates of each kind. These classes are copies of a handle, and own nothing.
 *
 * A `Sample` is a number, or a std::chrono duration, which statreg_record_duration converts to the
 * key's unit. A floating-point number for a kind that keeps integers does not compile.
 */
#ifndef STATREG_CPP_UPDATE_HPP
#define STATREG_CPP_UPDATE_HPP

#include <statreg/cpp/timer.hpp>

/*
 * So that an update is the same code as in C, whatever the optimiser makes of its size. None
 * throws, but noexcept would add a handler around the slow path, and with it a stack frame.
 */
#ifdef __GNUC__
#define STATREG_UPDATE_METHOD_ __attribute__((always_inline))
#else
#define STATREG_UPDATE_METHOD_
#endif

namespace statreg
{
namespace detail
{

template <typename Handle> struct Kind;

#define STATREG_DEFINE_KIND_(name, constant, Number, verb)                                 \
    template <> struct Kind<statreg_##name> {                                              \
        using Value = Number;                                                              \
        static constexpr statreg_kind kind = constant;                                     \
        static int open(statreg_##name *stat, statreg_registry *registry, const char *key, \
                        const statreg_options *options) noexcept                           \
        {                                                                                  \
            return statreg_##name##_open(stat, registry, key, options);                    \
        }                                                                                  \
        static const statreg_##name *in(statreg_family *family,                            \
                                        const char *const *values) noexcept                \
        {                                                                                  \
            return statreg_##name##_in(family, values);                                    \
        }                                                                                  \
        template <typename... Index>                                                       \
        STATREG_UPDATE_METHOD_ static void update(const statreg_##name *stat, Value value, \
                                                  Index... index)                          \
        {                                                                                  \
            statreg_##name##_##verb(stat, value, index...);                                \
        }                                                                                  \
    }

STATREG_DEFINE_KIND_(counter, STATREG_COUNTER, std::int64_t, add);
STATREG_DEFINE_KIND_(avg, STATREG_AVG, std::int64_t, record);
STATREG_DEFINE_KIND_(stddev, STATREG_STDDEV, std::int64_t, record);
STATREG_DEFINE_KIND_(detailed, STATREG_DETAILED, std::int64_t, add);
STATREG_DEFINE_KIND_(histogram, STATREG_HISTOGRAM, std::int64_t, record);
STATREG_DEFINE_KIND_(region, STATREG_REGION, std::int64_t, record);
STATREG_DEFINE_KIND_(gauge, STATREG_GAUGE, std::int64_t, set);
STATREG_DEFINE_KIND_(real_counter, STATREG_REAL_COUNTER, double, add);
STATREG_DEFINE_KIND_(real_avg, STATREG_REAL_AVG, double, record);
STATREG_DEFINE_KIND_(real_stddev, STATREG_REAL_STDDEV, double, record);
STATREG_DEFINE_KIND_(real_histogram, STATREG_REAL_HISTOGRAM, double, record);
STATREG_DEFINE_KIND_(real_gauge, STATREG_REAL_GAUGE, double, set);

#undef STATREG_DEFINE_KIND_

template <typename Handle> class Ref
{
  public:
    using Native = Handle;
    using Value = typename Kind<Handle>::Value;

    Ref() = default;
    Ref(const Handle &stat) noexcept : stat_(stat)
    {
    }

    const Handle *native() const noexcept
    {
        return &stat_;
    }
    Timer time() const noexcept
    {
        return Timer(stat_);
    }

  protected:
    template <typename Number> STATREG_UPDATE_METHOD_ static Value value_of(Number number)
    {
        static_assert(std::is_floating_point_v<Value> || !std::is_floating_point_v<Number>,
                      "this stat keeps integers: round the value, or use a Real kind");
        return static_cast<Value>(number);
    }

    template <typename Number> STATREG_UPDATE_METHOD_ void update(const Number &number) const
    {
        Kind<Handle>::update(&stat_, value_of(+number));
    }

    template <typename Rep, typename Period>
    void update(const std::chrono::duration<Rep, Period> &time) const noexcept
    {
        statreg_record_duration(&stat_.handle, nanoseconds(time));
    }

    Handle stat_{};
};

} // namespace detail

/* Updates and reads a counter. */
template <typename Handle> class CounterRef : public detail::Ref<Handle>
{
  public:
    using detail::Ref<Handle>::Ref;

    template <typename Sample = int> STATREG_UPDATE_METHOD_ void add(const Sample &n = 1) const
    {
        this->update(n);
    }

    auto value() const noexcept
    {
        if constexpr (std::is_same_v<Handle, statreg_counter>)
            return statreg_counter_value(this->native());
        else
            return statreg_real_counter_value(this->native());
    }
};

/* Updates an avg, a stddev or a histogram. */
template <typename Handle> class SamplesRef : public detail::Ref<Handle>
{
  public:
    using detail::Ref<Handle>::Ref;

    template <typename Sample> STATREG_UPDATE_METHOD_ void record(const Sample &sample) const
    {
        this->update(sample);
    }
};

/* Updates a histogram, and can keep a sample with the id of its trace. */
template <typename Handle> class HistogramRef : public SamplesRef<Handle>
{
  public:
    using SamplesRef<Handle>::SamplesRef;

    template <typename Number>
    int record_exemplar(Number sample, const Text &trace_id,
                        const Text &span_id = "") const noexcept
    {
        const auto value = this->value_of(sample);
        if constexpr (std::is_same_v<Handle, statreg_histogram>)
            return statreg_histogram_record_exemplar(this->native(), value, trace_id.c_str(),
                                                     span_id.c_str());
        else
            return statreg_real_histogram_record_exemplar(this->native(), value, trace_id.c_str(),
                                                          span_id.c_str());
    }
};

/* Updates a region's durations and its work. */
class RegionRef : public SamplesRef<statreg_region>
{
  public:
    using SamplesRef::SamplesRef;

    void add_work(std::uint64_t units) const noexcept
    {
        statreg_region_add_work(native(), units);
    }
};

/* Updates a detailed stat, and names its parts. */
class DetailedRef : public detail::Ref<statreg_detailed>
{
  public:
    using Ref::Ref;

    template <typename Number> STATREG_UPDATE_METHOD_ void add(Number n, std::size_t index) const
    {
        detail::Kind<Native>::update(&stat_, value_of(n), index);
    }

    int set_details(const Texts &names) const
    {
        return statreg_set_details(native(), names.pointers().data(), names.size());
    }
};

/* Updates and reads a gauge. */
template <typename Handle> class GaugeRef : public detail::Ref<Handle>
{
  public:
    using detail::Ref<Handle>::Ref;

    template <typename Sample> STATREG_UPDATE_METHOD_ void set(const Sample &value) const
    {
        this->update(value);
    }

    template <typename Number> STATREG_UPDATE_METHOD_ void add(Number n) const
    {
        if constexpr (std::is_same_v<Handle, statreg_gauge>)
            statreg_gauge_add(&this->stat_, this->value_of(n));
        else
            statreg_real_gauge_add(&this->stat_, this->value_of(n));
    }

    auto value() const noexcept
    {
        if constexpr (std::is_same_v<Handle, statreg_gauge>)
            return statreg_gauge_value(this->native());
        else
            return statreg_real_gauge_value(this->native());
    }
};

} // namespace statreg

#endif
