/* Private: what the functions of family.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(core, statreg_family *, statreg_family_new,
              (statreg_registry * registry, enum statreg_kind kind, const char *name,
               const char *const label_names[], size_t label_count,
               const struct statreg_options *options),
              (registry, kind, name, label_names, label_count, options))
{
    return STATREG_DUMMY_(statreg_family);
}

STATREG_STUB_(core, statreg_family *, statreg_family_new_expiring,
              (statreg_registry * registry, enum statreg_kind kind, const char *name,
               const char *const label_names[], size_t label_count,
               const struct statreg_options *options, uint64_t idle_ms),
              (registry, kind, name, label_names, label_count, options, idle_ms))
{
    return STATREG_DUMMY_(statreg_family);
}

STATREG_STUB_(core, void, statreg_family_free, (statreg_family * family), (family))
{
}

STATREG_STUB_(core, int, statreg_family_open,
              (struct statreg_handle * handle, statreg_family *family, enum statreg_kind kind,
               const char *const values[], size_t value_count),
              (handle, family, kind, values, value_count))
{
    STATREG_CLEAR_(handle);
    return 0;
}

STATREG_STUB_(core, const statreg_counter *, statreg_counter_in,
              (statreg_family * family, const char *const values[]), (family, values))
{
    return STATREG_DUMMY_(const statreg_counter);
}

STATREG_STUB_(core, const statreg_avg *, statreg_avg_in,
              (statreg_family * family, const char *const values[]), (family, values))
{
    return STATREG_DUMMY_(const statreg_avg);
}

STATREG_STUB_(core, const statreg_stddev *, statreg_stddev_in,
              (statreg_family * family, const char *const values[]), (family, values))
{
    return STATREG_DUMMY_(const statreg_stddev);
}

STATREG_STUB_(core, const statreg_detailed *, statreg_detailed_in,
              (statreg_family * family, const char *const values[]), (family, values))
{
    return STATREG_DUMMY_(const statreg_detailed);
}

STATREG_STUB_(core, const statreg_histogram *, statreg_histogram_in,
              (statreg_family * family, const char *const values[]), (family, values))
{
    return STATREG_DUMMY_(const statreg_histogram);
}

STATREG_STUB_(core, const statreg_gauge *, statreg_gauge_in,
              (statreg_family * family, const char *const values[]), (family, values))
{
    return STATREG_DUMMY_(const statreg_gauge);
}

STATREG_STUB_(core, const statreg_real_gauge *, statreg_real_gauge_in,
              (statreg_family * family, const char *const values[]), (family, values))
{
    return STATREG_DUMMY_(const statreg_real_gauge);
}

STATREG_STUB_(core, const statreg_real_counter *, statreg_real_counter_in,
              (statreg_family * family, const char *const values[]), (family, values))
{
    return STATREG_DUMMY_(const statreg_real_counter);
}

STATREG_STUB_(core, const statreg_real_avg *, statreg_real_avg_in,
              (statreg_family * family, const char *const values[]), (family, values))
{
    return STATREG_DUMMY_(const statreg_real_avg);
}

STATREG_STUB_(core, const statreg_real_stddev *, statreg_real_stddev_in,
              (statreg_family * family, const char *const values[]), (family, values))
{
    return STATREG_DUMMY_(const statreg_real_stddev);
}

STATREG_STUB_(core, const statreg_real_histogram *, statreg_real_histogram_in,
              (statreg_family * family, const char *const values[]), (family, values))
{
    return STATREG_DUMMY_(const statreg_real_histogram);
}

STATREG_STUB_(core, const statreg_region *, statreg_region_in,
              (statreg_family * family, const char *const values[]), (family, values))
{
    return STATREG_DUMMY_(const statreg_region);
}

STATREG_STUB_(core, const void *, statreg_member_,
              (statreg_family * family, enum statreg_kind kind, const char *const values[],
               size_t room),
              (family, kind, values, room))
{
    return statreg_dummy_();
}
