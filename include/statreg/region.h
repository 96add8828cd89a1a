/*
 * A region is a named timer with a warm-up count and units of work. Its name is its key.
 *
 * The first `warmup` samples, over all threads, are only counted. In a struct statreg_stat,
 * `warmups` is their number, and the count, sum, min and max are those of the later samples, in ns.
 * statreg_stat_rate gives the work for each second of that sum.
 */
#ifndef STATREG_REGION_H
#define STATREG_REGION_H

#include <statreg/clock.h>
#include <statreg/handle.h>
#include <statreg/private/preprocessor.h>

STATREG_BEGIN_

/*
 * Opens a handle on a region, as statreg_counter_open does on a counter. The option `warmup` says
 * how many of the first samples, over all threads, are only counted. A later open may raise it, but
 * never lowers it.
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
 * counts only in statreg/dropped/region_time, and uses none of the warm-up.
 *
 * During the warm-up these calls are lock-free. After it they are wait-free, and write nothing that
 * threads share.
 */
STATREG_API void statreg_region_record(const statreg_region *region, int64_t ns);
STATREG_API void statreg_region_record_seconds(const statreg_region *region, double seconds);

/*
 * Adds to the work that a region has done, such as bytes or rows. Work counts during the warm-up
 * too, but not while the profile is paused. It stops at 2^64 - 1, and that counts in
 * statreg/dropped/work. The call is wait-free.
 */
STATREG_API void statreg_region_add_work(const statreg_region *region, uint64_t units);

/*
 * Times the rest of the block for a `const statreg_region *`. The region gains nothing until the
 * block is left. It is a declaration, which no goto or case may pass. STATREG_DISABLE compiles it
 * away.
 */
#define STAT_REGION(region) STATREG_REGION_(region)

STATREG_END_

#include <statreg/private/region.h>

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/region.h>
#endif

#endif
