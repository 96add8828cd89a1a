/*
 * Making snapshots without a registry: from other snapshots, or stat by stat.
 *
 * These calls allocate, but take no lock of the library's and touch no thread's stats. Nothing else
 * may use the snapshot or the builder that a call changes. A call that fails changes nothing.
 */
#ifndef STATREG_COMBINE_H
#define STATREG_COMBINE_H

#include <statreg/snapshot.h>

STATREG_BEGIN_

/* Replaces `into` with the stats and the info of `from`. */
STATREG_API int statreg_snapshot_copy(statreg_snapshot *into, const statreg_snapshot *from);

/*
 * Adds the snapshot of another source, such as another process.
 *
 * Counts, sums and buckets add up, and details are matched by name. A gauge takes the value in
 * `from`, and a timer that ran in both becomes parallel. The info becomes that of the time that
 * both cover. It takes time linear in the keys, and a failure changes nothing.
 *
 *     -EPROTOTYPE  a key differs in its kind, unit, buckets, `decimals` or `range`.
 *                  Having no unit differs from having one.
 *     -EEXIST      flat keys would collide, as those of counter "x/sum" and avg "x" do
 */
STATREG_API int statreg_snapshot_merge(statreg_snapshot *into, const statreg_snapshot *from);

/*
 * Turns a snapshot of totals into that of the interval since an earlier one of the same reader.
 *
 * Counts, sums, variances and buckets are exact, and gauges keep their values. An extreme that may
 * date from before the interval is marked in `unknown`. The info gets the interval's length, and
 * `reset`. It takes time linear in the keys.
 *
 * A stat whose total fell has restarted, so it stays as it is, as do keys that `earlier` lacks. So
 * do all stats if the info shows that `later` began after `earlier`. It gives -EPROTOTYPE where
 * statreg_snapshot_merge would.
 */
STATREG_API int statreg_snapshot_subtract(statreg_snapshot *later, const statreg_snapshot *earlier);

/* Keeps the stats whose keys pass statreg_key_matches. */
STATREG_API int statreg_snapshot_filter(statreg_snapshot *snapshot, const char *const patterns[],
                                        size_t count);

/*
 * Tells whether a key passes a list of patterns.
 *
 * The patterns are those of fnmatch(3), where * also matches a slash. One that starts with !
 * excludes. The last pattern that matches the key decides. A key that none matches passes only if
 * every pattern excludes.
 */
STATREG_API bool statreg_key_matches(const char *key, const char *const patterns[], size_t count);

/* Gathers stats, in any order, into a snapshot. Adding one costs the same however many it has. */
typedef struct statreg_builder statreg_builder;

/* Makes an empty builder, or frees one with the stats that it still has. */
STATREG_API statreg_builder *statreg_builder_new(void);
STATREG_API void statreg_builder_free(statreg_builder *builder);

/*
 * Copies a stat into a builder.
 *
 * The caller may have filled the stat in. Its key is spelt from `name` and the labels, and `key`
 * and `options` may be NULL. It fails as statreg_add does, and in these ways:
 *
 *     -EEXIST  the builder has that key already
 *     -EINVAL  `key` is not what `name` and the labels spell
 *     -EDOM    the stat's figures contradict each other
 */
STATREG_API int statreg_builder_add(statreg_builder *builder, const struct statreg_stat *stat);

/*
 * Adds another source's stat to a builder.
 *
 * It is like statreg_builder_add, but a key that the builder has already is merged, as by
 * statreg_snapshot_merge.
 */
STATREG_API int statreg_builder_merge(statreg_builder *builder, const struct statreg_stat *stat);

/*
 * Adds a later interval of the same source to a builder.
 *
 * It is like statreg_builder_merge, but makes no timer parallel.
 */
STATREG_API int statreg_builder_merge_interval(statreg_builder *builder,
                                               const struct statreg_stat *stat);

/*
 * Gives the stat that a builder has for a key so far, or -ENOENT.
 *
 * The stat's pointers are valid until the builder changes.
 */
STATREG_API int statreg_builder_find(const statreg_builder *builder, const char *key,
                                     struct statreg_stat *stat);

/*
 * Moves a builder's stats into `out`, in place of those that it had.
 *
 * The builder is then empty, and `out` keeps its info.
 */
STATREG_API int statreg_builder_finish(statreg_builder *builder, statreg_snapshot *out);

/*
 * Turns a timer's key into that of its child `name`.
 *
 * "timer/load" and "a/b" give "timer/load/a%2Fb". The root's key is "timer". It gives -ENAMETOOLONG
 * if the result would not fit.
 */
STATREG_API int statreg_timer_key_append(char key[STATREG_MAX_KEY + 1], const char *name);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/combine.h>
#endif

#endif
