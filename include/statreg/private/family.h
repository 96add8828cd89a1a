/* Private: the macros by which statreg_*_in learns the length of an array of values. */
#ifndef STATREG_PRIVATE_FAMILY_H
#define STATREG_PRIVATE_FAMILY_H

#include <statreg/private/compiler.h>

#if defined(STATREG_GNU_) && !defined(STATREG_CHECK_HEADERS_)
#pragma GCC system_header
#endif

#include <statreg/private/preprocessor.h>
#include <statreg/snapshot.h>

STATREG_BEGIN_

struct statreg_family;

#ifndef STATREG_NO_LIBRARY_
/* `room` is the length of `values`, or SIZE_MAX if that is unknown. */
STATREG_API const void *statreg_member_(struct statreg_family *family, enum statreg_kind kind,
                                        const char *const values[], size_t room);
#endif

STATREG_END_

#ifdef __cplusplus

extern "C++" {
/* The volatile makes this the worse match for an array. */
template <typename Handle, statreg_kind kind>
inline const Handle *statreg_in_(statreg_family *family, const char *const volatile *values)
{
    return static_cast<const Handle *>(
        statreg_member_(family, kind, const_cast<const char *const *>(values), SIZE_MAX));
}

template <typename Handle, statreg_kind kind, typename Text, size_t count>
inline const Handle *statreg_in_(statreg_family *family, Text *const (&values)[count])
{
    return static_cast<const Handle *>(statreg_member_(family, kind, values, count));
}
}

#define STATREG_IN_(type, kind, ...) statreg_in_<type, kind>(__VA_ARGS__)

#else

/* An array of unknown length is compatible with every length, and a pointer with none. */
#define STATREG_FITS_(values, length)                                         \
    (__builtin_types_compatible_p(__typeof__(values), const char *[length]) | \
     __builtin_types_compatible_p(__typeof__(values), const char *const[length]))
#define STATREG_HAS_LENGTH_(values) \
    (STATREG_FITS_(values, ) && !(STATREG_FITS_(values, 1) && STATREG_FITS_(values, 2)))
/* A length of 0 is an old way to write an unknown one. */
#define STATREG_ROOM_(values)                                                                     \
    (__extension__(                                                                               \
        sizeof(__typeof__(__builtin_choose_expr(STATREG_HAS_LENGTH_(values), values, (char)0))) / \
                __SIZEOF_POINTER__                                                                \
            ?: SIZE_MAX))

/*
 * Commas in braces split an argument. Those of a compound literal for the values are expected; if
 * the second piece is not the last and is no such literal, it is part of the family's expression.
 */
#define STATREG_IN_(type, kind, ...) \
    STATREG_IN_FORM_(__VA_ARGS__, STATREG_COMMA_, )(type, kind, __VA_ARGS__)
#define STATREG_IN_FORM_(family, second, third, ...) \
    STATREG_IF_LIST_(STATREG_IN_SIZED_,              \
                     STATREG_THIRD_(third(), STATREG_IN_SIZED_, STATREG_IN_PLAIN_, ), second)
#define STATREG_IN_PLAIN_(type, kind, ...) (type##_in)(__VA_ARGS__)
#define STATREG_IN_SIZED_(type, kind, family, ...) \
    ((const type *)statreg_member_(family, kind, (__VA_ARGS__), STATREG_ROOM_((__VA_ARGS__))))

#endif

#define statreg_counter_in(...) STATREG_IN_(statreg_counter, STATREG_COUNTER, __VA_ARGS__)
#define statreg_avg_in(...) STATREG_IN_(statreg_avg, STATREG_AVG, __VA_ARGS__)
#define statreg_stddev_in(...) STATREG_IN_(statreg_stddev, STATREG_STDDEV, __VA_ARGS__)
#define statreg_detailed_in(...) STATREG_IN_(statreg_detailed, STATREG_DETAILED, __VA_ARGS__)
#define statreg_histogram_in(...) STATREG_IN_(statreg_histogram, STATREG_HISTOGRAM, __VA_ARGS__)
#define statreg_gauge_in(...) STATREG_IN_(statreg_gauge, STATREG_GAUGE, __VA_ARGS__)
#define statreg_real_gauge_in(...) STATREG_IN_(statreg_real_gauge, STATREG_REAL_GAUGE, __VA_ARGS__)
#define statreg_real_counter_in(...) \
    STATREG_IN_(statreg_real_counter, STATREG_REAL_COUNTER, __VA_ARGS__)
#define statreg_real_avg_in(...) STATREG_IN_(statreg_real_avg, STATREG_REAL_AVG, __VA_ARGS__)
#define statreg_real_stddev_in(...) \
    STATREG_IN_(statreg_real_stddev, STATREG_REAL_STDDEV, __VA_ARGS__)
#define statreg_real_histogram_in(...) \
    STATREG_IN_(statreg_real_histogram, STATREG_REAL_HISTOGRAM, __VA_ARGS__)
#define statreg_region_in(...) STATREG_IN_(statreg_region, STATREG_REGION, __VA_ARGS__)

#endif
