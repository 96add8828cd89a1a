/* Private: what the functions of reader.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_API int statreg_publish(statreg_registry *registry, statreg_snapshot *out, unsigned flags)
{
    return 0;
}

STATREG_API statreg_reader *statreg_reader_new(statreg_registry *registry,
                                               const struct statreg_reader_options *options)
{
    return STATREG_DUMMY_(statreg_reader);
}

STATREG_API void statreg_reader_free(statreg_reader *reader)
{
}

STATREG_API int statreg_reader_publish(statreg_reader *reader, statreg_snapshot *out,
                                       unsigned flags)
{
    return 0;
}
