/* Private: what the functions of otlp.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(otlp, int, statreg_otlp_start,
              (statreg_otlp * *otlp, statreg_registry *registry,
               const struct statreg_otlp_options *options),
              (otlp, registry, options))
{
    *otlp = STATREG_DUMMY_(statreg_otlp);
    return 0;
}

STATREG_STUB_(otlp, int, statreg_otlp_flush, (statreg_otlp * otlp), (otlp))
{
    return 0;
}

STATREG_STUB_(otlp, int, statreg_otlp_stop, (statreg_otlp * otlp), (otlp))
{
    return 0;
}
