/* Private: what the functions of reporter.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(core, int, statreg_reporter_start,
              (statreg_reporter * *reporter, statreg_registry *registry,
               const struct statreg_reporter_options *options),
              (reporter, registry, options))
{
    *reporter = STATREG_DUMMY_(statreg_reporter);
    return 0;
}

STATREG_STUB_(core, int, statreg_reporter_start_from_env,
              (statreg_reporter * *reporter, statreg_registry *registry), (reporter, registry))
{
    *reporter = NULL;
    return 0;
}

STATREG_STUB_(core, int, statreg_reporter_flush, (statreg_reporter * reporter), (reporter))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_reporter_stop, (statreg_reporter * reporter), (reporter))
{
    return 0;
}
