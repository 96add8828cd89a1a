/* A STAT_GROUP that its constructor opens and its destructor releases. */
#ifndef STATREG_CPP_GROUP_HPP
#define STATREG_CPP_GROUP_HPP

#include <statreg/cpp/owner.hpp>

namespace statreg
{

/*
 * Owns a STAT_GROUP. Group<worker_stats> takes the place of the struct in STAT_EVENT and the other
 * macros. It has no named methods, which would hide fields. It is false if a field failed; the
 * others work.
 */
template <typename Fields> class Group : public Fields
{
  public:
    Group() noexcept : Fields()
    {
    }

    explicit Group(const Text &instance,
                   std::initializer_list<std::pair<std::string_view, std::string_view>> labels = {})
        : Group(statreg_global(), instance, labels)
    {
    }

    Group(RegistryRef registry, const Text &instance,
          std::initializer_list<std::pair<std::string_view, std::string_view>> labels = {})
        : Fields()
    {
        std::vector<std::string> texts;
        std::vector<statreg_label> all;
        texts.reserve(2 * labels.size()); /* so that none moves */
        for (const auto &label : labels)
            all.push_back({texts.emplace_back(detail::terminated(label.first)).c_str(),
                           texts.emplace_back(detail::terminated(label.second)).c_str()});
        statreg_open_ = Fields::statreg_calls_::opener()(this, registry.native(), instance.c_str(),
                                                         detail::or_null(all), all.size()) == 0;
    }

    Group(Group &&other) noexcept : Fields()
    {
        statreg_swap_(other);
    }

    Group &operator=(Group &&other) noexcept
    {
        Group(std::move(other)).statreg_swap_(*this);
        return *this;
    }

    ~Group()
    {
        Fields::statreg_calls_::releaser()(this);
    }

    explicit operator bool() const noexcept
    {
        return statreg_open_;
    }

  private:
    void statreg_swap_(Group &other) noexcept
    {
        std::swap<Fields>(*this, other);
        std::swap(statreg_open_, other.statreg_open_);
    }

    bool statreg_open_ = false;
};

} // namespace statreg

#endif
