#include "export/grid.h"

#include <math.h>
#include <sys/param.h>

#include "base/error.h"
#include "export/text.h"

enum {
    GAP = 2
};

static void put_spaces(struct srg_output *out, size_t count)
{
    for (size_t part; (part = MIN(count, SRG_OUTPUT_SIZE)); count -= part)
        out->next = (char *)memset(srg_output_reserve(out, part), ' ', part) + part;
}

/* With `out` NULL it only measures. Spaces come only before text, so that no line ends in any. */
static void put_aligned(struct srg_output *out, struct statreg_column *columns, const char *prefix,
                        const char *const *cells, size_t count)
{
    size_t prefix_size = strlen(prefix), cursor = 0, edge = 0;

    for (size_t i = 0; i < count; i++, prefix_size = 0) {
        struct statreg_column *column = &columns[i];
        if (cells[i]) {
            size_t plain = srg_plain_size(cells[i]);
            const char *rest = cells[i] + plain;
            size_t width = prefix_size + plain + (*rest ? srg_put_terminal_text(NULL, rest) : 0);
            column->width = MAX(column->width, width);
            if (out && width > 0) {
                size_t start = edge + (column->is_text ? 0 : column->width - width);
                put_spaces(out, start - cursor);
                if (prefix_size > 0)
                    srg_put(out, prefix);
                srg_put_bytes(out, cells[i], plain);
                if (*rest)
                    srg_put_terminal_text(out, rest);
                cursor = start + width;
            }
        }
        if (column->width > 0)
            edge += column->width + GAP;
    }
}

static void put_separated(struct srg_output *out, const struct statreg_column *columns,
                          const char *const *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            srg_put_char(out, ',');
        if (cells[i] && (columns[i].is_text || strpbrk(cells[i], ",\"\r\n")))
            srg_put_csv_text(out, cells[i]);
        else if (cells[i])
            srg_put(out, cells[i]);
    }
}

void srg_grid_add(struct srg_grid *grid, const char *prefix, const char *const *cells, size_t count)
{
    put_aligned(grid->out, grid->columns, prefix, cells, count);
    if (grid->out)
        srg_put_char(grid->out, '\n');
}

int statreg_write_row(struct statreg_column layout[], const char *const cells[], size_t count,
                      enum statreg_format format, FILE *stream)
{
    struct srg_output out;

    if (!layout || !cells)
        return srg_fail(-EFAULT, "the columns or the cells are NULL");
    if (format != STATREG_TABLE && format != STATREG_CSV)
        return srg_fail(-EINVAL, "a row can be written only as a table or as CSV");
    srg_output_start(&out, stream);
    if (format == STATREG_TABLE)
        put_aligned(stream ? &out : NULL, layout, "", cells, count);
    else if (stream)
        put_separated(&out, layout, cells, count);
    return stream ? srg_output_hand_over(&out) : 0;
}

void srg_row_start(struct srg_row *row, const char *prefix, const char *first)
{
    memset(row->cells, 0, sizeof row->cells);
    row->prefix = prefix;
    row->cells[0] = first;
}

void srg_row_set(struct srg_row *row, size_t column, struct srg_value value,
                 const struct srg_unit *unit)
{
    char *text = row->numbers[column];

    row->cells[column] = text;
    if (value.type == SRG_UNDEFINED)
        row->cells[column] = "-";
    else if (value.type == SRG_REAL)
        *srg_format_readable(text, value.real, unit) = '\0';
    else if (unit)
        *srg_format_readable(text, srg_value_real(value), unit) = '\0';
    else
        *srg_format_scaled(text, value.whole, value.decimals) = '\0';
}

void srg_row_set_percent(struct srg_row *row, size_t column, double part, double whole)
{
    row->cells[column] = whole == 0 ? "-" : row->numbers[column];
    if (whole == 0)
        return;
    double tenths = round(1000 * part / whole);
    char *end = srg_format_double(row->numbers[column], floor(tenths / 10));
    if (tenths < 1e15)
        end = srg_format_uint(stpcpy(end, "."), (uint64_t)tenths % 10);
    stpcpy(end, "%");
}
