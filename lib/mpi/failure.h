/* Explanations that are put together at run time. Each thread has room for one. */
#ifndef SRG_MPI_FAILURE_H
#define SRG_MPI_FAILURE_H

#include <errno.h>
#include <statreg/base.h>

enum {
    SRG_REASON_SIZE = 320
};

static inline int srg_mpi_no_memory(void)
{
    statreg_fail(-ENOMEM, "out of memory");
    return -ENOMEM;
}

/* As statreg_fail, but copies `reason`. */
int srg_fail_copying(int error, const char reason[SRG_REASON_SIZE]);

/* Adds the start of `key` to the last explanation, and returns `error`. */
int srg_blame_key(int error, const char *key);

#endif
