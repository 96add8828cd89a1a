/* Private: what the functions of live.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(core, int, statreg_live_status, (void), ())
{
    return 0;
}

STATREG_STUB_(core, statreg_live *, statreg_live_open, (const char *path), (path))
{
    return STATREG_DUMMY_(statreg_live);
}

STATREG_STUB_(core, statreg_live *, statreg_live_open_process, (int pid), (pid))
{
    return STATREG_DUMMY_(statreg_live);
}

STATREG_STUB_(core, void, statreg_live_close, (statreg_live * live), (live))
{
}

STATREG_STUB_(core, int, statreg_live_get_info,
              (statreg_live * live, struct statreg_live_info *info), (live, info))
{
    STATREG_CLEAR_(info);
    info->path = info->command = "";
    return 0;
}

STATREG_STUB_(core, int, statreg_live_read, (statreg_live * live, statreg_snapshot *out),
              (live, out))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_live_capture, (statreg_live * live, statreg_capture *capture),
              (live, capture))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_live_each_scope,
              (statreg_live * live, statreg_scope_visitor *visit, void *context),
              (live, visit, context))
{
    return 0;
}
