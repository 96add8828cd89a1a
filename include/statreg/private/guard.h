/* Private: what STAT_IN_FLIGHT expands to. */
#ifndef STATREG_PRIVATE_GUARD_H
#define STATREG_PRIVATE_GUARD_H

#include <statreg/private/compiler.h>

#if defined(STATREG_GNU_) && !defined(STATREG_CHECK_HEADERS_)
#pragma GCC system_header
#endif

#include <statreg/handle.h>
#include <statreg/private/preprocessor.h>

/* C would only warn of a pointer to another kind. */
#ifdef __cplusplus
#define STATREG_ONLY_GAUGE_(gauge) (gauge)
#else
#define STATREG_ONLY_GAUGE_(gauge) \
    (STATREG_EXTENSION_ _Generic((gauge), statreg_gauge * : (gauge), const statreg_gauge * : (gauge)))
#endif

#ifndef STATREG_DISABLE

STATREG_INLINE_ const statreg_gauge *statreg_guard_begin_(const statreg_gauge *gauge)
{
    statreg_gauge_add(gauge, 1);
    return gauge;
}

STATREG_INLINE_ void statreg_guard_end_(const statreg_gauge *const *gauge)
{
    statreg_gauge_add(*gauge, -1);
}

#define STATREG_IN_FLIGHT_FIELD_(group, field) STATREG_IN_FLIGHT_(&(group).field)
#define STATREG_IN_FLIGHT_(gauge) \
    STATREG_IN_FLIGHT_AS_(STATREG_PASTE_(statreg_guard_, __COUNTER__), gauge)
#define STATREG_IN_FLIGHT_AS_(guard, gauge) STATREG_IN_FLIGHT_NOW_(guard, gauge)
#define STATREG_IN_FLIGHT_NOW_(guard, gauge)                                                \
    const statreg_gauge *const guard __attribute__((cleanup(statreg_guard_end_), unused)) = \
        statreg_guard_begin_(STATREG_ONLY_GAUGE_(gauge)) STATREG_NO_JUMP_PAST_(guard)

#else

#define STATREG_IN_FLIGHT_FIELD_(group, field) (0 ? (void)&(group).field : (void)0)
#define STATREG_IN_FLIGHT_(gauge) (0 ? (void)STATREG_ONLY_GAUGE_(gauge) : (void)0)

#endif

#endif
