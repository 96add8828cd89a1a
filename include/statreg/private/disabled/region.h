/* Private: what the functions of region.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(core, int, statreg_region_open,
              (statreg_region * region, statreg_registry *registry, const char *name,
               const struct statreg_options *options),
              (region, registry, name, options))
{
    STATREG_CLEAR_(region);
    return 0;
}

STATREG_STUB_(core, const statreg_region *, statreg_region_named,
              (statreg_registry * registry, const char *name), (registry, name))
{
    return STATREG_DUMMY_(const statreg_region);
}

STATREG_STUB_(core, void, statreg_region_record, (const statreg_region *region, int64_t ns),
              (region, ns))
{
}

STATREG_STUB_(core, void, statreg_region_record_seconds,
              (const statreg_region *region, double seconds), (region, seconds))
{
}

STATREG_STUB_(core, void, statreg_region_add_work, (const statreg_region *region, uint64_t units),
              (region, units))
{
}
