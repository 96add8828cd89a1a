/* A histogram's buckets. Automatic ones are at most 1/64 of their values wide. */
#ifndef SRG_BUCKETS_H
#define SRG_BUCKETS_H

#include <statreg/snapshot.h>

enum {
    SRG_MAX_BINS = 59 * 64 /* more than the automatic buckets, and than STATREG_MAX_BUCKETS */
};

/* For a value that is not negative, and options that are checked. */
size_t srg_bucket_of(const struct statreg_options *options, int64_t value);

/* The least value that a bucket holds. */
static inline int64_t srg_bucket_floor(const struct statreg_stat *stat, size_t index)
{
    return index ? (int64_t)((uint64_t)statreg_stat_bucket_bound(stat, index - 1) + 1) : 0;
}

#endif
