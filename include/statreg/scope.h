/*
 * Scopes: nested timers that show where a program's time goes.
 *
 * A scope is a named stretch of code. Its path is its name after those of the scopes around it.
 * Each path has a timer in the global registry, with a key such as timer/step/solve. In a key, a
 * name's slashes and percent signs are written %2F and %25. Each thread has its own stack of open
 * scopes, as has each statreg_fiber, and a snapshot adds them up by path.
 *
 * In a snapshot, a timer's struct statreg_stat has these figures:
 *
 *     sum              the ns spent in this interval, on all threads, open scopes included
 *     count, min, max  of the scopes that ended in this interval, each at its full length
 *     parallel         it ran on several threads or fibers, ran as a task, or was merged
 *
 * A scope that stays open across publishes gives each interval its part, and the parts add up to
 * its length exactly. The key `timer` is the root. Its count is 1, and its sum is the time since
 * the last reset. In a forked child, only the forking thread's scopes are open.
 *
 * These calls are thread-safe but not async-signal-safe. After a thread's first visit to a path
 * they are lock-free. They then allocate only when a stack that uses flags, parents, fibers or
 * arguments grows deeper than it has been.
 */
#ifndef STATREG_SCOPE_H
#define STATREG_SCOPE_H

#include <statreg/base.h>

STATREG_BEGIN_

/* The greatest number of scopes that a path can have. Deeper scopes are dropped. */
#define STATREG_MAX_SCOPE_DEPTH 128

/*
 * Times the rest of the block as a scope. It is a declaration. The scope ends however the block is
 * left, except by longjmp(3): it then stays open until its parent ends.
 *
 * The name is copied, so it may be in a buffer that is reused or a plugin that is unloaded. A
 * literal of up to 64 bytes is fastest. A thread caches up to 128 children of each path, and finds
 * any others in the registry without a lock. Paths stay for the life of the process, and count
 * toward statreg_set_key_limit.
 *
 * A scope is dropped if it is too deep, if its name is empty or not UTF-8, or if its key would pass
 * 4,096 bytes or cannot be created. The scopes inside it are dropped too. Each counts in
 * statreg/dropped/scopes, and the parent keeps their time. If the clock steps back to before a
 * scope began, its length is 0 and it counts in statreg/dropped/clock.
 *
 * A scope fires two USDT probes, unless STATREG_NO_PROBES is defined:
 *
 *     statreg:scope_begin  the name
 *     statreg:scope_end    the name, the nanoseconds
 *
 * A scope that is ended by its parent or by its thread's exit fires no scope_end.
 *
 * With STATREG_TRACE_SOURCES defined, the scope's span in a trace has its file and line.
 * STATREG_DISABLE removes this macro, and STATREG_DISABLE=2 removes this header's functions too.
 */
#define STAT_SCOPE(name) STATREG_SCOPE_(name)

/*
 * Begin and end a scope in code that cannot use a block. Names and limits are as for STAT_SCOPE.
 *
 * statreg_scope_end ends the thread's innermost scope of that name, or with NULL the innermost of
 * any name. Mistakes count in statreg/scope_mismatches, with the labels `scope` and `cause`:
 *
 *     not_ended    the scope was still open when one around it ended, so it was ended too
 *     not_open     an end found no such scope on its thread, and changed nothing
 *     thread_exit  the scope was ended by its thread's exit
 *     fiber_freed  the scope was ended by statreg_fiber_free
 *
 * A dropped scope has no name to match, so while any are open, each end closes the innermost of
 * them. The end of a STAT_SCOPE that was recorded closes them all.
 *
 * Whatever begins after a scope was left open nests in it, which makes false paths. So each time a
 * scope is found left open, the next 32 new paths beneath its name are in doubt. A process may make
 * 256 doubtful paths. Further ones are dropped, and count in statreg/dropped/tangled_scopes as well
 * as statreg/dropped/scopes.
 *
 * A call that is not inlined, such as one from another language, fires its probe under the provider
 * libstatreg instead of statreg.
 */
STATREG_API void statreg_scope_begin(const char *name);
STATREG_API void statreg_scope_end(const char *name);

/* The flags of STAT_SCOPE_WITH and STAT_SCOPE_UNDER. A scope with any other flag is dropped. */
enum {
    /*
     * Also records the thread's CPU time, in an avg such as statreg/scope_cpu{path="/step/solve"}.
     * That costs two system calls. The whole CPU time arrives when the scope ends, so in one
     * interval it can exceed the timer's sum. It leaves out tasks on other threads.
     */
    STATREG_SCOPE_CPU = 1,
    /*
     * Folds recursion: if the path already has a scope of this name, the new one counts there
     * instead of going deeper. The timer counts every call, its sum is that of the outermost calls,
     * and its extremes are of whole calls. With eval, call, eval open, the clock of `call` stands
     * still while the inner `eval` runs. So each self time is what it would be without folding.
     */
    STATREG_SCOPE_FOLD = 2,
};

/* A place in the tree of timers. It lasts as long as the process, and any thread may use it. */
typedef struct statreg_path statreg_path;

/*
 * Returns the path of the caller's innermost recorded scope, for STAT_SCOPE_UNDER. With no scope
 * open it returns the root. It returns NULL if it is out of memory.
 */
STATREG_API const statreg_path *statreg_scope_path(void);

/* Times the rest of the block with flags: STATREG_SCOPE_CPU, STATREG_SCOPE_FOLD or both. */
#define STAT_SCOPE_WITH(name, flags) STATREG_SCOPE_UNDER_(STATREG_NO_PATH_, name, flags)

/*
 * Begin a scope under another scope's path, as for a task on a worker thread. The macro times the
 * rest of the block, and statreg_scope_end ends the function's scope.
 *
 * `parent` comes from statreg_scope_path, and its scope need not be open. NULL means the caller's
 * innermost scope. Until the new scope ends, the caller's open scopes gain no time, unless they are
 * part of `parent`.
 *
 * The parent's own timer does not change. So its tasks can have more time than it has, and its self
 * time is then 0. A reader of the live file raises the parent's sum to that of its children.
 */
#define STAT_SCOPE_UNDER(parent, name, flags) STATREG_SCOPE_UNDER_(parent, name, flags)
STATREG_API void statreg_scope_begin_under(const statreg_path *parent, const char *name,
                                           unsigned flags);

/*
 * The stack of scopes of one fiber or coroutine. Its paths start at the root. One thread may use it
 * at a time.
 */
typedef struct statreg_fiber statreg_fiber;

/*
 * Create and free a fiber's stack of scopes. Both may allocate, and statreg_fiber_new returns NULL
 * if it cannot. Free a fiber only once other threads have switched away from it. Its open scopes
 * then end, and count in statreg/scope_mismatches.
 */
STATREG_API statreg_fiber *statreg_fiber_new(void);
STATREG_API void statreg_fiber_free(statreg_fiber *fiber);

/*
 * Gives the calling thread the scopes of `fiber`, or with NULL its own. It returns the fiber whose
 * scopes the thread had before. Call it at each switch, before another thread can resume the fiber
 * that is left. It takes time in proportion to the number of open scopes.
 *
 * The scopes of the fiber that is left stay open. When it is resumed they gain the time that it
 * waited, but no CPU time. In a trace, a scope that was switched out is an async span.
 */
STATREG_API statreg_fiber *statreg_fiber_switch(statreg_fiber *fiber);

/*
 * Pause and resume the recording of scopes and regions, in every thread. A scope that begins during
 * a pause is not recorded, but one that is already open goes on. Samples and work that a region is
 * given during a pause are ignored, and use none of its warm-up. Neither call locks or allocates.
 */
STATREG_API void statreg_profile_pause(void);
STATREG_API void statreg_profile_resume(void);

/*
 * Zeroes a registry's timers and regions for every reader. statreg_restart does the same for every
 * kind of stat.
 *
 * An open scope goes on, and its time counts from the reset. So does that of the global registry's
 * root, even if no scope was ever opened. Regions keep their keys, handles and warm-up targets, and
 * warm up again. A publish with STATREG_RESET, by contrast, does not repeat a warm-up.
 */
STATREG_API int statreg_profile_reset(statreg_registry *registry);

/*
 * Attaches a string to the global registry's snapshots. It appears as the gauge
 * metadata/<name>{value="..."}, with the value 1. The library sets no metadata of its own, and
 * never records the command line.
 *
 * Setting a name again replaces its string, and NULL removes it. The old string's gauge reads 0
 * until every reader has reset, and then goes. Metadata survives statreg_profile_reset,
 * statreg_restart and STATREG_RESET. STATREG_RESET_GAUGES hides it from that reader until it is set
 * again.
 */
STATREG_API int statreg_set_metadata(const char *name, const char *value);

STATREG_END_

#include <statreg/private/scope.h>

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/scope.h>
#endif

#endif
