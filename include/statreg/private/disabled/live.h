/* Private: what the functions of live.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_API int statreg_live_status(void)
{
    return 0;
}

STATREG_API statreg_live *statreg_live_open(const char *path)
{
    return STATREG_DUMMY_(statreg_live);
}

STATREG_API statreg_live *statreg_live_open_process(int pid)
{
    return STATREG_DUMMY_(statreg_live);
}

STATREG_API void statreg_live_free(statreg_live *live)
{
}

STATREG_API int statreg_live_get_info(statreg_live *live, struct statreg_live_info *info)
{
    STATREG_CLEAR_(info);
    info->path = info->command = "";
    return 0;
}

STATREG_API int statreg_live_read(statreg_live *live, statreg_snapshot *out)
{
    return 0;
}

STATREG_API int statreg_live_capture(statreg_live *live, statreg_capture *capture)
{
    return 0;
}

STATREG_API int statreg_live_each_scope(statreg_live *live, statreg_scope_visitor *visit,
                                        void *context)
{
    return 0;
}
