/*
 * Errors, versions, and the conventions of every statreg header.
 *
 * - A function that returns int gives -errno on failure, and 0 unless it names another result. One
 *   that returns a pointer gives NULL on failure. Either way statreg_last_error() explains, and
 *   statreg_last_error_code() has the -errno.
 * - Every `_free` takes NULL. Elsewhere a pointer may be NULL only where its comment says so.
 * - Strings and arrays are copied, so the caller's may go away after the call.
 * - Unless its comment says otherwise, a function is thread-safe, may allocate, may wait for a
 *   lock, and is not async-signal-safe. Nothing may use an object while it is being freed or
 *   released.
 * - "Wait-free" marks an update that takes no lock. A thread's first update of a stat may map
 *   memory. Its later ones make no allocation and no system call, with the exceptions that
 *   statreg_counter_add lists.
 * - With STATREG_DISABLE, the program needs no library. Without one, or if the macro is defined as
 *   2, functions do nothing: calls succeed, and all that they give is empty.
 * - Members named `reserved` must be zero. Names that end in an underscore are private, and so is
 *   all else that only the headers in private/ name.
 */
#ifndef STATREG_BASE_H
#define STATREG_BASE_H

#include <statreg/private/compiler.h>

#if !defined(STATREG_NO_LIBRARY_) && (!defined(__LP64__) || defined(_WIN32))
#error "statreg needs a 64-bit POSIX system"
#endif

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Errors that the library gives and that not every system names. */
#ifndef EMEDIUMTYPE
#define EMEDIUMTYPE ENOEXEC
#endif
#ifndef EREMOTEIO
#define EREMOTEIO ECONNABORTED
#endif
#ifndef ENODATA
#define ENODATA 9919 /* as libc++ has it there */
#endif

/* The version of these headers. A minor version only adds. */
#define STATREG_VERSION_MAJOR 1
#define STATREG_VERSION_MINOR 1

#ifdef STATREG_NO_LIBRARY_
#define STATREG_API STATREG_FUNCTION_
#else
#define STATREG_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
#define STATREG_BEGIN_ extern "C" {
#define STATREG_END_ }
/* Lets C++ name a few members in an initialiser without a warning about the others. */
#define STATREG_OPTIONAL_ = {}
#else
#define STATREG_BEGIN_
#define STATREG_END_
#define STATREG_OPTIONAL_
#endif

STATREG_BEGIN_

/* A set of stats, each under its key. statreg_global gives the one that most programs use. */
typedef struct statreg_registry statreg_registry;

/* A copy of the figures of some stats. statreg_publish fills one. */
typedef struct statreg_snapshot statreg_snapshot;

/* Gives the version of the library in use, such as "1.0.0". */
STATREG_API const char *statreg_version(void);

/*
 * Tell why this thread's last failing call failed. statreg_last_error gives the reason as text, or
 * "" if no call has failed. statreg_last_error_code gives the -errno, or 0.
 *
 * Ask straight after the failure. As with errno, the thread's next call may change both, even if it
 * succeeds.
 */
STATREG_API const char *statreg_last_error(void);
STATREG_API int statreg_last_error_code(void);

/*
 * Makes `reason` this thread's last error, and returns `error`. It is for add-ons and callbacks.
 * The string is not copied, so it should be a literal or a buffer of this thread's.
 */
STATREG_API int statreg_fail(int error, const char *reason);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/base.h>
#endif

#endif
