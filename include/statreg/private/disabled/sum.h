/* Private: what the functions of sum.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_API statreg_sum *statreg_sum_new(const struct statreg_sum_options *options)
{
    return STATREG_DUMMY_(statreg_sum);
}

STATREG_API void statreg_sum_free(statreg_sum *sum)
{
}

STATREG_API int statreg_sum_add(statreg_sum *sum, const char *name,
                                const statreg_snapshot *snapshot)
{
    return 0;
}

STATREG_API int statreg_sum_add_directory(statreg_sum *sum, const char *path,
                                          enum statreg_folding folding,
                                          struct statreg_worker_counts *counts)
{
    STATREG_CLEAR_(counts);
    return 0;
}

STATREG_API int statreg_sum_finish(statreg_sum *sum, statreg_snapshot *out)
{
    return 0;
}
