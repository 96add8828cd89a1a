/* Private: what the functions of load.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_API enum statreg_source_type statreg_source_type_of(const char *name)
{
    return STATREG_SOURCE_TEXT;
}

STATREG_API statreg_live *statreg_source_open_live(const char *name)
{
    return STATREG_DUMMY_(statreg_live);
}

STATREG_API int statreg_load(const char *path, FILE *stream, statreg_snapshot *out,
                             const char **warning)
{
    if (warning)
        *warning = NULL;
    return 0;
}

STATREG_API statreg_log *statreg_log_open(const char *path, FILE *stream)
{
    return STATREG_DUMMY_(statreg_log);
}

STATREG_API void statreg_log_close(statreg_log *log)
{
}

STATREG_API int statreg_log_next(statreg_log *log, statreg_snapshot *out)
{
#ifdef ENODATA
    return -ENODATA;
#else
    return -ENOENT;
#endif
}

STATREG_API bool statreg_log_has_ended(const statreg_log *log)
{
    return true;
}

STATREG_API int statreg_log_total(statreg_log *log, statreg_snapshot *out,
                                  statreg_log_visitor *visit, void *context)
{
    return 0;
}

STATREG_API const char *statreg_log_warning(const statreg_log *log)
{
    return NULL;
}
