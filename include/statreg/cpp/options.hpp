/* The members of struct statreg_options, set in a chain: Options().unit("ms").help("Waits"). */
#ifndef STATREG_CPP_OPTIONS_HPP
#define STATREG_CPP_OPTIONS_HPP

#include <statreg/cpp/arguments.hpp>

namespace statreg
{
namespace detail
{
class NativeOptions;
}

/* The options of a stat. It keeps copies of what it is given. */
class Options
{
  public:
    Options &help(std::string_view text)
    {
        return set(help_, detail::terminated(text));
    }
    Options &unit(std::string_view text)
    {
        return set(unit_, detail::terminated(text));
    }
    Options &ratio(std::string_view text)
    {
        return set(ratio_, detail::terminated(text));
    }
    Options &details(const Texts &names)
    {
        return set(details_, names);
    }
    Options &range(bool wanted = true)
    {
        return set(plain_.range, wanted);
    }
    Options &warmup(std::uint64_t samples)
    {
        return set(plain_.warmup, samples);
    }
    Options &decimals(std::uint64_t digits)
    {
        return set(plain_.decimals, digits);
    }

    /* Adds one label. */
    Options &label(std::string_view name, std::string_view value)
    {
        labels_.emplace_back(detail::terminated(name), detail::terminated(value));
        return *this;
    }

    /* Sets a histogram's upper bounds. They are in the stat's unit, for a real histogram too. */
    Options &bounds(const std::vector<std::int64_t> &upper)
    {
        return set(bounds_, upper);
    }
    Options &real_bounds(const std::vector<double> &upper)
    {
        return set(real_bounds_, upper);
    }

    Options &round_bounds()
    {
#if !defined(STATREG_NO_LIBRARY_) || defined(STATREG_FORWARDS_)
        plain_.bounds = statreg_round_bounds_;
        plain_.bound_count = STATREG_ROUND_BOUND_COUNT_;
#endif
        return *this;
    }

    Options &buckets(std::int64_t width, std::size_t count)
    {
        return set(plain_.bucket_width, width).set(plain_.bucket_count, count);
    }

  private:
    friend class detail::NativeOptions;

    template <typename Member> Options &set(Member &member, Member value)
    {
        member = std::move(value);
        return *this;
    }

    statreg_options plain_{}; /* the members that point to nothing of this object's */
    std::string help_, unit_, ratio_;
    std::vector<std::pair<std::string, std::string>> labels_;
    Texts details_;
    std::vector<std::int64_t> bounds_;
    std::vector<double> real_bounds_;
};

namespace detail
{

/* Points into the Options, so it is for one call. */
class NativeOptions
{
  public:
    NativeOptions(const Options &from, statreg_kind kind)
        : options_(from.plain_), details_(from.details_.pointers()), real_bounds_(from.real_bounds_)
    {
        for (const auto &label : from.labels_)
            labels_.push_back({label.first.c_str(), label.second.c_str()});
        options_.help = or_null(from.help_);
        options_.unit = or_null(from.unit_);
        options_.ratio = or_null(from.ratio_);
        options_.labels = or_null(labels_);
        options_.label_count = labels_.size();
        options_.details = or_null(details_);
        options_.detail_count = details_.size();

        /* C would take whole bounds for steps of 10^-decimals. */
        if (kind == STATREG_REAL_HISTOGRAM && real_bounds_.empty())
            for (std::int64_t bound : from.bounds_)
                real_bounds_.push_back(static_cast<double>(bound));
        if (!real_bounds_.empty()) {
            options_.bounds = nullptr;
            options_.real_bounds = real_bounds_.data();
            options_.bound_count = real_bounds_.size();
        } else if (!from.bounds_.empty()) {
            options_.bounds = from.bounds_.data();
            options_.bound_count = from.bounds_.size();
        }
    }
    NativeOptions(const NativeOptions &) = delete;
    NativeOptions &operator=(const NativeOptions &) = delete;

    const statreg_options *get() const noexcept
    {
        return &options_;
    }

  private:
    statreg_options options_;
    std::vector<statreg_label> labels_;
    std::vector<const char *> details_;
    std::vector<double> real_bounds_;
};

} // namespace detail

} // namespace statreg

#endif
