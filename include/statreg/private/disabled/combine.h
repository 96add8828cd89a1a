/* Private: what the functions of combine.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(core, int, statreg_snapshot_copy,
              (statreg_snapshot * into, const statreg_snapshot *from), (into, from))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_snapshot_merge,
              (statreg_snapshot * into, const statreg_snapshot *from), (into, from))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_snapshot_subtract,
              (statreg_snapshot * later, const statreg_snapshot *earlier), (later, earlier))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_snapshot_filter,
              (statreg_snapshot * snapshot, const char *const patterns[], size_t count),
              (snapshot, patterns, count))
{
    return 0;
}

STATREG_STUB_(core, bool, statreg_key_matches,
              (const char *key, const char *const patterns[], size_t count), (key, patterns, count))
{
    return false;
}

STATREG_STUB_(core, statreg_builder *, statreg_builder_new, (void), ())
{
    return STATREG_DUMMY_(statreg_builder);
}

STATREG_STUB_(core, void, statreg_builder_free, (statreg_builder * builder), (builder))
{
}

STATREG_STUB_(core, int, statreg_builder_add,
              (statreg_builder * builder, const struct statreg_stat *stat), (builder, stat))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_builder_merge,
              (statreg_builder * builder, const struct statreg_stat *stat), (builder, stat))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_builder_merge_interval,
              (statreg_builder * builder, const struct statreg_stat *stat), (builder, stat))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_builder_find,
              (const statreg_builder *builder, const char *key, struct statreg_stat *stat),
              (builder, key, stat))
{
    return -ENOENT;
}

STATREG_STUB_(core, int, statreg_builder_finish, (statreg_builder * builder, statreg_snapshot *out),
              (builder, out))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_timer_key_append,
              (char key[STATREG_MAX_KEY + 1], const char *name), (key, name))
{
    return 0;
}
