#include "common/cpu_time.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/message.h"

struct worker_cpu_time {
    int64_t used;
    char name[];
};

static int cpu_times_by_name(const void *a, const void *b)
{
    return strcmp(((const struct worker_cpu_time *)a)->name,
                  ((const struct worker_cpu_time *)b)->name);
}

/* A program's own stat of that name may be of another kind, and is left as it is. */
static bool find_time(const statreg_snapshot *snapshot, struct statreg_stat *stat)
{
    return statreg_snapshot_find(snapshot, "process_cpu_seconds_total", stat) == 0 &&
           stat->kind == STATREG_REAL_COUNTER && stat->value >= 0;
}

static int64_t capped_sum(int64_t a, int64_t b)
{
    return a + MIN(b, INT64_MAX - a);
}

void cpu_time_visit(struct cpu_time *cpu, const char *name, const statreg_snapshot *snapshot)
{
    size_t size = strlen(name) + 1;
    struct worker_cpu_time *worker = allocated(malloc(sizeof *worker + size));
    memcpy(worker->name, name, size);
    struct worker_cpu_time **old = tfind(worker, &cpu->known, cpu_times_by_name);
    int64_t before = old ? (*old)->used : 0;
    struct statreg_stat stat;
    worker->used = find_time(snapshot, &stat) ? MAX(before, stat.value) : before;
    cpu->increase = capped_sum(cpu->increase, worker->used - before);
    allocated(tsearch(worker, &cpu->seen, cpu_times_by_name));
}

void cpu_time_end_reading(struct cpu_time *cpu, bool whole)
{
    tdestroy(whole ? cpu->known : cpu->seen, free);
    if (whole) {
        cpu->known = cpu->seen;
        cpu->total = capped_sum(cpu->total, cpu->increase);
    }
    cpu->seen = NULL;
    cpu->increase = 0;
}

void cpu_time_make_up(struct cpu_time *cpu, const statreg_snapshot *total, statreg_builder *more)
{
    struct statreg_stat stat;
    if (!find_time(total, &stat))
        return;
    cpu->total = MAX(cpu->total, stat.value);
    stat.value = cpu->total - stat.value;
    expect_success(statreg_builder_add(more, &stat));
}
