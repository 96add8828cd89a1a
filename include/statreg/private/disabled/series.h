/* Private: what the functions of series.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(core, uint64_t, statreg_snapshot_series_edition, (const statreg_snapshot *snapshot),
              (snapshot))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_snapshot_each_series,
              (const statreg_snapshot *snapshot, uint64_t known, statreg_series_visitor *visit,
               void *context),
              (snapshot, known, visit, context))
{
    return 0;
}
