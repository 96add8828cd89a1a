/* Private: whether the program does without the library, and what differs between compilers. */
#ifndef STATREG_PRIVATE_COMPILER_H
#define STATREG_PRIVATE_COMPILER_H

#if defined(__GNUC__) || defined(__clang__)
#define STATREG_GNU_
#endif

#if defined(STATREG_GNU_) && !defined(STATREG_CHECK_HEADERS_)
#pragma GCC system_header
#endif

/* STATREG_DISABLE may be defined as nothing, or as a word such as ON. */
#ifdef STATREG_GNU_
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wundef"
#endif
#ifdef STATREG_DISABLE
#define STATREG_NO_LIBRARY_
/* Calls still reach the library if it is linked. */
#if defined(STATREG_GNU_) && defined(__ELF__) && defined(__LP64__) && STATREG_DISABLE + 0 != 2
#define STATREG_FORWARDS_
#endif
#endif
#ifdef STATREG_GNU_
#pragma GCC diagnostic pop
#endif

#ifdef STATREG_GNU_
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
#define STATREG_ASSERT_ _Static_assert
#endif

#endif
