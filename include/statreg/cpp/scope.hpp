/* Scopes as objects, and the fibers and coroutines that carry them. */
#ifndef STATREG_CPP_SCOPE_HPP
#define STATREG_CPP_SCOPE_HPP

#include <utility>

#include <statreg/cpp/owner.hpp>

namespace statreg
{

/*
 * Times its own life as a scope. Its destructor ends the innermost scope, so it cannot be moved. A
 * coroutine may hold one across co_await only if it is started and resumed through Fiber::run.
 */
class [[nodiscard]] Scope
{
  public:
    explicit Scope(const Text &name, unsigned flags = 0) noexcept : Scope(nullptr, name, flags)
    {
    }
    /* `parent` is from statreg_scope_path. */
    Scope(const statreg_path *parent, const Text &name, unsigned flags = 0) noexcept
    {
        statreg_scope_begin_under(parent, name.c_str(), flags);
    }
    ~Scope()
    {
        statreg_scope_end(nullptr);
    }
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;
};

/* Owns the scopes of one fiber or coroutine. */
class Fiber : public detail::Owner<statreg_fiber>
{
  public:
    Fiber() noexcept
    {
        adopt(statreg_fiber_new(), [](statreg_fiber *fiber) { statreg_fiber_free(fiber); });
    }

    /* Calls `resume` with these scopes. No other thread may run the fiber until this returns. */
    template <typename Call> decltype(auto) run(Call &&resume) const
    {
        const Visit visit(native());
        return std::forward<Call>(resume)();
    }

  private:
    class Visit
    {
      public:
        explicit Visit(statreg_fiber *fiber) noexcept : previous_(statreg_fiber_switch(fiber))
        {
        }
        ~Visit()
        {
            statreg_fiber_switch(previous_);
        }
        Visit(const Visit &) = delete;
        Visit &operator=(const Visit &) = delete;

      private:
        statreg_fiber *previous_;
    };
};

} // namespace statreg

#endif
