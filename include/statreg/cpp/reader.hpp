/* Publishing. The flags are those of statreg_publish, such as STATREG_RESET. */
#ifndef STATREG_CPP_READER_HPP
#define STATREG_CPP_READER_HPP

#include <statreg/cpp/snapshot.hpp>

namespace statreg
{

/* Publishes into a snapshot that is reused, which seldom allocates. */
inline int publish(RegistryRef registry, Snapshot &out, unsigned flags = 0) noexcept
{
    return statreg_publish(registry.native(), out.native(), flags);
}

/* Publishes into a new snapshot, which is false after a failure. */
inline Snapshot publish(RegistryRef registry, unsigned flags = 0) noexcept
{
    return Snapshot::from(
        [&](statreg_snapshot *out) { return statreg_publish(registry.native(), out, flags); });
}

/* Publishes the global registry into a new snapshot. */
inline Snapshot publish(unsigned flags = 0) noexcept
{
    return publish(statreg_global(), flags);
}

/*
 * Owns a reader, whose resets are invisible to others. `patterns` and `cumulative` are as in struct
 * statreg_reader_options.
 */
class Reader : public detail::Owner<statreg_reader>
{
  public:
    explicit Reader(RegistryRef registry = statreg_global(), const Texts &patterns = {},
                    bool cumulative = false)
    {
        const std::vector<const char *> pointers = patterns.pointers();
        statreg_reader_options options{};
        options.patterns = detail::or_null(pointers);
        options.pattern_count = pointers.size();
        options.cumulative = cumulative;
        adopt(statreg_reader_new(registry.native(), &options),
              [](statreg_reader *reader) { statreg_reader_free(reader); });
    }

    int publish(Snapshot &out, unsigned flags = 0) const noexcept
    {
        return statreg_reader_publish(native(), out.native(), flags);
    }

    Snapshot publish(unsigned flags = 0) const noexcept
    {
        return Snapshot::from(
            [&](statreg_snapshot *out) { return statreg_reader_publish(native(), out, flags); });
    }
};

} // namespace statreg

#endif
