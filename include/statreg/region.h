/*
 * A region is a named timer with a warm-up count and work units. Its name is its key. The first
 * `warmup` samples, over all threads, are only counted. Opening it again may raise that target.
 */
#ifndef STATREG_REGION_H
#define STATREG_REGION_H

#include <statreg/clock.h>
#include <statreg/handle.h>
#include <statreg/private/preprocessor.h>

STATREG_BEGIN_

/*
 * Opens a handle on a region, as statreg_counter_open does on a counter. The option `warmup` says
 * how many of the first samples, over all threads, are only counted. A later open may raise it.
 */
STATREG_API int statreg_region_open(statreg_region *region, statreg_registry *registry,
                                    const char *name, const struct statreg_options *options);

/*
 * Finds or creates a region, which then stays for the life of the registry. Lock-free once it
 * exists. Do not release the handle. It is never NULL. After a failure it is harmless, and
 * statreg_last_error() explains.
 */
STATREG_API const statreg_region *statreg_region_named(statreg_registry *registry,
                                                       const char *name);

/*
 * Record a duration that was measured elsewhere. One that is negative, not finite or beyond 2^63 ns
 * counts only in statreg/dropped/region_time. They are wait-free once the warm-up is over, and
 * lock-free before.
 */
STATREG_API void statreg_region_record(const statreg_region *region, int64_t ns);
STATREG_API void statreg_region_record_seconds(const statreg_region *region, double seconds);

/*
 * Adds to the work that a region has done, such as bytes or rows. Work counts during the warm-up
 * too, but not while the profile is paused. It stops at 2^64 - 1, and that counts in
 * statreg/dropped/work. The call is wait-free.
 */
STATREG_API void statreg_region_add_work(const statreg_region *region, uint64_t units);

/* Times the rest of the block for a `const statreg_region *`. It is a declaration. */
#define STAT_REGION(region) STATREG_REGION_(region)

STATREG_END_

#include <statreg/private/region.h>

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/region.h>
#endif

#endif
