/*
 * Stats whose values come from lambdas.
 *
 *     Watch depth("queue/depth", [&] { return queue.size(); });
 */
#ifndef STATREG_CPP_WATCH_HPP
#define STATREG_CPP_WATCH_HPP

#include <atomic>

#include <statreg/cpp/options.hpp>
#include <statreg/cpp/owner.hpp>

namespace statreg
{
namespace detail
{

template <typename Read> struct Watched : std::enable_shared_from_this<Watched<Read>> {
    using Result = std::decay_t<std::invoke_result_t<Read &>>;
    static_assert(std::is_arithmetic_v<Result>, "a watch's callback must return a number");
    using Value = std::conditional_t<std::is_floating_point_v<Result>, double, std::int64_t>;

    Watched(statreg_registry *in, Read &&callback, bool counts)
        : registry(in), read(std::move(callback)), is_counter(counts)
    {
    }

    // NOLINTNEXTLINE(bugprone-exception-escape): the check misses the handler in contain()
    static Value call(void *context) noexcept
    {
        Watched *self = static_cast<Watched *>(context);
        const auto kept = self->weak_from_this().lock(); /* the callback may end its own watch */
        Value value = 0;
        if (contain(self->registry, [&] { value = static_cast<Value>(self->read()); })) {
            self->last.store(value, std::memory_order_relaxed);
            return value;
        }
        return self->is_counter ? -1 : self->last.load(std::memory_order_relaxed);
    }

    statreg_registry *registry;
    Read read;
    bool is_counter;
    std::atomic<Value> last{0};
};

} // namespace detail

/*
 * A stat whose value comes from `read` at each publish, on the publishing thread. It is of a real
 * kind if `read` returns a floating-point number. If `read` throws, the stat keeps its value, and
 * statreg/dropped/exceptions counts it. The watch's end waits for other threads inside `read`.
 */
class Watch : public detail::Owner<statreg_watch>
{
  public:
    Watch() = default;

    /* A gauge. */
    template <typename Read, typename = std::invoke_result_t<Read &>>
    Watch(const Text &name, Read read, const Options &options = {})
        : Watch(statreg_global(), name, std::move(read), options)
    {
    }

    template <typename Read>
    Watch(RegistryRef registry, const Text &name, Read read, const Options &options = {})
    {
        start(false, registry.native(), name.c_str(), std::move(read), options);
    }

    /* A counter, for a total that other code keeps. */
    template <typename Read, typename = std::invoke_result_t<Read &>>
    [[nodiscard]] static Watch counter(const Text &name, Read read, const Options &options = {})
    {
        return counter(statreg_global(), name, std::move(read), options);
    }

    template <typename Read>
    [[nodiscard]] static Watch counter(RegistryRef registry, const Text &name, Read read,
                                       const Options &options = {})
    {
        Watch watch;
        watch.start(true, registry.native(), name.c_str(), std::move(read), options);
        return watch;
    }

  private:
    template <typename Read>
    void start(bool counts, statreg_registry *registry, const char *name, Read read,
               const Options &options)
    {
        using Watched = detail::Watched<Read>;
        const auto state = std::make_shared<Watched>(registry, std::move(read), counts);
        const detail::NativeOptions given(options, STATREG_GAUGE);
        statreg_watch *watch;
        if constexpr (std::is_floating_point_v<typename Watched::Value>)
            watch = counts ? statreg_watch_new_real_counter(registry, name, given.get(),
                                                            Watched::call, state.get())
                           : statreg_watch_new_real(registry, name, given.get(), Watched::call,
                                                    state.get());
        else
            watch =
                counts ? statreg_watch_new_counter(registry, name, given.get(), Watched::call,
                                                   state.get())
                       : statreg_watch_new(registry, name, given.get(), Watched::call, state.get());
        adopt(
            watch, [](statreg_watch *ended) { statreg_watch_free(ended); }, state);
    }
};

} // namespace statreg

#endif
