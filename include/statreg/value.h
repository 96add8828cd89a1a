/*
 * Reading one stat without a publish, as a program does that sheds load. The cost follows the
 * number of threads, and not of keys.
 *
 * A reading has every update that finished before the call, since the key was made or its registry
 * restarted. No reader's resets show in it, it changes no reader's figures, and it runs no
 * callback. These calls are thread-safe, but not async-signal-safe.
 */
#ifndef STATREG_VALUE_H
#define STATREG_VALUE_H

#include <statreg/handle.h>
#include <statreg/snapshot.h>

STATREG_BEGIN_

/*
 * Give the value of one counter or gauge, whatever readers have reset. They neither block nor
 * allocate. A handle that is not open gives 0.
 */
STATREG_API int64_t statreg_counter_value(const statreg_counter *counter);
STATREG_API double statreg_real_counter_value(const statreg_real_counter *counter);
STATREG_API int64_t statreg_gauge_value(const statreg_gauge *gauge);
STATREG_API double statreg_real_gauge_value(const statreg_real_gauge *gauge);

/*
 * Reads a handle of any type: statreg_read(&latency.handle, storage, &stat). `storage` becomes a
 * cumulative snapshot of that stat alone, without exemplars; `stat`, unless NULL, points into it.
 *
 * It waits for a publish that is under way, and may allocate; reading one key into the same storage
 * again is cheapest. Like a publish, it leaves a stalled writer's latest samples for later. -EBADF
 * for a handle that is not open. A failure changes neither result.
 */
STATREG_API int statreg_read(const struct statreg_handle *handle, statreg_snapshot *storage,
                             struct statreg_stat *stat);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/value.h>
#endif

#endif
