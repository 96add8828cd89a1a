#include "kinds/process.h"

#include <sys/param.h>

#include "base/error.h"
#include "kinds/kinds.h"

const struct srg_process_series srg_process_series[] = {
    [SRG_CPU_NS] = {"process_cpu_seconds_total",
                    STATREG_REAL_COUNTER,
                    {.help = "Processor time used, in user and system mode",
                     .unit = "seconds",
                     .decimals = 6}},
    [SRG_RESIDENT_BYTES] = {"process_resident_memory_bytes",
                            STATREG_GAUGE,
                            {.help = "Memory that is resident", .unit = "bytes"}},
    [SRG_VIRTUAL_BYTES] = {"process_virtual_memory_bytes",
                           STATREG_GAUGE,
                           {.help = "Address space in use", .unit = "bytes"}},
    [SRG_MOST_VIRTUAL_BYTES] = {"process_virtual_memory_max_bytes",
                                STATREG_REAL_GAUGE,
                                {.help = "The limit on address space", .unit = "bytes"}},
    [SRG_OPEN_DESCRIPTORS] = {"process_open_fds", STATREG_GAUGE, {.help = "Open file descriptors"}},
    [SRG_MOST_DESCRIPTORS] = {"process_max_fds",
                              STATREG_GAUGE,
                              {.help = "The limit on open file descriptors"}},
    /* It has no unit, since it is no duration. */
    [SRG_START_NS] = {"process_start_time_seconds",
                      STATREG_REAL_GAUGE,
                      {.help = "When the process started, in seconds since 1970"}},
    [SRG_THREADS] = {"process_threads", STATREG_GAUGE, {.help = "Threads in the process"}},
};

bool srg_process_word(int pid, enum srg_usage usage, int64_t *word)
{
    uint64_t amount;
    if (!srg_usage_of(pid, usage, &amount))
        return false;
    uint64_t thousands = amount / 1000;
    if (usage == SRG_CPU_NS)
        *word = (int64_t)thousands;
    else if (usage == SRG_START_NS)
        *word = statreg_real_bits_((double)thousands / 1e6);
    else if (srg_process_series[usage].kind == STATREG_REAL_GAUGE)
        *word = statreg_real_bits_((double)amount);
    else
        *word = (int64_t)MIN(amount, INT64_MAX);
    return true;
}

static bool measure_process(const statreg_watch *watch, int64_t *word)
{
    const struct srg_process_series *series = watch->context;
    return srg_process_word(0, (enum srg_usage)(series - srg_process_series), word);
}

int statreg_watch_process(statreg_registry *registry)
{
    if (!registry)
        return srg_no_registry();
    int error = 0;
    for (size_t i = 0; i < SRG_USAGES; i++) {
        const struct srg_process_series *series = &srg_process_series[i];
        const statreg_watch pattern = {
            .measure = measure_process, .context = (void *)series, .of_process = true};
        if (measure_process(&pattern, &(int64_t){0}) &&
            !srg_watch_new(registry, series->kind, series->name, &series->options, pattern))
            error = statreg_last_error_code();
    }
    return error;
}
