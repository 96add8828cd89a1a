/* Private: what the functions of snapshot.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(core, const char *, statreg_kind_name, (enum statreg_kind kind), (kind))
{
    return (unsigned)kind <= STATREG_REAL_HISTOGRAM ? "" : NULL;
}

STATREG_STUB_(core, statreg_snapshot *, statreg_snapshot_new, (void), ())
{
    return STATREG_DUMMY_(statreg_snapshot);
}

STATREG_STUB_(core, void, statreg_snapshot_free, (statreg_snapshot * snapshot), (snapshot))
{
}

STATREG_STUB_(core, void, statreg_snapshot_swap, (statreg_snapshot * a, statreg_snapshot *b),
              (a, b))
{
}

STATREG_STUB_(core, const struct statreg_snapshot_info *, statreg_snapshot_get_info,
              (const statreg_snapshot *snapshot), (snapshot))
{
    static const struct statreg_snapshot_info info = STATREG_ZERO_;
    return &info;
}

STATREG_STUB_(core, void, statreg_snapshot_set_info,
              (statreg_snapshot * snapshot, const struct statreg_snapshot_info *info),
              (snapshot, info))
{
}

STATREG_STUB_(core, size_t, statreg_snapshot_count, (const statreg_snapshot *snapshot), (snapshot))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_snapshot_at,
              (const statreg_snapshot *snapshot, size_t index, struct statreg_stat *stat),
              (snapshot, index, stat))
{
    return -ENOENT;
}

STATREG_STUB_(core, int, statreg_snapshot_find,
              (const statreg_snapshot *snapshot, const char *key, struct statreg_stat *stat),
              (snapshot, key, stat))
{
    return -ENOENT;
}

STATREG_STUB_(core, int, statreg_snapshot_get,
              (const statreg_snapshot *snapshot, const char *flat_key, int64_t *value),
              (snapshot, flat_key, value))
{
    return -ENOENT;
}

STATREG_STUB_(core, int, statreg_snapshot_each_flat,
              (const statreg_snapshot *snapshot, statreg_flat_visitor *visit, void *context),
              (snapshot, visit, context))
{
    return 0;
}

STATREG_STUB_(core, double, statreg_stat_sum, (const struct statreg_stat *stat), (stat))
{
    return 0;
}

STATREG_STUB_(core, double, statreg_stat_mean, (const struct statreg_stat *stat), (stat))
{
    return 0;
}

STATREG_STUB_(core, double, statreg_stat_variance, (const struct statreg_stat *stat), (stat))
{
    return 0;
}

STATREG_STUB_(core, double, statreg_stat_stddev, (const struct statreg_stat *stat), (stat))
{
    return 0;
}

STATREG_STUB_(core, double, statreg_stat_rate, (const struct statreg_stat *stat), (stat))
{
    return 0;
}

STATREG_STUB_(core, double, statreg_stat_quantile, (const struct statreg_stat *stat, double q),
              (stat, q))
{
    return 0;
}

STATREG_STUB_(core, uint64_t, statreg_stat_bin, (const struct statreg_stat *stat, size_t index),
              (stat, index))
{
    return 0;
}

STATREG_STUB_(core, int64_t, statreg_stat_bucket_bound,
              (const struct statreg_stat *stat, size_t index), (stat, index))
{
    return INT64_MAX;
}

STATREG_STUB_(core, int, statreg_update,
              (statreg_registry * registry, const statreg_snapshot *snapshot), (registry, snapshot))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_update_interval,
              (statreg_registry * registry, const statreg_snapshot *snapshot), (registry, snapshot))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_update_stat,
              (statreg_registry * registry, const struct statreg_stat *stat), (registry, stat))
{
    return 0;
}
