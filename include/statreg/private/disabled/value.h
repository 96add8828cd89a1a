/* Private: what the functions of value.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(core, int64_t, statreg_counter_value, (const statreg_counter *counter), (counter))
{
    return 0;
}

STATREG_STUB_(core, double, statreg_real_counter_value, (const statreg_real_counter *counter),
              (counter))
{
    return 0;
}

STATREG_STUB_(core, int64_t, statreg_gauge_value, (const statreg_gauge *gauge), (gauge))
{
    return 0;
}

STATREG_STUB_(core, double, statreg_real_gauge_value, (const statreg_real_gauge *gauge), (gauge))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_read,
              (const struct statreg_handle *handle, statreg_snapshot *storage,
               struct statreg_stat *stat),
              (handle, storage, stat))
{
    static const struct statreg_options none = STATREG_ZERO_;
    if (stat) {
        STATREG_CLEAR_(stat);
        stat->key = stat->name = "";
        stat->options = &none;
    }
    return 0;
}
