/*
 * Nested timers. A scope's key in the global registry is its path: timer/step/solve. In a key, a
 * name's slashes and percent signs are written %2F and %25. The key `timer` is the root.
 *
 * Each thread has its own stack of scopes, and so has each statreg_fiber. These calls are
 * thread-safe but not async-signal-safe. After a thread's first visit to a path they are lock-free,
 * and allocate only when a stack with flags, parents or switches grows deeper than it has been.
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

/* A scope with any other flag is dropped. */
enum {
    /*
     * Also records its thread's CPU time, when it ends, in the avg
     * statreg/scope_cpu{path="/step/solve"}. That costs two system calls.
     */
    STATREG_SCOPE_CPU = 1,
    /*
     * If its path already has a scope of that name, it counts there instead of going deeper. The
     * scopes from that one inward stand still until it ends, so no time is counted twice.
     */
    STATREG_SCOPE_FOLD = 2,
};

/* A place in the tree of timers. It lasts as long as the process, and any thread may use it. */
typedef struct statreg_path statreg_path;

/* That of the innermost recorded scope, or else the root. NULL if out of memory. */
STATREG_API const statreg_path *statreg_scope_path(void);

/*
 * As STAT_SCOPE and statreg_scope_begin, with flags. A scope goes under `parent`, which need not be
 * open, or with NULL under the innermost scope. Open scopes that are not on the way to `parent`
 * stand still until it ends.
 */
#define STAT_SCOPE_WITH(name, flags) STATREG_SCOPE_UNDER_(STATREG_NO_PATH_, name, flags)
#define STAT_SCOPE_UNDER(parent, name, flags) STATREG_SCOPE_UNDER_(parent, name, flags)
STATREG_API void statreg_scope_begin_under(const statreg_path *parent, const char *name,
                                           unsigned flags);

/* The scopes of a fiber or coroutine, which start at the root. One thread may use it at a time. */
typedef struct statreg_fiber statreg_fiber;

/*
 * Both may allocate. Free a fiber only once other threads have switched away from it. Scopes that
 * are still open end, and count in statreg/scope_mismatches.
 */
STATREG_API statreg_fiber *statreg_fiber_new(void);
STATREG_API void statreg_fiber_free(statreg_fiber *fiber);

/*
 * Gives the calling thread the scopes of `fiber`, or with NULL its own, and returns whose it had.
 * Call it at each switch, before another thread can resume the fiber that is left. That fiber's
 * scopes stay open: they gain the time until it is resumed, but no CPU time.
 */
STATREG_API statreg_fiber *statreg_fiber_switch(statreg_fiber *fiber);

/* Scopes that begin, and region samples that arrive, between these calls are not recorded. */
STATREG_API void statreg_profile_pause(void);
STATREG_API void statreg_profile_resume(void);

/*
 * As statreg_restart, for timers and regions alone. An open scope goes on, and its total counts
 * from now, as does the root of the global registry. Regions keep their handles and targets, and
 * warm up again.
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
