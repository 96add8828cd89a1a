#include "side.h"

STAT_GROUP(module_stats, STAT_EXPORTED(loads), STAT_STDDEV_EXPORTED(samples));
static STAT_GLOBAL(module_stats, module, "module");

__attribute__((constructor)) static void record_before_main(void)
{
    STAT_EVENT(module, loads);
    STAT_EVENT(module, samples, -3);
    STAT_EVENT(module, samples, 5);
}

static int open_group(struct summed_stats *stats, statreg_registry *registry, const char *instance)
{
    return summed_stats_init_in(stats, registry, instance, NULL, 0);
}

#define CALL_BY_ADDRESS(function, ...)                        \
    do {                                                      \
        __typeof__(function) *volatile address = &(function); \
        address(__VA_ARGS__);                                 \
    } while (0)

static void record(const struct summed_stats *stats, struct sample sample, enum way way)
{
    if (way == BY_EVENT) {
        record_events(stats, sample);
        return;
    }
    if (way == BY_HANDLE) {
        statreg_counter_add(&stats->total, sample.value);
        statreg_avg_record(&stats->mean, sample.value);
        statreg_stddev_record(&stats->spread, sample.value);
        statreg_detailed_add(&stats->parts, sample.value, sample.detail);
        statreg_histogram_record(&stats->sizes, sample.size);
        statreg_histogram_record(&stats->steps, sample.size);
    } else {
        CALL_BY_ADDRESS(statreg_counter_add, &stats->total, sample.value);
        CALL_BY_ADDRESS(statreg_avg_record, &stats->mean, sample.value);
        CALL_BY_ADDRESS(statreg_stddev_record, &stats->spread, sample.value);
        CALL_BY_ADDRESS(statreg_detailed_add, &stats->parts, sample.value, sample.detail);
        CALL_BY_ADDRESS(statreg_histogram_record, &stats->sizes, sample.size);
        CALL_BY_ADDRESS(statreg_histogram_record, &stats->steps, sample.size);
    }
    statreg_region_record(&stats->kernel, sample.size);
}

static void in_durations(const struct summed_stats *stats, size_t detail, block_body *body,
                         void *context)
{
    STAT_DURATION(*stats, total);
    STAT_DURATION(*stats, mean, 1, 2, 3, 4, -5);
    STAT_DURATION(*stats, spread);
    STAT_DURATION(*stats, parts, detail);
    STAT_DURATION(*stats, sizes);
    STAT_DURATION(*stats, steps);
    STAT_DURATION(*stats, kernel);
    body(context);
}

static void in_region(const statreg_region *region, block_body *body, void *context)
{
    STAT_REGION(region);
    body(context);
}

static void in_scope(const char *name, block_body *body, void *context)
{
    STAT_SCOPE(name);
    body(context);
}

static void in_literal_scopes(block_body *body, void *context)
{
    STAT_SCOPE("a");
    statreg_scope_begin("literal");
    {
        STAT_SCOPE("a name of several words");
        body(context);
    }
    statreg_scope_end("literal");
}

static void begin(const char *name)
{
    statreg_scope_begin(name);
}

static void end(const char *name)
{
    statreg_scope_end(name);
}

static uint64_t now(void)
{
    return statreg_now();
}

static int open_others(struct other_stats *stats, statreg_registry *registry,
                       const struct statreg_label *label)
{
    return other_stats_init_in(stats, registry, "other", label, label != NULL);
}

static void record_others(const struct other_stats *stats, int64_t value, size_t cause,
                          enum way way)
{
    if (way == BY_EVENT) {
        STAT_EVENT(*stats, level, value);
        STAT_EVENT(*stats, tide, value);
        STAT_EVENT(*stats, ratio, (double)value / 4);
        STAT_EVENT(*stats, bounded, value);
        STAT_EVENT(*stats, causes, value, cause);
        STAT_EVENT(*stats, mark, value, cause);
        return;
    }
    statreg_gauge_set(&stats->level, value);
    statreg_gauge_set(&stats->tide, value);
    statreg_real_gauge_set(&stats->ratio, (double)value / 4);
    statreg_histogram_record(&stats->bounded, value);
    statreg_detailed_add(&stats->causes, value, cause);
}

/* A probe's note gives a tracer the address of this symbol. */
#define RAISE(name)                                                                                \
    do {                                                                                           \
        extern volatile uint16_t statreg_##name##_semaphore __attribute__((visibility("hidden"))); \
        statreg_##name##_semaphore = (uint16_t)(statreg_##name##_semaphore + step);                \
    } while (0)

static void raise_semaphores(int step)
{
    RAISE(total);
    RAISE(mean);
    RAISE(spread);
    RAISE(parts);
    RAISE(sizes);
    RAISE(steps);
    RAISE(kernel);
    RAISE(scope_begin);
    RAISE(scope_end);
}

extern const struct side SIDE;
const struct side SIDE = {
    .minor_version = STATREG_VERSION_MINOR,
    .open = open_group,
    .release = summed_stats_release,
    .record = record,
    .in_durations = in_durations,
    .in_region = in_region,
    .in_scope = in_scope,
    .in_literal_scopes = in_literal_scopes,
    .begin = begin,
    .end = end,
    .now = now,
    .open_others = open_others,
    .record_others = record_others,
    .raise_semaphores = raise_semaphores,
};
