/* The spreads as a table and as CSV, with the columns that statreg/mpi.h lists. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <statreg/mpi.h>

#define CSV_HEADER                                                                             \
    "key,kind,ranks,total_ranks,min_samples,max_samples,max_warmups,min_work,max_work,min_ns," \
    "mean_ns,max_ns,max_mean_ns,max_total_ns,slowest_rank,imbalance"

enum {
    MAX_COLUMNS = 16
};

struct row {
    bool is_csv;
    size_t count;
    const char *cells[MAX_COLUMNS];
    char scratch[MAX_COLUMNS][STATREG_FIGURE_SIZE];
};

static void add_text(struct row *row, const char *text)
{
    row->cells[row->count++] = text;
}

static void add_count(struct row *row, bool present, uint64_t count)
{
    snprintf(row->scratch[row->count], STATREG_FIGURE_SIZE, "%" PRIu64, count);
    add_text(row, present ? row->scratch[row->count] : NULL);
}

static void add_range(struct row *row, bool present, uint64_t least, uint64_t most)
{
    if (row->is_csv)
        add_count(row, present, least);
    add_count(row, present, most);
    if (!row->is_csv && least < most)
        snprintf(row->scratch[row->count - 1], STATREG_FIGURE_SIZE, "%" PRIu64 "-%" PRIu64, least,
                 most);
}

static void add_real(struct row *row, double value, const char *unit)
{
    char *text = row->scratch[row->count];
    if (row->is_csv)
        add_text(row, isnan(value) ? NULL : statreg_format_exact(text, value));
    else
        add_text(row, isnan(value) ? "-" : statreg_format_figure(text, value, unit));
}

static void fill_row(struct row *row, const struct statreg_mpi_spread *spread, int ranks)
{
    bool is_region = spread->kind == STATREG_REGION;

    row->count = 0;
    add_text(row, spread->key);
    if (row->is_csv)
        add_text(row, statreg_kind_name(spread->kind));
    add_count(row, true, (uint64_t)spread->ranks);
    if (row->is_csv)
        add_count(row, true, (uint64_t)ranks);
    add_range(row, true, spread->min_samples, spread->max_samples);
    add_count(row, is_region, spread->max_warmups);
    add_range(row, is_region, spread->min_work, spread->max_work);
    add_real(row, spread->min, "ns");
    add_real(row, spread->mean, "ns");
    add_real(row, spread->max, "ns");
    add_real(row, spread->max_mean, "ns");
    add_real(row, spread->max_total, "ns");
    add_real(row, spread->slowest_rank < 0 ? NAN : (double)spread->slowest_rank, NULL);
    add_real(row, row->is_csv ? spread->imbalance : round(spread->imbalance * 100) / 100, NULL);
}

static int stream_result(bool succeeded)
{
    return succeeded ? 0 : statreg_fail(errno ? -errno : -EIO, "writing to the stream failed");
}

static int write_line(struct statreg_column *columns, const struct row *row, FILE *stream)
{
    int error = statreg_write_row(columns, row->cells, row->count,
                                  row->is_csv ? STATREG_CSV : STATREG_TABLE, stream);
    if (error || !stream)
        return error;
    return stream_result((!row->is_csv || putc('\r', stream) != EOF) && putc('\n', stream) != EOF);
}

/* With `stream` NULL it only measures. */
static int write_rows(const statreg_mpi_report *report, bool is_csv, struct statreg_column *columns,
                      FILE *stream)
{
    static const char *const headings[] = {"key",      "ranks",     "samples", "warm-ups",
                                           "work",     "min",       "mean",    "max",
                                           "max mean", "max total", "slowest", "imbalance"};
    struct row row = {.is_csv = is_csv};
    struct statreg_mpi_spread spread;

    while (row.count < sizeof headings / sizeof *headings)
        add_text(&row, headings[row.count]);
    int error = is_csv ? 0 : write_line(columns, &row, stream);
    for (size_t i = 0; !error && statreg_mpi_report_at(report, i, &spread) == 0; i++) {
        fill_row(&row, &spread, statreg_mpi_report_ranks(report));
        error = write_line(columns, &row, stream);
    }
    return error;
}

static bool write_first_line(bool is_csv, int ranks, FILE *stream)
{
    char line[STATREG_FIGURE_SIZE] = "local figures: MPI is not running\n";

    if (ranks > 0)
        snprintf(line, sizeof line, "%d %s\n", ranks, ranks == 1 ? "rank" : "ranks");
    errno = 0;
    return fputs(is_csv ? CSV_HEADER "\r\n" : line, stream) != EOF && !(errno && ferror(stream));
}

int statreg_mpi_report_write(const statreg_mpi_report *report, enum statreg_format format,
                             FILE *stream)
{
    struct statreg_column columns[MAX_COLUMNS] = {[0].is_text = true};
    bool is_csv = format == STATREG_CSV;

    if (!report || !stream)
        return statreg_fail(-EFAULT, "the report or the stream is NULL");
    if (format != STATREG_TABLE && !is_csv)
        return statreg_fail(-EINVAL, "a report can be written only as a table or as CSV");
    if (!is_csv)
        write_rows(report, false, columns, NULL);
    int error = stream_result(write_first_line(is_csv, statreg_mpi_report_ranks(report), stream));
    if (!error)
        error = write_rows(report, is_csv, columns, stream);
    return error ? error : stream_result(fflush(stream) == 0);
}
