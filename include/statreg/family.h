/*
 * Families: stats whose label values are known only at the update. Each set of values has a stat of
 * its own, which is called a member.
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

/* A name with label names, and one stat for each set of label values that has been used. */
typedef struct statreg_family statreg_family;

/*
 * Makes a family of any kind but STATREG_TIMER. It creates no key until a member is looked up.
 * `options` may be NULL; any labels in it are added to every member. Members last until the family
 * is freed.
 */
STATREG_API statreg_family *statreg_family_new(statreg_registry *registry, enum statreg_kind kind,
                                               const char *name, const char *const label_names[],
                                               size_t label_count,
                                               const struct statreg_options *options);

/*
 * Makes a family whose idle members go away. Use it where label values come and go, as clients do.
 * The arguments are those of statreg_family_new, and an `idle_ms` of 0 means never.
 *
 * A publish releases each member that has not been looked up for `idle_ms`. The member's key goes
 * once every reader in use has had its last counts, and a gauge's value goes with it. If the member
 * returns after that, it starts from nothing. An update that races with expiry still counts.
 *
 * - Update the family with STAT_IN or statreg_family_open. A member that statreg_counter_in or its
 *   like has given out never expires, since that handle lasts as long as the family.
 * - Only a publish expires members, so a program with nothing but a live file keeps them all.
 * - A reader that stops publishing stops expiry, once three quarters of the limit on released keys
 *   wait for it. So a forked child should free the readers that it inherits. statreg_set_key_limit
 *   bounds the keys in any case.
 */
STATREG_API statreg_family *
statreg_family_new_expiring(statreg_registry *registry, enum statreg_kind kind, const char *name,
                            const char *const label_names[], size_t label_count,
                            const struct statreg_options *options, uint64_t idle_ms);

/* Frees a family, and releases every member. Call it before the registry is freed. */
STATREG_API void statreg_family_free(statreg_family *family);

/*
 * Opens a handle of the caller's own on the member with these values. Pass it as in
 * &counter.handle. Its key stays until statreg_release, even if the member expires or the family is
 * freed.
 *
 * It gives -EINVAL unless `value_count` is the family's number of labels, and -EPROTOTYPE for
 * another kind. A failure counts in statreg/dropped, and leaves the handle harmless. The call is
 * lock-free if the member exists; else it locks and allocates.
 */
STATREG_API int statreg_family_open(struct statreg_handle *handle, statreg_family *family,
                                    enum statreg_kind kind, const char *const values[],
                                    size_t value_count);

/*
 * Give the member of a family that has these label values. Pass one value for each of the family's
 * label names, in their order. The first lookup of some values creates their key, under a lock.
 * Later ones are lock-free.
 *
 * The handle is the family's: keep it for as long as the family lives, and do not release it. It is
 * never NULL. A lookup that fails, as for a value that is not UTF-8, gives a harmless handle and
 * counts in statreg/dropped. statreg_last_error() explains.
 *
 * An array that is too short is such a failure, since each of these is also a macro that passes on
 * an array's length. If all that you have is a pointer, use statreg_family_open, which takes a
 * count and checks it.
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
