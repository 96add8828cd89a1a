/* Private: what the functions of reader.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(core, int, statreg_publish,
              (statreg_registry * registry, statreg_snapshot *out, unsigned flags),
              (registry, out, flags))
{
    return 0;
}

STATREG_STUB_(core, statreg_reader *, statreg_reader_new,
              (statreg_registry * registry, const struct statreg_reader_options *options),
              (registry, options))
{
    return STATREG_DUMMY_(statreg_reader);
}

STATREG_STUB_(core, void, statreg_reader_free, (statreg_reader * reader), (reader))
{
}

STATREG_STUB_(core, int, statreg_reader_publish,
              (statreg_reader * reader, statreg_snapshot *out, unsigned flags),
              (reader, out, flags))
{
    return 0;
}
