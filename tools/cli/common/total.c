#include "common/total.h"

#include "common/message.h"

static void pass_on(void *unused, const char *message)
{
    (void)unused;
    complain("%s", message);
}

statreg_sum *total_new(const struct statreg_sum_options *options)
{
    struct statreg_sum_options all = options ? *options : (struct statreg_sum_options){0};
    all.warn = pass_on;
    return allocated(statreg_sum_new(&all));
}

bool read_workers(const char *path, const struct statreg_sum_options *options,
                  enum statreg_folding folding, statreg_snapshot *out,
                  struct statreg_worker_counts *counts)
{
    statreg_sum *sum = total_new(options);
    *counts = (struct statreg_worker_counts){0};
    bool added = statreg_sum_add_directory(sum, path, folding, counts) == 0 ||
                 complain("%s", statreg_last_error());
    if (added && out)
        expect_success(statreg_sum_finish(sum, out));
    statreg_sum_free(sum);
    return added;
}
