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

STATREG_STUB_(core, const statreg_path *, statreg_scope_path, (void), ())
{
    return STATREG_DUMMY_(const statreg_path);
}

STATREG_STUB_(core, void, statreg_scope_begin_under,
              (const statreg_path *parent, const char *name, unsigned flags), (parent, name, flags))
{
}

STATREG_STUB_(core, statreg_fiber *, statreg_fiber_new, (void), ())
{
    return STATREG_DUMMY_(statreg_fiber);
}

STATREG_STUB_(core, void, statreg_fiber_free, (statreg_fiber * fiber), (fiber))
{
}

STATREG_STUB_(core, statreg_fiber *, statreg_fiber_switch, (statreg_fiber * fiber), (fiber))
{
    return NULL;
}
