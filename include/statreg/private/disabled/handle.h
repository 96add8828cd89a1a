/* Private: what the functions of handle.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_API int statreg_counter_open(statreg_counter *counter, statreg_registry *registry,
                                     const char *name, const struct statreg_options *options)
{
    STATREG_CLEAR_(counter);
    return 0;
}

STATREG_API int statreg_avg_open(statreg_avg *avg, statreg_registry *registry, const char *name,
                                 const struct statreg_options *options)
{
    STATREG_CLEAR_(avg);
    return 0;
}

STATREG_API int statreg_stddev_open(statreg_stddev *stddev, statreg_registry *registry,
                                    const char *name, const struct statreg_options *options)
{
    STATREG_CLEAR_(stddev);
    return 0;
}

STATREG_API int statreg_detailed_open(statreg_detailed *detailed, statreg_registry *registry,
                                      const char *name, const struct statreg_options *options)
{
    STATREG_CLEAR_(detailed);
    return 0;
}

STATREG_API int statreg_histogram_open(statreg_histogram *histogram, statreg_registry *registry,
                                       const char *name, const struct statreg_options *options)
{
    STATREG_CLEAR_(histogram);
    return 0;
}

STATREG_API int statreg_gauge_open(statreg_gauge *gauge, statreg_registry *registry,
                                   const char *name, const struct statreg_options *options)
{
    STATREG_CLEAR_(gauge);
    return 0;
}

STATREG_API int statreg_real_gauge_open(statreg_real_gauge *gauge, statreg_registry *registry,
                                        const char *name, const struct statreg_options *options)
{
    STATREG_CLEAR_(gauge);
    return 0;
}

STATREG_API int statreg_real_counter_open(statreg_real_counter *counter, statreg_registry *registry,
                                          const char *name, const struct statreg_options *options)
{
    STATREG_CLEAR_(counter);
    return 0;
}

STATREG_API int statreg_real_avg_open(statreg_real_avg *avg, statreg_registry *registry,
                                      const char *name, const struct statreg_options *options)
{
    STATREG_CLEAR_(avg);
    return 0;
}

STATREG_API int statreg_real_stddev_open(statreg_real_stddev *stddev, statreg_registry *registry,
                                         const char *name, const struct statreg_options *options)
{
    STATREG_CLEAR_(stddev);
    return 0;
}

STATREG_API int statreg_real_histogram_open(statreg_real_histogram *histogram,
                                            statreg_registry *registry, const char *name,
                                            const struct statreg_options *options)
{
    STATREG_CLEAR_(histogram);
    return 0;
}

STATREG_API void statreg_release(struct statreg_handle *handle)
{
    STATREG_CLEAR_(handle);
}

STATREG_API int statreg_set_details(const statreg_detailed *detailed, const char *const names[],
                                    size_t count)
{
    return 0;
}

STATREG_API void statreg_counter_add(const statreg_counter *counter, int64_t n)
{
}

STATREG_API void statreg_avg_record(const statreg_avg *avg, int64_t sample)
{
}

STATREG_API void statreg_stddev_record(const statreg_stddev *stddev, int64_t sample)
{
}

STATREG_API void statreg_histogram_record(const statreg_histogram *histogram, int64_t sample)
{
}

STATREG_API void statreg_real_counter_add(const statreg_real_counter *counter, double n)
{
}

STATREG_API void statreg_real_avg_record(const statreg_real_avg *avg, double sample)
{
}

STATREG_API void statreg_real_stddev_record(const statreg_real_stddev *stddev, double sample)
{
}

STATREG_API void statreg_real_histogram_record(const statreg_real_histogram *histogram,
                                               double sample)
{
}

STATREG_API void statreg_detailed_add(const statreg_detailed *detailed, int64_t n, size_t index)
{
}

STATREG_API void statreg_gauge_set(const statreg_gauge *gauge, int64_t value)
{
}

STATREG_API void statreg_real_gauge_set(const statreg_real_gauge *gauge, double value)
{
}

STATREG_API void statreg_gauge_add(const statreg_gauge *gauge, int64_t n)
{
}

STATREG_API void statreg_real_gauge_add(const statreg_real_gauge *gauge, double n)
{
}

STATREG_API void statreg_record_duration(const struct statreg_handle *handle, int64_t ns)
{
}

STATREG_API void statreg_record_since(const struct statreg_handle *handle, uint64_t start)
{
}
