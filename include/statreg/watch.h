/* A watch is a stat whose value comes from a callback, at the start of every publish. */
#ifndef STATREG_WATCH_H
#define STATREG_WATCH_H

#include <statreg/options.h>

STATREG_BEGIN_

/* A stat whose value comes from a callback, at the start of every publish. */
typedef struct statreg_watch statreg_watch;

/*
 * Make a gauge whose value comes from a callback. `options` may be NULL.
 *
 * `read` runs at the start of every publish, on the publishing thread, whatever the reader's
 * patterns. So it runs on several threads at once if several publish. It must return, not throw or
 * jump out, and its thread is not cancelled meanwhile.
 *
 * It runs outside the registry's locks, so it may call the library, create keys and take your own
 * locks. A publish from inside it runs no callbacks. A reporter or a window makes one publish at a
 * time, so a slow callback delays that reporter's other sinks, or that window's other ticks.
 */
STATREG_API statreg_watch *statreg_watch_new(statreg_registry *registry, const char *name,
                                             const struct statreg_options *options,
                                             int64_t (*read)(void *context), void *context);
STATREG_API statreg_watch *statreg_watch_new_real(statreg_registry *registry, const char *name,
                                                  const struct statreg_options *options,
                                                  double (*read)(void *context), void *context);

/*
 * Make a counter that follows a total which other code keeps. It grows as that total does, from 0,
 * so a reset gives the increase.
 *
 * A total that has fallen has started again from 0, so all of its new value counts. A negative one
 * means unknown, and changes nothing. One that the decimals cannot hold counts in
 * statreg/dropped/out_of_range.
 *
 * `read` runs as for statreg_watch_new, but a publish that overlaps another may call it twice.
 */
STATREG_API statreg_watch *statreg_watch_new_counter(statreg_registry *registry, const char *name,
                                                     const struct statreg_options *options,
                                                     int64_t (*read)(void *context), void *context);
STATREG_API statreg_watch *statreg_watch_new_real_counter(statreg_registry *registry,
                                                          const char *name,
                                                          const struct statreg_options *options,
                                                          double (*read)(void *context),
                                                          void *context);

/*
 * Adds the process's standard series, which Prometheus dashboards expect. They stay for the life of
 * the registry:
 *
 *     process_cpu_seconds_total        process_open_fds
 *     process_resident_memory_bytes    process_max_fds
 *     process_virtual_memory_bytes     process_start_time_seconds
 *     process_virtual_memory_max_bytes process_threads
 *
 * One that the system does not give at this call is left out; one that fails later keeps its last
 * value. With no limit on address space, process_virtual_memory_max_bytes is 2^64. A forked child
 * shows its own figures.
 *
 * Another call only adds those that are missing. If a key cannot be made it gives that error, and
 * the others work.
 */
STATREG_API int statreg_watch_process(statreg_registry *registry);

/*
 * Frees a watch, and releases its stat. It waits for other threads that are inside the callback. So
 * do not hold a lock that the callback takes, or let two callbacks free each other's watch. A
 * callback may free its own, on every thread that is running it. Freeing a registry frees its
 * watches.
 */
STATREG_API void statreg_watch_free(statreg_watch *watch);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/watch.h>
#endif

#endif
