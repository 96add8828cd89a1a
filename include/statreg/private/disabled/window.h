/* Private: what the functions of window.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(core, statreg_window *, statreg_window_new,
              (statreg_registry * registry, const struct statreg_window_options *options),
              (registry, options))
{
    return STATREG_DUMMY_(statreg_window);
}

STATREG_STUB_(core, void, statreg_window_free, (statreg_window * window), (window))
{
}

STATREG_STUB_(core, int, statreg_window_set_length, (statreg_window * window, uint64_t length_ms),
              (window, length_ms))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_window_tick, (statreg_window * window), (window))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_window_add,
              (statreg_window * window, const statreg_snapshot *snapshot), (window, snapshot))
{
    return 0;
}

STATREG_STUB_(core, struct statreg_sink, statreg_window_sink, (statreg_window * window), (window))
{
    struct statreg_sink none = STATREG_ZERO_;
    return none;
}

STATREG_STUB_(core, int, statreg_window_read,
              (statreg_window * window, uint64_t last_ms, statreg_snapshot *out),
              (window, last_ms, out))
{
    return 0;
}
