/*
 * A family is a name whose label values are known only when it is updated:
 *
 *     statreg_family *replies = statreg_family_new(statreg_global(), STATREG_COUNTER, "replies",
 *                                                  (const char *[]){"method", "code"}, 2, NULL);
 *     statreg_counter_add(statreg_counter_in(replies, (const char *[]){"GET", "200"}), 1);
 */
#ifndef STATREG_FAMILY_H
#define STATREG_FAMILY_H

#include <statreg/handle.h>
#include <statreg/snapshot.h>

STATREG_BEGIN_

typedef struct statreg_family statreg_family;

/*
 * Creates no key, and takes any kind but STATREG_TIMER. `options` may be NULL; any labels in it are
 * added to every member. Members last until the family is freed.
 */
STATREG_API statreg_family *statreg_family_new(statreg_registry *registry, enum statreg_kind kind,
                                               const char *name, const char *const label_names[],
                                               size_t label_count,
                                               const struct statreg_options *options);

/*
 * The same, but a publish releases the members that have not been looked up for `idle_ms`, unless
 * that is 0. Their keys go once every reader in use has had their last counts, and start from
 * nothing if they return after that. Update it with STAT_IN or statreg_family_open: a member that
 * statreg_*_in has given out never expires. Thread-safe; it locks and allocates.
 */
STATREG_API statreg_family *
statreg_family_new_expiring(statreg_registry *registry, enum statreg_kind kind, const char *name,
                            const char *const label_names[], size_t label_count,
                            const struct statreg_options *options, uint64_t idle_ms);

/* Releases every member. Call it before the registry is freed. */
STATREG_API void statreg_family_free(statreg_family *family);

/*
 * Opens a handle of the caller's own, as in &counter.handle, on the member with these values. Its
 * key stays until statreg_release, even if the member expires or the family is freed. It gives
 * -EINVAL unless `value_count` is the family's number of labels, and -EPROTOTYPE for another kind.
 * A failure counts in statreg/dropped, and leaves the handle harmless. Thread-safe, and not
 * async-signal-safe. Lock-free if the member exists; else it locks and allocates.
 */
STATREG_API int statreg_family_open(struct statreg_handle *handle, statreg_family *family,
                                    enum statreg_kind kind, const char *const values[],
                                    size_t value_count);

/*
 * The member with these values, one for each of the family's label names and in their order.
 * Lock-free once the member exists. The handle is the family's: keep it for as long as that lives,
 * and do not release it. It is never NULL. After a failure it is harmless, and statreg_last_error()
 * explains.
 *
 * An array that is too short is such a failure, since each of these is also a macro that passes on
 * an array's length. Behind a pointer it cannot be seen: statreg_family_open takes a count.
 */
STATREG_API const statreg_counter *statreg_counter_in(statreg_family *family,
                                                      const char *const values[]);
STATREG_API const statreg_avg *statreg_avg_in(statreg_family *family, const char *const values[]);
STATREG_API const statreg_stddev *statreg_stddev_in(statreg_family *family,
                                                    const char *const values[]);
STATREG_API const statreg_detailed *statreg_detailed_in(statreg_family *family,
                                                        const char *const values[]);
STATREG_API const statreg_histogram *statreg_histogram_in(statreg_family *family,
                                                          const char *const values[]);
STATREG_API const statreg_gauge *statreg_gauge_in(statreg_family *family,
                                                  const char *const values[]);
STATREG_API const statreg_real_gauge *statreg_real_gauge_in(statreg_family *family,
                                                            const char *const values[]);
STATREG_API const statreg_real_counter *statreg_real_counter_in(statreg_family *family,
                                                                const char *const values[]);
STATREG_API const statreg_real_avg *statreg_real_avg_in(statreg_family *family,
                                                        const char *const values[]);
STATREG_API const statreg_real_stddev *statreg_real_stddev_in(statreg_family *family,
                                                              const char *const values[]);
STATREG_API const statreg_real_histogram *statreg_real_histogram_in(statreg_family *family,
                                                                    const char *const values[]);
STATREG_API const statreg_region *statreg_region_in(statreg_family *family,
                                                    const char *const values[]);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/family.h>
#endif
#if !defined(STATREG_NO_LIBRARY_) || defined(STATREG_FORWARDS_) || defined(__cplusplus)
#include <statreg/private/family.h>
#endif

#endif
