/* Private: what the functions of exponential.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(core, int, statreg_stat_rebin,
              (const struct statreg_stat *stat, int scale, double factor,
               struct statreg_exponential *layout, uint64_t *counts, size_t room),
              (stat, scale, factor, layout, counts, room))
{
    STATREG_CLEAR_(layout);
    return 0;
}
