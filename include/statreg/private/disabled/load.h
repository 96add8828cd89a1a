/* Private: what the functions of load.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(load, enum statreg_source_type, statreg_source_type_of, (const char *name), (name))
{
    return STATREG_SOURCE_TEXT;
}

STATREG_STUB_(load, statreg_live *, statreg_source_open_live, (const char *name), (name))
{
    return STATREG_DUMMY_(statreg_live);
}

STATREG_STUB_(load, int, statreg_load,
              (const char *path, FILE *stream, statreg_snapshot *out, const char **warning),
              (path, stream, out, warning))
{
    if (warning)
        *warning = NULL;
    return 0;
}

STATREG_STUB_(load, statreg_log *, statreg_log_open, (const char *path, FILE *stream),
              (path, stream))
{
    return STATREG_DUMMY_(statreg_log);
}

STATREG_STUB_(load, void, statreg_log_close, (statreg_log * log), (log))
{
}

STATREG_STUB_(load, int, statreg_log_next, (statreg_log * log, statreg_snapshot *out), (log, out))
{
#ifdef ENODATA
    return -ENODATA;
#else
    return -ENOENT;
#endif
}

STATREG_STUB_(load, bool, statreg_log_has_ended, (const statreg_log *log), (log))
{
    return true;
}

STATREG_STUB_(load, int, statreg_log_total,
              (statreg_log * log, statreg_snapshot *out, statreg_log_visitor *visit, void *context),
              (log, out, visit, context))
{
    return 0;
}

STATREG_STUB_(load, const char *, statreg_log_warning, (const statreg_log *log), (log))
{
    return NULL;
}
