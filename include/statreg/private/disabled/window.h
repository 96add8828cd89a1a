/* Private: what the functions of window.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_API statreg_window *statreg_window_new(statreg_registry *registry,
                                               const struct statreg_window_options *options)
{
    return STATREG_DUMMY_(statreg_window);
}

STATREG_API void statreg_window_free(statreg_window *window)
{
}

STATREG_API int statreg_window_set_length(statreg_window *window, uint64_t length_ms)
{
    return 0;
}

STATREG_API int statreg_window_tick(statreg_window *window)
{
    return 0;
}

STATREG_API int statreg_window_add(statreg_window *window, const statreg_snapshot *snapshot)
{
    return 0;
}

STATREG_API struct statreg_sink statreg_window_sink(statreg_window *window)
{
    struct statreg_sink none = STATREG_ZERO_;
    return none;
}

STATREG_API int statreg_window_read(statreg_window *window, uint64_t last_ms, statreg_snapshot *out)
{
    return 0;
}
