/* The types of parameters that take strings and times. Arguments convert to them by themselves. */
#ifndef STATREG_CPP_ARGUMENTS_HPP
#define STATREG_CPP_ARGUMENTS_HPP

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <ratio>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <statreg/statreg.h>

namespace statreg
{
namespace detail
{

/* C would cut the text short at a NUL. This byte is never UTF-8, so the library refuses it. */
inline std::string terminated(std::string_view text)
{
    std::string copy(text);
    std::replace(copy.begin(), copy.end(), '\0', '\xff');
    return copy;
}

inline const char *or_null(const std::string &text) noexcept
{
    return text.empty() ? nullptr : text.c_str();
}

template <typename Item> const Item *or_null(const std::vector<Item> &items) noexcept
{
    return items.empty() ? nullptr : items.data();
}

/* To the nearest nanosecond; INT64_MIN if that does not fit, as statreg_record_duration wants. */
template <typename Rep, typename Period>
std::int64_t nanoseconds(std::chrono::duration<Rep, Period> time) noexcept
{
    using Scale = std::ratio_divide<Period, std::nano>;
    if constexpr (std::is_integral_v<Rep> && Scale::den == 1) {
        using Wide = std::conditional_t<std::is_signed_v<Rep>, std::int64_t, std::uint64_t>;
        constexpr Wide most = INT64_MAX / Scale::num;
        const Wide count = time.count();
        if constexpr (std::is_signed_v<Rep>)
            if (count < -most)
                return INT64_MIN;
        return count > most ? INT64_MIN : static_cast<std::int64_t>(count) * Scale::num;
    } else {
        const long double ns = static_cast<long double>(time.count()) * Scale::num / Scale::den;
        const long double rounded = ns < 0 ? ns - 0.5L : ns + 0.5L;
        return rounded > -0x1p63L && rounded < 0x1p63L ? static_cast<std::int64_t>(rounded)
                                                       : INT64_MIN;
    }
}

} // namespace detail

/* A parameter: a C string, which is not copied, or whatever converts to std::string_view. */
class Text
{
  public:
    Text(const char *text) noexcept : text_(text)
    {
    }
    template <typename String,
              typename = std::enable_if_t<std::is_convertible_v<const String &, std::string_view> &&
                                          !std::is_convertible_v<const String &, const char *>>>
    Text(const String &text) : copy_(detail::terminated(text)), text_(copy_.c_str())
    {
    }
    Text(const Text &) = delete;
    Text &operator=(const Text &) = delete;

    const char *c_str() const noexcept
    {
        return text_;
    }

  private:
    std::string copy_;
    const char *text_;
};

/* A list of strings: {"a", "b"}, or any container of them. */
class Texts
{
  public:
    Texts() = default;
    Texts(std::initializer_list<std::string_view> texts)
    {
        append(texts);
    }
    template <typename Range,
              typename = decltype(std::string_view(*std::begin(std::declval<const Range &>())))>
    Texts(const Range &texts)
    {
        append(texts);
    }

    std::size_t size() const noexcept
    {
        return texts_.size();
    }

    std::vector<const char *> pointers() const
    {
        std::vector<const char *> all(size());
        for (std::size_t i = 0; i < size(); i++)
            all[i] = texts_[i].c_str();
        return all;
    }

  private:
    template <typename Range> void append(const Range &texts)
    {
        for (const auto &text : texts)
            texts_.push_back(detail::terminated(text));
    }

    std::vector<std::string> texts_;
};

/* A setting: any std::chrono duration, rounded up to milliseconds. 0 asks for the default. */
class Milliseconds
{
  public:
    Milliseconds() = default;
    template <typename Rep, typename Period>
    Milliseconds(std::chrono::duration<Rep, Period> time) noexcept
    {
        const std::int64_t ns = detail::nanoseconds(time);
        valid_ = ns >= 0;
        count_ = valid_ ? (static_cast<std::uint64_t>(ns) + 999999) / 1000000 : 0;
    }

    std::uint64_t count() const noexcept
    {
        return count_;
    }

    /* 0, or -ERANGE. */
    int check() const noexcept
    {
        return valid_ ? 0 : statreg_fail(-ERANGE, "a time is negative, or longer than 292 years");
    }

  private:
    std::uint64_t count_ = 0;
    bool valid_ = true;
};

} // namespace statreg

#endif
