/* The figures of the last seconds or minutes. */
#ifndef STATREG_CPP_WINDOW_HPP
#define STATREG_CPP_WINDOW_HPP

#include <statreg/cpp/reporter.hpp>

namespace statreg
{

/* Owns a window. Call tick() now and then, or give sink() to a reporter. */
class Window : public detail::Owner<statreg_window>
{
  public:
    Window() = default;
    explicit Window(Milliseconds length, const Texts &patterns = {})
        : Window(statreg_global(), length, patterns)
    {
    }

    /* With nullptr for the registry, add() feeds it. */
    Window(RegistryRef registry, Milliseconds length, const Texts &patterns = {})
    {
        const std::vector<const char *> pointers = patterns.pointers();
        statreg_window_options options{};
        options.length_ms = length.count();
        options.patterns = detail::or_null(pointers);
        options.pattern_count = pointers.size();
        if (!fails(length.check()))
            adopt(statreg_window_new(registry.native(), &options),
                  [](statreg_window *window) { statreg_window_free(window); });
    }

    int tick() const noexcept
    {
        return statreg_window_tick(native());
    }
    int add(SnapshotRef snapshot) const noexcept
    {
        return statreg_window_add(native(), snapshot.native());
    }

    /* Gives a sink for a reporter, which then ticks the window and must end before it. */
    Sink sink() const noexcept
    {
        return statreg_window_sink(native());
    }

    /* Gives the figures of the latest time: by default, the window's whole length. */
    Snapshot read(Milliseconds last = {}) const noexcept
    {
        return Snapshot::from([&](statreg_snapshot *out) {
            const int error = last.check();
            return error ? error : statreg_window_read(native(), last.count(), out);
        });
    }
};

} // namespace statreg

#endif
