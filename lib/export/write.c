#include <errno.h>

#include <statreg/format.h>

#include "core/error.h"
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
        srg_write_table(&out, snapshot, NULL, statreg_snapshot_count(snapshot));
        break;
    case STATREG_JSON:
        srg_write_json(&out, snapshot);
        break;
    case STATREG_PROMETHEUS:
    case STATREG_OPENMETRICS:
        error = srg_write_prometheus(&out, snapshot, format == STATREG_OPENMETRICS);
        break;
    case STATREG_CSV:
        srg_write_csv(&out, snapshot);
        break;
    case STATREG_STATSD:
    case STATREG_DOGSTATSD:
        srg_write_statsd(&out, snapshot, format == STATREG_DOGSTATSD);
        break;
    default:
        return srg_fail(-EINVAL, "the format is unknown");
    }
    return error ? error : srg_output_finish(&out);
}
