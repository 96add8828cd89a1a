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

/*
 * The end of a live file's name, which is <pid>-<16 hexadecimal digits>.live. The file has mode
 * 0600, and is never made through a link or over another file. It stays when its process ends.
 */
#define STATREG_LIVE_SUFFIX ".live"

/*
 * Chooses the directory of the live file, if the program defines this function. A library must not.
 *
 * Return the directory, or NULL for no file. `from_environment` is STATREG_LIVE, or NULL if that is
 * unset or the program is set-user-ID. The function is called once, before main and before any
 * constructor opens a stat, and must not call statreg.
 *
 * Choose a directory in memory. On a disk, writing the pages back can stall an update, and a full
 * copy-on-write file system can break even the space that the library has reserved.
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
 * Tells whether this process has a live file.
 *
 * It returns 1 if the file lacks nothing, and 0 if none was asked for. Otherwise it returns the
 * -errno that kept the file from being made or from growing. The process then uses private memory.
 * If it had no room at all, it leaves a file of one zero byte, which reads as incomplete and empty.
 *
 * A forked child has a file of its own, which starts from zero. Inside the child, the values are
 * inherited as ever, but the recorder's events are not. The child makes its file when it first
 * records, opens a key, publishes or calls this function, and its other threads wait for that. So a
 * child that only calls exec leaves nothing behind. Call this in a child that will lose the right
 * to write to the directory. Also call it in one that uses only slots, or gauges compiled against
 * version 1.0, since those make no file.
 *
 * With a live file, a fork copies every key and adds up every thread's stats. That is slow with
 * very many stats, and posix_spawn(3) avoids it.
 *
 * A process may close its descriptors, change directory and drop privileges. If it has lost both
 * the descriptor and the right to open the file, the file can still grow by at least 4 MiB, on
 * Linux 5.14 and later.
 */
STATREG_API int statreg_live_status(void);

/*
 * A live file that is open for reading.
 *
 * One thread at a time may use it. No call writes to the file or waits for its writer, and a
 * failure leaves the result as it was. While a call runs it handles SIGBUS, in case the file is
 * truncated, and passes on any that is not its own. Nothing in the file is trusted, but damage that
 * leaves possible figures cannot be noticed.
 *
 *     -EMEDIUMTYPE  it is not a live file
 *     -ENODATA      its process has not finished making it
 *     -ENOTSUP      it is of a newer version, or of another byte order
 *     -EBADMSG      it is cut short or damaged
 *     -EAGAIN       it changed throughout a second of attempts to read one stat
 */
typedef struct statreg_live statreg_live;

/* Opens a live file for reading, by its path. statreg_live(3) lists the errors. */
STATREG_API statreg_live *statreg_live_open(const char *path);

/*
 * Opens the live file of a running process.
 *
 * It fails with -ESRCH if there is no such process, and with -ENOENT if that has no file. The
 * portable mode looks only in the caller's own live directory.
 */
STATREG_API statreg_live *statreg_live_open_process(int pid);

/* Closes a live file that was open for reading. The file itself stays. */
STATREG_API void statreg_live_close(statreg_live *live);

/* Describes a live file and its process. The strings are valid until the file is freed. */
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

/* Tells whose file this is, and whether that process still lives. */
STATREG_API int statreg_live_get_info(statreg_live *live, struct statreg_live_info *info);

/*
 * Replaces `out` with all that the file's process has recorded.
 *
 * Reading the same file again is faster. No reset or restart in the process shows, so a total falls
 * only if the program subtracts. The snapshot differs from a publish in the process in these ways:
 *
 * - An update that is under way is left out. If it was moving a minimum or a maximum, that extreme
 *   may be unknown.
 * - A timer has the scopes that have ended. One that is still open has the time of those inside it.
 * - A callback's gauge or counter has what the last publish found. For a gauge,
 *   statreg/live/age_seconds{key="..."} says how old that is.
 * - The counters statreg/dropped/... arrive with the process's next publish.
 * - While the process lives and the caller may inspect it, the series of statreg_watch_process are
 *   there, fresh from the system. A dead process has only those that it published itself.
 * - If the process ran out of space, there is a gauge statreg/live/incomplete.
 * - A released key stays, unless it is a gauge. A later key of that name goes on from its figures.
 *
 * Past the registry's limit on released keys, the oldest are added together, so that the file stops
 * growing and no count is lost. A key with labels goes to name{statreg_released="true"}. Any other
 * counter goes to statreg/live/released_total, and any other stat adds its number of samples to
 * statreg/live/released_samples. If keys keep going that way during four attempts at a reading,
 * that one reading may miss some of them or count them twice.
 */
STATREG_API int statreg_live_read(statreg_live *live, statreg_snapshot *out);

/* Replaces the capture's events with all that the recorder holds. Their names are the capture's. */
STATREG_API int statreg_live_capture(statreg_live *live, statreg_capture *capture);

/* A scope that a thread has begun and not ended. Later versions may add members at the end. */
struct statreg_open_scope {
    uint32_t thread;         /* as gettid(2) gave it */
    const char *thread_name; /* from statreg_trace_name_thread, or NULL */
    const char *name;
    size_t depth;     /* 0 for a thread's outermost scope */
    uint64_t open_ns; /* of a dead process, until the last time that the file has of it */
};

/* Is shown one open scope, which is valid during the call. Return 0 to go on. */
typedef int statreg_scope_visitor(void *context, const struct statreg_open_scope *scope);

/* Visits each thread's open scopes, outermost first. Returns the first result that is not 0. */
STATREG_API int statreg_live_each_scope(statreg_live *live, statreg_scope_visitor *visit,
                                        void *context);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/live.h>
#endif

#endif
