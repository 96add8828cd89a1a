/* Objects that measure their own lives. Each may move, and end on any thread, as after co_await. */
#ifndef STATREG_CPP_TIMER_HPP
#define STATREG_CPP_TIMER_HPP

#include <optional>
#include <utility>

#include <statreg/cpp/trace.hpp>

namespace statreg
{
namespace detail
{

/* Calls its state's end() once. */
template <typename State> class Pending
{
  public:
    Pending(Pending &&other) noexcept : state_(std::exchange(other.state_, std::nullopt))
    {
    }

    Pending &operator=(Pending &&other) noexcept
    {
        const std::optional<State> next = std::exchange(other.state_, std::nullopt);
        stop();
        state_ = next;
        return *this;
    }

    /* Ends it now, unless it has ended. */
    void stop() noexcept
    {
        if (state_)
            state_->end();
        state_.reset();
    }

  protected:
    Pending() = default;
    explicit Pending(const State &state) noexcept : state_(state)
    {
    }
    ~Pending()
    {
        stop();
    }

    void cancel() noexcept
    {
        state_.reset();
    }

    /* Leaves its end to the caller. */
    std::optional<State> release() noexcept
    {
        return std::exchange(state_, std::nullopt);
    }

  private:
    std::optional<State> state_;
};

struct Timing {
    statreg_handle handle;
    std::uint64_t start;
    void end() const noexcept
    {
        statreg_record_since(&handle, start);
    }
};

struct Tracing {
    statreg_token token;
    void end() const noexcept
    {
        statreg_span_end(token);
    }
};

struct Counting {
    statreg_gauge gauge;
    void end() const noexcept
    {
        statreg_gauge_add(&gauge, -1);
    }
};

} // namespace detail

/* Records the time until its end, in the stat's unit. The stat may move, but must stay open. */
class [[nodiscard]] Timer : public detail::Pending<detail::Timing>
{
  public:
    Timer() = default;
    /* Times for a C handle, such as a group's field. For a C++ stat, call its time(). */
    template <typename Handle, typename = decltype(Handle::handle)>
    explicit Timer(const Handle &stat) noexcept : Pending({stat.handle, statreg_now()})
    {
    }

    /* Ends it with no sample. */
    using Pending::cancel;
};

/*
 * Records its own life as a span of the flight recorder, which may overlap others. stop() takes the
 * span's arguments.
 */
class [[nodiscard]] Span : public detail::Pending<detail::Tracing>
{
  public:
    Span() = default;
    explicit Span(const Text &name) noexcept : Pending({statreg_span_begin(name.c_str())})
    {
    }

    using Pending::stop;
    void stop(std::initializer_list<Argument> arguments) noexcept
    {
        const detail::NativeArguments native(arguments);
        if (const auto state = release())
            statreg_span_end_with(state->token, native.items, native.count);
    }

    using Pending::cancel;
};

/* Raises a gauge by 1 until its end. The gauge may move, but must stay open. */
class [[nodiscard]] InFlight : public detail::Pending<detail::Counting>
{
  public:
    InFlight() = default;
    explicit InFlight(const statreg_gauge &gauge) noexcept : Pending({gauge})
    {
        statreg_gauge_add(&gauge, 1);
    }
    template <typename Gauge, typename = typename Gauge::Native>
    explicit InFlight(const Gauge &gauge) noexcept : InFlight(*gauge.native())
    {
    }
};

} // namespace statreg

#endif
