#include "top/drawing.h"

#include <curses.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <statreg/format.h>

enum {
    EIGHTHS = 8
};

void put_right(const char *text, int width)
{
    int spaces = MAX(width - (int)statreg_write_text(text, NULL), 1);
    printw("%*s", spaces, "");
    put_clipped(text, 0, width - spaces);
}

void put_figure(long double value, const char *unit, const char *suffix, int width)
{
    char figure[STATREG_FIGURE_SIZE], text[2 * STATREG_FIGURE_SIZE];
    int room = width - 1;

    statreg_format_figure(figure, (double)value, unit);
    const char *symbol = strchr(figure, ' ');
    int size = snprintf(text, sizeof text, "%s%s", figure, suffix);
    long double number = symbol ? strtold(figure, NULL) : value;
    for (int digits = 5; size > room && digits > 0; digits--)
        size =
            snprintf(text, sizeof text, "%.*Lg%s%s", digits, number, symbol ? symbol : "", suffix);
    put_right(text, width);
}

/* The last digits of a rate would only flicker. */
void put_rate(long double rate, const char *unit, int width)
{
    long double scale = rate == 0 ? 1 : fmaxl(1, powl(10, 2 - floorl(log10l(fabsl(rate)))));
    put_figure(roundl(rate * scale) / scale, unit, "/s", width);
}

struct scale scale_of(const double *values, size_t count)
{
    struct scale scale = {0};
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i]))
            scale = (struct scale){fmin(scale.low, values[i]), fmax(scale.high, values[i])};
    return scale;
}

/* In eighths of a line. The lowest is kept for the bottom of the scale. */
static int column_height(double value, struct scale scale, int lines)
{
    /* Halved, so that the distance between any two is finite. */
    double range = scale.high / 2 - scale.low / 2;
    double fraction = range > 0 ? (value / 2 - scale.low / 2) / range : 0;
    /* A chart ends level with its scale's top mark, which keeps it clear of the one above. */
    int most = EIGHTHS * lines - (lines > 1 ? EIGHTHS / 2 : 0);
    return isfinite(value) ? 1 + (int)ceil(fraction * (most - 1)) : 0;
}

void put_columns(const double *values, size_t count, int height, enum style style)
{
    static const char *const blocks[EIGHTHS + 1] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    struct scale scale = scale_of(values, count);
    int top = getcury(stdscr), left = getcurx(stdscr);

    use_style(style);
    for (int line = 0; line < height; line++) {
        move(top + line, left);
        for (size_t i = 0; i < count; i++) {
            int eighths = column_height(values[i], scale, height) - EIGHTHS * (height - 1 - line);
            addstr(blocks[MIN(MAX(eighths, 0), EIGHTHS)]);
        }
    }
    use_style(PLAIN);
}

void put_bar(double fraction, int width)
{
    static const char *const blocks[EIGHTHS] = {"▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    use_style(GRAPH);
    for (int eighths = (int)ceil(fraction * EIGHTHS * width); eighths > 0; eighths -= EIGHTHS)
        addstr(blocks[MIN(eighths, EIGHTHS) - 1]);
    use_style(PLAIN);
}
