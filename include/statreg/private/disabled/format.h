/* Private: what the functions of format.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(core, int, statreg_snapshot_write,
              (const statreg_snapshot *snapshot, enum statreg_format format, FILE *stream),
              (snapshot, format, stream))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_snapshot_write_table,
              (const statreg_snapshot *snapshot, const size_t *order, size_t count, FILE *stream),
              (snapshot, order, count, stream))
{
    return 0;
}

STATREG_STUB_(core, char *, statreg_format_figure,
              (char text[STATREG_FIGURE_SIZE], double value, const char *unit), (text, value, unit))
{
    snprintf(text, STATREG_FIGURE_SIZE, "%g", value);
    return text;
}

STATREG_STUB_(core, char *, statreg_format_exact, (char text[STATREG_FIGURE_SIZE], double value),
              (text, value))
{
    snprintf(text, STATREG_FIGURE_SIZE, "%.17g", value);
    return text;
}

STATREG_STUB_(core, size_t, statreg_write_text, (const char *text, FILE *stream), (text, stream))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_write_row,
              (struct statreg_column layout[], const char *const cells[], size_t count,
               enum statreg_format format, FILE *stream),
              (layout, cells, count, format, stream))
{
    return 0;
}
