/* Private: what the functions of mpi.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(mpi, int, statreg_mpi_aggregate,
              (MPI_Comm comm, const statreg_snapshot *local, statreg_snapshot *out),
              (comm, local, out))
{
    return 0;
}

STATREG_STUB_(mpi, int, statreg_mpi_report_new,
              (MPI_Comm comm, const statreg_snapshot *local, statreg_mpi_report **report),
              (comm, local, report))
{
    *report = STATREG_DUMMY_(statreg_mpi_report);
    return 0;
}

STATREG_STUB_(mpi, void, statreg_mpi_report_free, (statreg_mpi_report * report), (report))
{
}

STATREG_STUB_(mpi, int, statreg_mpi_report_ranks, (const statreg_mpi_report *report), (report))
{
    return 0;
}

STATREG_STUB_(mpi, int, statreg_mpi_report_at,
              (const statreg_mpi_report *report, size_t index, struct statreg_mpi_spread *spread),
              (report, index, spread))
{
    return -ENOENT;
}

STATREG_STUB_(mpi, int, statreg_mpi_report_find,
              (const statreg_mpi_report *report, const char *key,
               struct statreg_mpi_spread *spread),
              (report, key, spread))
{
    return -ENOENT;
}

STATREG_STUB_(mpi, int, statreg_mpi_report_write,
              (const statreg_mpi_report *report, enum statreg_format format, FILE *stream),
              (report, format, stream))
{
    return 0;
}
