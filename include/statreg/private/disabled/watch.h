/* Private: what the functions of watch.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(core, statreg_watch *, statreg_watch_new,
              (statreg_registry * registry, const char *name, const struct statreg_options *options,
               int64_t (*read)(void *context), void *context),
              (registry, name, options, read, context))
{
    return STATREG_DUMMY_(statreg_watch);
}

STATREG_STUB_(core, statreg_watch *, statreg_watch_new_real,
              (statreg_registry * registry, const char *name, const struct statreg_options *options,
               double (*read)(void *context), void *context),
              (registry, name, options, read, context))
{
    return STATREG_DUMMY_(statreg_watch);
}

STATREG_STUB_(core, statreg_watch *, statreg_watch_new_counter,
              (statreg_registry * registry, const char *name, const struct statreg_options *options,
               int64_t (*read)(void *context), void *context),
              (registry, name, options, read, context))
{
    return STATREG_DUMMY_(statreg_watch);
}

STATREG_STUB_(core, statreg_watch *, statreg_watch_new_real_counter,
              (statreg_registry * registry, const char *name, const struct statreg_options *options,
               double (*read)(void *context), void *context),
              (registry, name, options, read, context))
{
    return STATREG_DUMMY_(statreg_watch);
}

STATREG_STUB_(core, int, statreg_watch_process, (statreg_registry * registry), (registry))
{
    return 0;
}

STATREG_STUB_(core, void, statreg_watch_free, (statreg_watch * watch), (watch))
{
}
