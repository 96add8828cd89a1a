#include "export/grid.h"

#include <math.h>
#include <sys/param.h>

#include "export/text.h"

enum {
    GAP = 2
};

static size_t width_of(const char *cell)
{
    return cell ? srg_put_terminal_text(NULL, cell) : 0;
}

static void measure(struct srg_grid *grid, size_t indent, const char *const *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t width = width_of(cells[i]) + (i == 0 ? indent : 0);
        grid->widths[i] = MAX(grid->widths[i], width);
    }
}

/* Spaces are written only before text, so that no line ends in any. */
static void print(const struct srg_grid *grid, size_t indent, const char *const *cells,
                  size_t count)
{
    size_t cursor = 0, edge = 0;

    for (size_t i = 0; i < count; i++) {
        size_t width = width_of(cells[i]);
        if (width > 0) {
            size_t offset = !grid->left_aligned[i] ? grid->widths[i] - width : i == 0 ? indent : 0;
            for (; cursor < edge + offset; cursor++)
                srg_put_char(grid->out, ' ');
            cursor += srg_put_terminal_text(grid->out, cells[i]);
        }
        if (grid->widths[i] > 0)
            edge += grid->widths[i] + GAP;
    }
    srg_put_char(grid->out, '\n');
}

void srg_grid_add(struct srg_grid *grid, size_t indent, const char *const *cells, size_t count)
{
    if (grid->out)
        print(grid, indent, cells, count);
    else
        measure(grid, indent, cells, count);
}

char *srg_format_share(char *to, double part, double whole)
{
    if (whole == 0)
        return stpcpy(to, "-");
    double tenths = round(1000 * part / whole);
    char *end = srg_format_double(to, floor(tenths / 10));
    if (tenths < 1e15)
        end = srg_format_uint(stpcpy(end, "."), (uint64_t)tenths % 10);
    return stpcpy(end, "%");
}
