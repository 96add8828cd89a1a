/* Publishing: a reader copies a registry's figures into a snapshot. */
#ifndef STATREG_READER_H
#define STATREG_READER_H

#include <statreg/base.h>

STATREG_BEGIN_

/* Start this reader's next interval from zero. Gauges keep their values. */
#define STATREG_RESET 1U
/* Show this reader each gauge as 0 from now until the gauge is next updated. */
#define STATREG_RESET_GAUGES 2U
/* Run no callback of a gauge, which then shows what its last run gave. */
#define STATREG_SKIP_GAUGE_CALLBACKS 4U

/*
 * Replaces `out` with what the registry's default reader has not yet reset. It includes every
 * update that finished before the call, and never waits for a stalled update. It can wait for a
 * thread that is creating or releasing a key. A snapshot that is reused needs no allocation unless
 * keys or buckets were added. A failure leaves `out` as it was and resets nothing.
 */
STATREG_API int statreg_publish(statreg_registry *registry, statreg_snapshot *out, unsigned flags);

/* A reader's resets are invisible to other readers. Until its first, it sees all ever recorded. */
typedef struct statreg_reader statreg_reader;

struct statreg_reader_options {
    /* It shows only the keys that pass statreg_key_matches, in combine.h. */
    const char *const *patterns STATREG_OPTIONAL_;
    size_t pattern_count STATREG_OPTIONAL_;

    /*
     * The reader will never reset, as with a Prometheus scrape, so it is done with a released key
     * after showing it once. Other readers keep such a key until they reset.
     */
    bool cumulative STATREG_OPTIONAL_;

    uint64_t reserved[4] STATREG_OPTIONAL_;
};

/* `options` may be NULL. */
STATREG_API statreg_reader *statreg_reader_new(statreg_registry *registry,
                                               const struct statreg_reader_options *options);
STATREG_API void statreg_reader_free(statreg_reader *reader);

/* As statreg_publish, for this reader. */
STATREG_API int statreg_reader_publish(statreg_reader *reader, statreg_snapshot *out,
                                       unsigned flags);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/reader.h>
#endif

#endif
