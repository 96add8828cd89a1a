/* Private: what the functions of scope.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(core, void, statreg_scope_begin, (const char *name), (name))
{
}

STATREG_STUB_(core, void, statreg_scope_end, (const char *name), (name))
{
}

STATREG_STUB_(core, void, statreg_profile_pause, (void), ())
{
}

STATREG_STUB_(core, void, statreg_profile_resume, (void), ())
{
}

STATREG_STUB_(core, int, statreg_profile_reset, (statreg_registry * registry), (registry))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_set_metadata, (const char *name, const char *value), (name, value))
{
    return 0;
}
