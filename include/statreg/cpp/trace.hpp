/* Spans' arguments, and captures of the flight recorder. */
#ifndef STATREG_CPP_TRACE_HPP
#define STATREG_CPP_TRACE_HPP

#include <statreg/cpp/owner.hpp>

namespace statreg
{

/* A parameter: {"rows", 5}, {"load", 0.5} or {"table", name}. */
class Argument
{
  public:
    template <typename Value> Argument(const Text &name, const Value &value) : text_(text_of(value))
    {
        native_.name = name.c_str();
        native_.text = text_.c_str();
        if constexpr (std::is_floating_point_v<Value>)
            native_.real = static_cast<double>(value);
        else if constexpr (is_integer<Value>)
            native_.integer = static_cast<std::int64_t>(value);
    }

    const statreg_argument &native() const noexcept
    {
        return native_;
    }

  private:
    template <typename Value>
    static constexpr bool is_integer = std::is_integral_v<Value> || std::is_enum_v<Value>;

    template <typename Value> static Text text_of([[maybe_unused]] const Value &value)
    {
        if constexpr (std::is_floating_point_v<Value> || is_integer<Value>)
            return Text(nullptr);
        else
            return Text(value);
    }

    Text text_;
    statreg_argument native_{};
};

namespace detail
{

/* One more than the limit is passed on, so that the library counts an excess. */
struct NativeArguments {
    explicit NativeArguments(std::initializer_list<Argument> arguments) noexcept
    {
        for (const Argument &argument : arguments)
            if (count < std::size(items))
                items[count++] = argument.native();
    }

    statreg_argument items[STATREG_MAX_ARGUMENTS + 1]{};
    std::size_t count = 0;
};

} // namespace detail

/*
 * Gives arguments to the span of this thread's innermost scope:
 *
 *     trace_arguments({{"rows", 5}, {"table", name}});
 */
inline void trace_arguments(std::initializer_list<Argument> arguments) noexcept
{
    const detail::NativeArguments native(arguments);
    statreg_trace_arguments(native.items, native.count);
}

/* Owns a capture, which takes the flight recorder's events and writes them as a trace. */
class Capture : public detail::Owner<statreg_capture>
{
  public:
    Capture() noexcept
    {
        adopt(statreg_capture_new(),
              [](statreg_capture *capture) { statreg_capture_free(capture); });
    }

    int take() noexcept
    {
        return statreg_capture_take(native());
    }
    int limit(std::uint64_t from_ns, std::uint64_t to_ns = UINT64_MAX) noexcept
    {
        return statreg_capture_limit(native(), from_ns, to_ns);
    }
    int write(FILE *stream) const noexcept
    {
        return statreg_capture_write(native(), stream);
    }
};

} // namespace statreg

#endif
