/*
 * Stats whose label values are known only at the update.
 *
 *     Family<Counter> replies("replies", {"method", "code"});
 *     replies.in("GET", code).add();
 */
#ifndef STATREG_CPP_FAMILY_HPP
#define STATREG_CPP_FAMILY_HPP

#include <statreg/cpp/stat.hpp>

namespace statreg
{

/*
 * Owns a family of stats. A lookup needs one string for each label. One that fails is counted, and
 * gives a harmless member.
 */
template <typename Member> class Family : public detail::Owner<statreg_family>
{
    using Kind = detail::Kind<typename Member::Native>;

  public:
    Family() = default;

    /* Members that have not been looked up for `idle` expire, unless that is 0. */
    Family(const Text &name, const Texts &labels, const Options &options = {},
           Milliseconds idle = {})
        : Family(statreg_global(), name, labels, options, idle)
    {
    }

    Family(RegistryRef registry, const Text &name, const Texts &labels, const Options &options = {},
           Milliseconds idle = {})
        : label_count_(labels.size())
    {
        if (!fails(idle.check()))
            adopt(statreg_family_new_expiring(registry.native(), Kind::kind, name.c_str(),
                                              labels.pointers().data(), labels.size(),
                                              detail::NativeOptions(options, Kind::kind).get(),
                                              idle.count()),
                  [](statreg_family *family) { statreg_family_free(family); });
    }

    /*
     * Gives a view of a member, which is good while the family lives. It is the fastest lookup, but
     * the member never expires.
     */
    template <typename... Values> typename Member::View in(const Values &...values) const
    {
        if (sizeof...(values) == label_count_)
            return find({Text(values).c_str()...});
        (void)open(values...); /* which refuses them, with the reason */
        return {};
    }

    /*
     * Gives an owner of a member, which may outlive the family. Use it where members should expire.
     */
    template <typename... Values> Member open(const Values &...values) const
    {
        return open_list({Text(values).c_str()...});
    }

  private:
    typename Member::View find(std::initializer_list<const char *> values) const noexcept
    {
        return *Kind::in(native(), values.begin());
    }

    Member open_list(std::initializer_list<const char *> values) const noexcept
    {
        Member member;
        member.error_ = statreg_family_open(&member.stat_.handle, native(), Kind::kind,
                                            values.begin(), values.size());
        return member;
    }

    std::size_t label_count_ = 0;
};

} // namespace statreg

#endif
