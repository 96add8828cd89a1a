/* Publishing: a reader copies a registry's figures into a snapshot. */
#ifndef STATREG_READER_H
#define STATREG_READER_H

#include <statreg/base.h>

STATREG_BEGIN_

/*
 * The flags of a publish. With none, the reader's next snapshot includes these counts again.
 *
 * - STATREG_RESET starts this reader's next interval from zero. Gauges keep their values.
 * - STATREG_RESET_GAUGES makes this reader's later snapshots show each gauge as 0, until the gauge
 *   is next updated.
 * - STATREG_SKIP_GAUGE_CALLBACKS runs no callback of a gauge, which then shows what its last run
 *   gave.
 */
#define STATREG_RESET 1U
#define STATREG_RESET_GAUGES 2U
#define STATREG_SKIP_GAUGE_CALLBACKS 4U

/*
 * Copies a registry's figures into a snapshot. It replaces `out` with what the registry's default
 * reader has not yet reset. Nothing else may use `out` meanwhile. A snapshot that is reused needs
 * no allocation unless keys or buckets were added. A failure leaves `out` as it was, and resets
 * nothing.
 *
 * The snapshot includes every update that finished before the call, and a publish never waits for a
 * stalled update. A thread that is stalled in an update may hold back its own samples of that one
 * stat, until the first publish after it moves. Two stats may be read moments apart.
 *
 * Publishes take turns, even those of different registries. A publish may also have to wait for a
 * thread that is creating or releasing a key, since all such threads share one lock. It needs that
 * lock only in these cases:
 *
 * - The registry has gained a key since its last publish.
 * - Released keys are due to be removed.
 * - The registry has, or has had, a watch or an expiring family.
 */
STATREG_API int statreg_publish(statreg_registry *registry, statreg_snapshot *out, unsigned flags);

/*
 * One consumer of a registry's figures. Its resets are invisible to other readers. Until its first
 * reset, it sees all that was ever recorded.
 */
typedef struct statreg_reader statreg_reader;

/* The options of statreg_reader_new. Every member is optional. */
struct statreg_reader_options {
    /*
     * The reader shows only the keys that pass statreg_key_matches. A pattern must match the whole
     * key with its labels, so "replies*" shows a family and "replies" does not.
     */
    const char *const *patterns STATREG_OPTIONAL_;
    size_t pattern_count STATREG_OPTIONAL_;

    /*
     * The reader will never reset, as with a Prometheus scrape, so it is done with a released key
     * after showing it once. Other readers keep such a key until they reset.
     */
    bool cumulative STATREG_OPTIONAL_;

    uint64_t reserved[4] STATREG_OPTIONAL_;
};

/*
 * Make and free a reader. `options` may be NULL. Free a reader that is not in use, since released
 * keys wait for it.
 */
STATREG_API statreg_reader *statreg_reader_new(statreg_registry *registry,
                                               const struct statreg_reader_options *options);
STATREG_API void statreg_reader_free(statreg_reader *reader);

/*
 * Copies the figures that this reader has not yet reset into a snapshot. In all else it is like
 * statreg_publish. A cumulative reader refuses STATREG_RESET with -EINVAL.
 */
STATREG_API int statreg_reader_publish(statreg_reader *reader, statreg_snapshot *out,
                                       unsigned flags);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/reader.h>
#endif

#endif
