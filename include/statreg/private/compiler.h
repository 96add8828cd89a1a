/* Private: whether the program does without the library, and what differs between compilers. */
#ifndef STATREG_PRIVATE_COMPILER_H
#define STATREG_PRIVATE_COMPILER_H

/* STATREG_DISABLE may be defined as nothing or as a word, which must not draw -Wundef. */
#if defined(__GNUC__) && !defined(STATREG_CHECK_HEADERS_)
#pragma GCC system_header
#endif

/* Where there can be no library, there are no other files' stats for a call to reach. */
#ifdef STATREG_DISABLE
#if !defined(__GNUC__) || !defined(__LP64__) || defined(_WIN32) || STATREG_DISABLE + 0 == 2
#define STATREG_NO_LIBRARY_
#endif
#endif

#ifdef __GNUC__
#define STATREG_EXTENSION_ __extension__
#define STATREG_MAYBE_UNUSED_ __attribute__((unused))
#define STATREG_ALWAYS_INLINE_ __attribute__((always_inline))
#define STATREG_FUNCTION_ static __inline__ __attribute__((unused))
#else
#define STATREG_EXTENSION_
#define STATREG_MAYBE_UNUSED_
#define STATREG_ALWAYS_INLINE_
#define STATREG_FUNCTION_ static inline
#endif

#ifdef __cplusplus
#define STATREG_ASSERT_ static_assert
#else
#define STATREG_ASSERT_ STATREG_EXTENSION_ _Static_assert
#endif

#endif
