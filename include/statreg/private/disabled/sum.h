/* Private: what the functions of sum.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(load, statreg_sum *, statreg_sum_new, (const struct statreg_sum_options *options),
              (options))
{
    return STATREG_DUMMY_(statreg_sum);
}

STATREG_STUB_(load, void, statreg_sum_free, (statreg_sum * sum), (sum))
{
}

STATREG_STUB_(load, int, statreg_sum_add,
              (statreg_sum * sum, const char *name, const statreg_snapshot *snapshot),
              (sum, name, snapshot))
{
    return 0;
}

STATREG_STUB_(load, int, statreg_sum_add_directory,
              (statreg_sum * sum, const char *path, enum statreg_folding folding,
               struct statreg_worker_counts *counts),
              (sum, path, folding, counts))
{
    STATREG_CLEAR_(counts);
    return 0;
}

STATREG_STUB_(load, int, statreg_sum_finish, (statreg_sum * sum, statreg_snapshot *out), (sum, out))
{
    return 0;
}
