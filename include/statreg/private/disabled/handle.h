/* Private: what the functions of handle.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(core, int, statreg_counter_open,
              (statreg_counter * counter, statreg_registry *registry, const char *name,
               const struct statreg_options *options),
              (counter, registry, name, options))
{
    STATREG_CLEAR_(counter);
    return 0;
}

STATREG_STUB_(core, int, statreg_avg_open,
              (statreg_avg * avg, statreg_registry *registry, const char *name,
               const struct statreg_options *options),
              (avg, registry, name, options))
{
    STATREG_CLEAR_(avg);
    return 0;
}

STATREG_STUB_(core, int, statreg_stddev_open,
              (statreg_stddev * stddev, statreg_registry *registry, const char *name,
               const struct statreg_options *options),
              (stddev, registry, name, options))
{
    STATREG_CLEAR_(stddev);
    return 0;
}

STATREG_STUB_(core, int, statreg_detailed_open,
              (statreg_detailed * detailed, statreg_registry *registry, const char *name,
               const struct statreg_options *options),
              (detailed, registry, name, options))
{
    STATREG_CLEAR_(detailed);
    return 0;
}

STATREG_STUB_(core, int, statreg_histogram_open,
              (statreg_histogram * histogram, statreg_registry *registry, const char *name,
               const struct statreg_options *options),
              (histogram, registry, name, options))
{
    STATREG_CLEAR_(histogram);
    return 0;
}

STATREG_STUB_(core, int, statreg_gauge_open,
              (statreg_gauge * gauge, statreg_registry *registry, const char *name,
               const struct statreg_options *options),
              (gauge, registry, name, options))
{
    STATREG_CLEAR_(gauge);
    return 0;
}

STATREG_STUB_(core, int, statreg_real_gauge_open,
              (statreg_real_gauge * gauge, statreg_registry *registry, const char *name,
               const struct statreg_options *options),
              (gauge, registry, name, options))
{
    STATREG_CLEAR_(gauge);
    return 0;
}

STATREG_STUB_(core, int, statreg_real_counter_open,
              (statreg_real_counter * counter, statreg_registry *registry, const char *name,
               const struct statreg_options *options),
              (counter, registry, name, options))
{
    STATREG_CLEAR_(counter);
    return 0;
}

STATREG_STUB_(core, int, statreg_real_avg_open,
              (statreg_real_avg * avg, statreg_registry *registry, const char *name,
               const struct statreg_options *options),
              (avg, registry, name, options))
{
    STATREG_CLEAR_(avg);
    return 0;
}

STATREG_STUB_(core, int, statreg_real_stddev_open,
              (statreg_real_stddev * stddev, statreg_registry *registry, const char *name,
               const struct statreg_options *options),
              (stddev, registry, name, options))
{
    STATREG_CLEAR_(stddev);
    return 0;
}

STATREG_STUB_(core, int, statreg_real_histogram_open,
              (statreg_real_histogram * histogram, statreg_registry *registry, const char *name,
               const struct statreg_options *options),
              (histogram, registry, name, options))
{
    STATREG_CLEAR_(histogram);
    return 0;
}

STATREG_STUB_(core, void, statreg_release, (struct statreg_handle * handle), (handle))
{
    STATREG_CLEAR_(handle);
}

STATREG_STUB_(core, int, statreg_set_details,
              (const statreg_detailed *detailed, const char *const names[], size_t count),
              (detailed, names, count))
{
    return 0;
}

STATREG_STUB_(core, void, statreg_counter_add, (const statreg_counter *counter, int64_t n),
              (counter, n))
{
}

STATREG_STUB_(core, void, statreg_avg_record, (const statreg_avg *avg, int64_t sample),
              (avg, sample))
{
}

STATREG_STUB_(core, void, statreg_stddev_record, (const statreg_stddev *stddev, int64_t sample),
              (stddev, sample))
{
}

STATREG_STUB_(core, void, statreg_histogram_record,
              (const statreg_histogram *histogram, int64_t sample), (histogram, sample))
{
}

STATREG_STUB_(core, void, statreg_real_counter_add, (const statreg_real_counter *counter, double n),
              (counter, n))
{
}

STATREG_STUB_(core, void, statreg_real_avg_record, (const statreg_real_avg *avg, double sample),
              (avg, sample))
{
}

STATREG_STUB_(core, void, statreg_real_stddev_record,
              (const statreg_real_stddev *stddev, double sample), (stddev, sample))
{
}

STATREG_STUB_(core, void, statreg_real_histogram_record,
              (const statreg_real_histogram *histogram, double sample), (histogram, sample))
{
}

STATREG_STUB_(core, void, statreg_detailed_add,
              (const statreg_detailed *detailed, int64_t n, size_t index), (detailed, n, index))
{
}

STATREG_STUB_(core, void, statreg_gauge_set, (const statreg_gauge *gauge, int64_t value),
              (gauge, value))
{
}

STATREG_STUB_(core, void, statreg_real_gauge_set, (const statreg_real_gauge *gauge, double value),
              (gauge, value))
{
}

STATREG_STUB_(core, void, statreg_gauge_add, (const statreg_gauge *gauge, int64_t n), (gauge, n))
{
}

STATREG_STUB_(core, void, statreg_real_gauge_add, (const statreg_real_gauge *gauge, double n),
              (gauge, n))
{
}

STATREG_STUB_(core, void, statreg_record_duration,
              (const struct statreg_handle *handle, int64_t ns), (handle, ns))
{
}

STATREG_STUB_(core, void, statreg_record_since,
              (const struct statreg_handle *handle, uint64_t start), (handle, start))
{
}
