/* Private: what the functions of ratio.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_API statreg_ratios *statreg_ratios_new(const statreg_snapshot *snapshot)
{
    return STATREG_DUMMY_(statreg_ratios);
}

STATREG_API void statreg_ratios_free(statreg_ratios *ratios)
{
}

STATREG_API const struct statreg_ratio *statreg_ratios_at(const statreg_ratios *ratios,
                                                          size_t index)
{
    return NULL;
}
