/* What every owner has in common, and the registry. */
#ifndef STATREG_CPP_OWNER_HPP
#define STATREG_CPP_OWNER_HPP

#include <memory>
#include <utility>

#include <statreg/cpp/arguments.hpp>

namespace statreg
{
namespace detail
{

template <typename Object> class Owner
{
  public:
    Owner(Owner &&other) noexcept : held_(std::exchange(other.held_, {}))
    {
    }

    Owner &operator=(Owner &&other) noexcept
    {
        Held next = std::exchange(other.held_, {});
        close();
        held_ = std::move(next);
        return *this;
    }

    explicit operator bool() const noexcept
    {
        return held_.error == 0;
    }
    int error() const noexcept
    {
        return held_.error;
    }
    Object *native() const noexcept
    {
        return held_.object;
    }

    void close() noexcept
    {
        const Held last = std::exchange(held_, {});
        if (last.object)
            last.dispose(last.object);
    }

  protected:
    Owner() = default;
    ~Owner()
    {
        close();
    }

    /* `callbacks` are destroyed only after `dispose` has waited for their last run. */
    void adopt(Object *object, void (*dispose)(Object *),
               std::shared_ptr<void> callbacks = {}) noexcept
    {
        held_ = {object, dispose, std::move(callbacks), object ? 0 : statreg_last_error_code()};
    }

    /* Gives whether `error` is one. */
    bool fails(int error) noexcept
    {
        held_.error = error;
        return error != 0;
    }

  private:
    struct Held {
        Object *object = nullptr;
        void (*dispose)(Object *) = nullptr;
        std::shared_ptr<void> callbacks;
        int error = -EBADF;
    } held_;
};

/* Runs a program's callback under a C frame. False if it threw, which is counted. */
template <typename Call> bool contain(statreg_registry *registry, const Call &call) noexcept
{
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
        call();
    } catch (...) {
        (void)statreg_add(registry, "statreg/dropped/exceptions", 1);
        return false;
    }
#else
    (void)registry;
    call();
#endif
    return true;
}

} // namespace detail

/*
 * Owns a new registry. As a member, declare it before the stats in it, so that it ends after them.
 */
class Registry : public detail::Owner<statreg_registry>
{
  public:
    Registry() noexcept
    {
        adopt(statreg_registry_new(),
              [](statreg_registry *registry) { statreg_registry_free(registry); });
    }
};

/* A parameter: a Registry or a statreg_registry *. */
class RegistryRef
{
  public:
    RegistryRef(statreg_registry *registry) noexcept : registry_(registry)
    {
    }
    RegistryRef(const Registry &registry) noexcept : registry_(registry.native())
    {
    }
    RegistryRef(const Registry &&) = delete;

    statreg_registry *native() const noexcept
    {
        return registry_;
    }

  private:
    statreg_registry *registry_;
};

} // namespace statreg

#endif
