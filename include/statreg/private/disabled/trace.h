/* Private: what the functions of trace.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(core, int, statreg_trace_start, (size_t ring_events), (ring_events))
{
    return 0;
}

STATREG_STUB_(core, void, statreg_trace_stop, (void), ())
{
}

STATREG_STUB_(core, void, statreg_trace_set_types, (unsigned types), (types))
{
}

STATREG_STUB_(core, void, statreg_trace_instant, (const char *name), (name))
{
}

STATREG_STUB_(core, void, statreg_trace_counter, (const char *name, double value), (name, value))
{
}

STATREG_STUB_(core, int, statreg_trace_name_thread, (const char *name), (name))
{
    return 0;
}

STATREG_STUB_(core, statreg_token, statreg_span_begin, (const char *name), (name))
{
    statreg_token none = STATREG_ZERO_;
    return none;
}

STATREG_STUB_(core, void, statreg_span_end, (statreg_token token), (token))
{
}

STATREG_STUB_(core, statreg_token, statreg_flow_begin, (const char *name), (name))
{
    statreg_token none = STATREG_ZERO_;
    return none;
}

STATREG_STUB_(core, void, statreg_flow_end, (statreg_token token), (token))
{
}

STATREG_STUB_(core, statreg_device *, statreg_device_new,
              (const char *name, uint64_t ticks_per_second), (name, ticks_per_second))
{
    return STATREG_DUMMY_(statreg_device);
}

STATREG_STUB_(core, void, statreg_device_free, (statreg_device * device), (device))
{
}

STATREG_STUB_(core, int, statreg_device_calibrate,
              (statreg_device * device, uint64_t ticks, uint64_t now_ns), (device, ticks, now_ns))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_device_span,
              (statreg_device * device, const char *name, uint64_t start_ticks, uint64_t end_ticks),
              (device, name, start_ticks, end_ticks))
{
    return 0;
}

STATREG_STUB_(core, statreg_capture *, statreg_capture_new, (void), ())
{
    return STATREG_DUMMY_(statreg_capture);
}

STATREG_STUB_(core, void, statreg_capture_free, (statreg_capture * capture), (capture))
{
}

STATREG_STUB_(core, int, statreg_capture_take, (statreg_capture * capture), (capture))
{
    return 0;
}

STATREG_STUB_(core, size_t, statreg_capture_count, (const statreg_capture *capture), (capture))
{
    return 0;
}

STATREG_STUB_(core, uint64_t, statreg_capture_lost, (const statreg_capture *capture), (capture))
{
    return 0;
}

STATREG_STUB_(core, const struct statreg_event *, statreg_capture_at,
              (const statreg_capture *capture, size_t index), (capture, index))
{
    return NULL;
}

STATREG_STUB_(core, int, statreg_capture_write, (const statreg_capture *capture, FILE *stream),
              (capture, stream))
{
    return 0;
}

STATREG_STUB_(core, void, statreg_trace_arguments,
              (const struct statreg_argument *arguments, size_t count), (arguments, count))
{
}

STATREG_STUB_(core, void, statreg_trace_source, (const char *file, int line), (file, line))
{
}

STATREG_STUB_(core, void, statreg_span_end_with,
              (statreg_token token, const struct statreg_argument *arguments, size_t count),
              (token, arguments, count))
{
}

STATREG_STUB_(core, const struct statreg_event *, statreg_capture_unfinished,
              (const statreg_capture *capture, size_t index), (capture, index))
{
    return NULL;
}

STATREG_STUB_(core, int, statreg_capture_limit,
              (statreg_capture * capture, uint64_t from_ns, uint64_t to_ns),
              (capture, from_ns, to_ns))
{
    return 0;
}
