/* Private: what the functions of ratio.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(core, statreg_ratios *, statreg_ratios_new, (const statreg_snapshot *snapshot),
              (snapshot))
{
    return STATREG_DUMMY_(statreg_ratios);
}

STATREG_STUB_(core, void, statreg_ratios_free, (statreg_ratios * ratios), (ratios))
{
}

STATREG_STUB_(core, const struct statreg_ratio *, statreg_ratios_at,
              (const statreg_ratios *ratios, size_t index), (ratios, index))
{
    return NULL;
}
