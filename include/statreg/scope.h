/*
 * Nested timers. A scope's key in the global registry is its path: timer/step/solve. In a key, a
 * name's slashes and percent signs are written %2F and %25. The key `timer` is the root.
 *
 * Each thread has its own stack of scopes. After a thread's first visit to a path these calls are
 * lock-free, but they are not async-signal-safe. A fiber must not yield inside a scope.
 */
#ifndef STATREG_SCOPE_H
#define STATREG_SCOPE_H

#include <statreg/base.h>

STATREG_BEGIN_

/* Deeper scopes, and those with a name that no key can hold, count in statreg/dropped/scopes. */
#define STATREG_MAX_SCOPE_DEPTH 128

/*
 * Times the rest of the block, until it is left by any way out but longjmp. It is a declaration.
 * The name is copied; a literal is fastest. Begin and end are the USDT probes statreg:scope_begin,
 * with the name, and statreg:scope_end, with the name and the nanoseconds.
 */
#define STAT_SCOPE(name) STATREG_SCOPE_(name)

/*
 * For code that cannot use a block. End closes the innermost scope of that name, or with NULL the
 * innermost of any, and those still open inside it. Each scope that is closed in that way or by its
 * thread's exit, and each end that finds no scope, counts in statreg/scope_mismatches.
 */
STATREG_API void statreg_scope_begin(const char *name);
STATREG_API void statreg_scope_end(const char *name);

/* Scopes that begin, and region samples that arrive, between these calls are not recorded. */
STATREG_API void statreg_profile_pause(void);
STATREG_API void statreg_profile_resume(void);

/*
 * As statreg_restart, for timers and regions alone. An open scope goes on, and its total counts
 * from now. Regions keep their handles and targets, and warm up again.
 */
STATREG_API int statreg_profile_reset(statreg_registry *registry);

/*
 * Attaches a string to the global registry's snapshots, as the gauge metadata/<name>{value="..."}
 * with the value 1. The gauge of a string that was replaced is 0 until it goes. NULL removes it.
 */
STATREG_API int statreg_set_metadata(const char *name, const char *value);

STATREG_END_

#include <statreg/private/scope.h>

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/scope.h>
#endif

#endif
