#include <errno.h>

#include <statreg/format.h>

#include "base/error.h"
#include "export/text.h"
#include "export/units.h"
#include "export/writers.h"

int statreg_snapshot_write(const statreg_snapshot *snapshot, enum statreg_format format,
                           FILE *stream)
{
    struct srg_output out;
    int error = 0;

    if (!snapshot || !stream)
        return srg_fail(-EFAULT, "the snapshot or the stream is NULL");
    srg_output_start(&out, stream);
    switch (format) {
    case STATREG_TABLE:
        error = srg_write_tables(&out, snapshot);
        break;
    case STATREG_JSON:
        error = srg_write_json(&out, snapshot);
        break;
    case STATREG_PROMETHEUS:
    case STATREG_OPENMETRICS:
        error = srg_write_prometheus(&out, snapshot, format == STATREG_OPENMETRICS);
        break;
    case STATREG_CSV:
        error = srg_write_csv(&out, snapshot);
        break;
    case STATREG_STATSD:
    case STATREG_DOGSTATSD:
        error = srg_write_statsd(&out, snapshot, format == STATREG_DOGSTATSD);
        break;
    case STATREG_TIMERS_FLAT:
        error = srg_write_timers_flat(&out, snapshot);
        break;
    case STATREG_TIMERS_JSON:
        error = srg_write_timers_json(&out, snapshot);
        break;
    case STATREG_FOLDED:
        error = srg_write_folded(&out, snapshot);
        break;
    default:
        return srg_fail(-EINVAL, "the format is unknown");
    }
    return error ? error : srg_output_finish(&out);
}

int statreg_snapshot_write_table(const statreg_snapshot *snapshot, const size_t *order,
                                 size_t count, FILE *stream)
{
    struct srg_output out;

    if (!snapshot || !stream || (count && !order))
        return srg_fail(-EFAULT, "the snapshot, the order or the stream is NULL");
    for (size_t i = 0; i < count; i++)
        if (order[i] >= statreg_snapshot_count(snapshot))
            return srg_fail(-ENOENT, "the snapshot has no such stat");
    srg_output_start(&out, stream);
    srg_write_table(&out, snapshot, order, count);
    return srg_output_finish(&out);
}

char *statreg_format_figure(char text[STATREG_FIGURE_SIZE], double value, const char *unit)
{
    _Static_assert(SRG_NUMBER_MAX <= STATREG_FIGURE_SIZE, "a number and its NUL fit");
    if (text)
        *srg_format_readable(text, value, srg_unit_find(unit)) = '\0';
    return text;
}

char *statreg_format_exact(char text[STATREG_FIGURE_SIZE], double value)
{
    if (text)
        *srg_format_double(text, value) = '\0';
    return text;
}

size_t statreg_write_text(const char *text, FILE *stream)
{
    struct srg_output out;

    srg_output_start(&out, stream);
    size_t width = srg_put_terminal_text(stream ? &out : NULL, text ? text : "");
    if (stream)
        srg_output_hand_over(&out);
    return width;
}
