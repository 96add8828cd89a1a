/*
 * The live file: a process's stats, which another can read while it runs, hangs or is dead.
 *
 *     STATREG_LIVE=/run/app ./server
 *
 * The file holds the global registry, the open scopes and the flight recorder. Its figures are all
 * that the process itself has recorded: no reset or restart shows, and nothing from before a fork.
 */
#ifndef STATREG_LIVE_H
#define STATREG_LIVE_H

#include <statreg/snapshot.h>
#include <statreg/trace.h>

STATREG_BEGIN_

/* A file is named <pid>-<16 hexadecimal digits>.live. */
#define STATREG_LIVE_SUFFIX ".live"

/*
 * A program, but not a library, may define this to choose the directory itself, or NULL for none.
 * `from_environment` is STATREG_LIVE, or NULL if that is unset or the program is set-user-ID. It is
 * called once, before main and before any constructor opens a stat, and must not call statreg.
 */
#ifndef STATREG_NO_LIBRARY_
STATREG_API const char *statreg_choose_live_directory(const char *from_environment);
#elif defined(STATREG_FORWARDS_)
__attribute__((visibility("default"))) const char *
statreg_choose_live_directory(const char *from_environment);
#else
const char *statreg_choose_live_directory(const char *from_environment);
#endif

/*
 * 1 if this process has a live file that lacks nothing, and 0 if none was asked for. Otherwise the
 * -errno that kept the file from being made or from growing; the process then uses private memory.
 * A forked child makes its file at this call, unless it has recorded or published before.
 * Slots alone make no file, so a child that changes nothing else should call this.
 */
STATREG_API int statreg_live_status(void);

/*
 * A live file that is open for reading. One thread at a time may use it. No call writes to the file
 * or waits for its writer, and a failure leaves the result as it was. While a call runs it handles
 * SIGBUS, in case the file is truncated, and passes on any that is not its own.
 *
 *   -EMEDIUMTYPE  it is not a live file
 *   -ENODATA      its process has not finished making it
 *   -ENOTSUP      it is of a newer version, or of another byte order
 *   -EBADMSG      it is cut short or damaged
 *   -EAGAIN       it changed throughout a second of attempts to read one stat
 */
typedef struct statreg_live statreg_live;

STATREG_API statreg_live *statreg_live_open(const char *path);
/*
 * The file of a running process. -ESRCH if there is no such process, and -ENOENT if it has none.
 * The portable mode looks only in the caller's own live directory.
 */
STATREG_API statreg_live *statreg_live_open_process(int pid);
STATREG_API void statreg_live_free(statreg_live *live);

/* Its strings are valid until the file is freed. */
struct statreg_live_info {
    const char *path;
    const char *command; /* UTF-8 */
    int pid;             /* in the process's own namespace */
    int64_t start_ns;    /* wall clock, since 1970 */
    size_t keys;
    bool alive;      /* by a lock on the file, not by the pid. Once it is false, nothing changes. */
    bool incomplete; /* the process ran out of space, and has stats that the file lacks */
    uint64_t reserved[4];
};

STATREG_API int statreg_live_get_info(statreg_live *live, struct statreg_live_info *info);

/*
 * Replaces `out` with a cumulative snapshot. Reading the same file again is faster. Each callback
 * gauge has its last value, and a gauge statreg/live/age_seconds{key="..."}. An incomplete file has
 * the gauge statreg/live/incomplete. While its process lives and the caller may inspect it, there
 * are also the series of statreg_watch_process, fresh from the system.
 */
STATREG_API int statreg_live_read(statreg_live *live, statreg_snapshot *out);

/* Replaces the capture's events with all that the recorder holds. Their names are the capture's. */
STATREG_API int statreg_live_capture(statreg_live *live, statreg_capture *capture);

/* Later versions may add members at the end. */
struct statreg_open_scope {
    uint32_t thread;         /* as gettid(2) gave it */
    const char *thread_name; /* from statreg_trace_name_thread, or NULL */
    const char *name;
    size_t depth;     /* 0 for a thread's outermost scope */
    uint64_t open_ns; /* of a dead process, until the last time that the file has of it */
};

/* Return 0 to go on. The scope is valid during the call. */
typedef int statreg_scope_visitor(void *context, const struct statreg_open_scope *scope);

/* Visits each thread's open scopes, outermost first. Returns the first result that is not 0. */
STATREG_API int statreg_live_each_scope(statreg_live *live, statreg_scope_visitor *visit,
                                        void *context);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/live.h>
#endif

#endif
