/* The loader's sums, with their warnings and failures as complaints. */
#ifndef CLI_TOTAL_H
#define CLI_TOTAL_H

#include <statreg/sum.h>

/* `options` may be NULL. */
statreg_sum *total_new(const struct statreg_sum_options *options);

/* A directory's total. `out` may be NULL, to fold alone. */
bool read_workers(const char *path, const struct statreg_sum_options *options,
                  enum statreg_folding folding, statreg_snapshot *out,
                  struct statreg_worker_counts *counts);

#endif
