/* A watch is a gauge whose value comes from a callback, at the start of every publish. */
#ifndef STATREG_WATCH_H
#define STATREG_WATCH_H

#include <statreg/options.h>

STATREG_BEGIN_

typedef struct statreg_watch statreg_watch;

/*
 * `read` runs on the publishing thread, outside every lock of the library, and so on several at
 * once if several publish. It may call the library; a publish from inside it runs no callbacks.
 * It must return, not throw or jump out, and its thread is not cancelled meanwhile. `options` may
 * be NULL.
 */
STATREG_API statreg_watch *statreg_watch_new(statreg_registry *registry, const char *name,
                                             const struct statreg_options *options,
                                             int64_t (*read)(void *context), void *context);
STATREG_API statreg_watch *statreg_watch_new_real(statreg_registry *registry, const char *name,
                                                  const struct statreg_options *options,
                                                  double (*read)(void *context), void *context);

/*
 * Releases the gauge, and waits for other threads that are inside its callback: do not hold a lock
 * that the callback takes, or let two callbacks free each other's watch. A callback may free its
 * own, on every thread that is running it. Freeing a registry frees its watches.
 */
STATREG_API void statreg_watch_free(statreg_watch *watch);

STATREG_END_

#endif
