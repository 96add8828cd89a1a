/* The report as a table and as CSV, with the columns that docs/mpi.md lists. */
#include <math.h>
#include <statreg/mpi.h>

#include "base/error.h"
#include "export/grid.h"
#include "export/text.h"
#include "export/units.h"

#define CSV_HEADER                                                                             \
    "key,kind,ranks,total_ranks,min_samples,max_samples,max_warmups,min_work,max_work,min_ns," \
    "mean_ns,max_ns,max_mean_ns,max_total_ns,slowest_rank,imbalance"

enum column {
    KEY,
    RANKS,
    SAMPLES,
    WARMUPS,
    WORK,
    MIN,
    MEAN,
    MAX,
    MAX_MEAN,
    MAX_TOTAL,
    SLOWEST,
    IMBALANCE,
    COLUMNS
};

static const char *const headings[COLUMNS] = {
    "key",  "ranks", "samples",  "warm-ups",  "work",    "min",
    "mean", "max",   "max mean", "max total", "slowest", "imbalance",
};

static void format_range(char *to, uint64_t least, uint64_t most)
{
    if (least < most)
        to = stpcpy(srg_format_uint(to, least), "-");
    srg_format_uint(to, most);
}

static void format_real(char *to, double value, const char *unit)
{
    if (isnan(value))
        *to = '-';
    else
        srg_format_readable(to, value, srg_unit_find(unit));
}

static void add_row(struct srg_grid *grid, const struct statreg_mpi_spread *spread)
{
    char text[COLUMNS][SRG_NUMBER_MAX] = {0};
    const char *cells[COLUMNS] = {[KEY] = spread->key};

    srg_format_int(text[RANKS], spread->ranks);
    format_range(text[SAMPLES], spread->min_samples, spread->max_samples);
    if (spread->kind == STATREG_REGION) {
        srg_format_uint(text[WARMUPS], spread->max_warmups);
        format_range(text[WORK], spread->min_work, spread->max_work);
    }
    format_real(text[MIN], spread->min, "ns");
    format_real(text[MEAN], spread->mean, "ns");
    format_real(text[MAX], spread->max, "ns");
    format_real(text[MAX_MEAN], spread->max_mean, "ns");
    format_real(text[MAX_TOTAL], spread->max_total, "ns");
    if (spread->slowest_rank < 0)
        text[SLOWEST][0] = '-';
    else
        srg_format_int(text[SLOWEST], spread->slowest_rank);
    format_real(text[IMBALANCE], round(spread->imbalance * 100) / 100, NULL);

    for (enum column column = RANKS; column < COLUMNS; column++)
        cells[column] = text[column];
    srg_grid_add(grid, 0, cells, COLUMNS);
}

static void add_rows(struct srg_grid *grid, const statreg_mpi_report *report)
{
    struct statreg_mpi_spread spread;

    srg_grid_add(grid, 0, headings, COLUMNS);
    for (size_t i = 0; statreg_mpi_report_at(report, i, &spread) == 0; i++)
        add_row(grid, &spread);
}

static void write_table(struct srg_output *out, const statreg_mpi_report *report)
{
    struct srg_grid grid = {.left_aligned[KEY] = true};
    int ranks = statreg_mpi_report_ranks(report);

    if (ranks > 0) {
        srg_put_int(out, ranks);
        srg_put(out, ranks == 1 ? " rank\n" : " ranks\n");
    } else {
        srg_put(out, "local figures: MPI is not running\n");
    }
    add_rows(&grid, report);
    grid.out = out;
    add_rows(&grid, report);
}

static void put_count(struct srg_output *out, bool present, uint64_t value)
{
    srg_put_char(out, ',');
    if (present)
        srg_put_uint(out, value);
}

static void put_real(struct srg_output *out, double value)
{
    srg_put_char(out, ',');
    if (!isnan(value))
        srg_put_double(out, value);
}

static void write_csv(struct srg_output *out, const statreg_mpi_report *report)
{
    struct statreg_mpi_spread spread;

    srg_put(out, CSV_HEADER "\r\n");
    for (size_t i = 0; statreg_mpi_report_at(report, i, &spread) == 0; i++) {
        bool is_region = spread.kind == STATREG_REGION;
        srg_put_csv_text(out, spread.key);
        srg_put_char(out, ',');
        srg_put(out, statreg_kind_name(spread.kind));
        put_count(out, true, (uint64_t)spread.ranks);
        put_count(out, true, (uint64_t)statreg_mpi_report_ranks(report));
        put_count(out, true, spread.min_samples);
        put_count(out, true, spread.max_samples);
        put_count(out, is_region, spread.max_warmups);
        put_count(out, is_region, spread.min_work);
        put_count(out, is_region, spread.max_work);
        put_real(out, spread.min);
        put_real(out, spread.mean);
        put_real(out, spread.max);
        put_real(out, spread.max_mean);
        put_real(out, spread.max_total);
        put_count(out, spread.slowest_rank >= 0, (uint64_t)spread.slowest_rank);
        put_real(out, spread.imbalance);
        srg_put(out, "\r\n");
    }
}

int statreg_mpi_report_write(const statreg_mpi_report *report, enum statreg_format format,
                             FILE *stream)
{
    struct srg_output out;

    if (!report || !stream)
        return srg_fail(-EFAULT, "the report or the stream is NULL");
    if (format != STATREG_TABLE && format != STATREG_CSV)
        return srg_fail(-EINVAL, "a report can be written only as a table or as CSV");
    srg_output_start(&out, stream);
    if (format == STATREG_TABLE)
        write_table(&out, report);
    else
        write_csv(&out, report);
    return srg_output_finish(&out);
}
