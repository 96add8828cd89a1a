/* A watch is a stat whose value comes from a callback, at the start of every publish. */
#ifndef STATREG_WATCH_H
#define STATREG_WATCH_H

#include <statreg/options.h>

STATREG_BEGIN_

typedef struct statreg_watch statreg_watch;

/*
 * A gauge. `read` runs on the publishing thread, outside every lock of the library, and so on
 * several at once if several publish. It may call the library; a publish from inside it runs no
 * callbacks. It must return, not throw or jump out, and its thread is not cancelled meanwhile.
 * `options` may be NULL.
 */
STATREG_API statreg_watch *statreg_watch_new(statreg_registry *registry, const char *name,
                                             const struct statreg_options *options,
                                             int64_t (*read)(void *context), void *context);
STATREG_API statreg_watch *statreg_watch_new_real(statreg_registry *registry, const char *name,
                                                  const struct statreg_options *options,
                                                  double (*read)(void *context), void *context);

/*
 * A counter, for a total that other code keeps. It grows as that total does, from 0, so a reset
 * gives the increase. A total that has fallen has started again from 0. A negative one means
 * unknown, and changes nothing; one that the decimals cannot hold counts in
 * statreg/dropped/out_of_range. `read` is as above, but a publish that overlaps another may call it
 * twice. These calls are thread-safe; they lock and allocate.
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
 * Watches the standard series of the Prometheus clients, for the life of the registry:
 *
 *     process_cpu_seconds_total        process_open_fds
 *     process_resident_memory_bytes    process_max_fds
 *     process_virtual_memory_bytes     process_start_time_seconds
 *     process_virtual_memory_max_bytes process_threads
 *
 * One that the system does not give at this call is left out; one that fails later keeps its last
 * value. A forked child shows its own figures. Another call only adds those that are missing. If a
 * key cannot be made it gives that error, and the others work. Thread-safe; it locks and allocates.
 */
STATREG_API int statreg_watch_process(statreg_registry *registry);

/*
 * Releases the stat, and waits for other threads that are inside its callback: do not hold a lock
 * that the callback takes, or let two callbacks free each other's watch. A callback may free its
 * own, on every thread that is running it. Freeing a registry frees its watches.
 */
STATREG_API void statreg_watch_free(statreg_watch *watch);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/watch.h>
#endif

#endif
