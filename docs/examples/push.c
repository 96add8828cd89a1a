/*
 * A batch job that pushes its stats to an OpenTelemetry receiver.
 *
 *     OTEL_EXPORTER_OTLP_ENDPOINT=http://collector:4318 OTEL_SERVICE_NAME=mailer ./push
 */
#include <err.h>

#include <statreg/otlp.h>
#include <statreg/statreg.h>

STAT_GROUP(mail, STAT_EXPORTED(sent, .help = "Letters sent"),
           STAT_HISTOGRAM_EXPORTED(size, .help = "Size of a letter", .unit = "bytes"));
static STAT_GLOBAL(mail, stats, "newsletter");

int main(void)
{
    struct statreg_otlp_options options = {
        .resource = &(struct statreg_label){"service.version", "2.4"},
        .resource_count = 1,
    };
    statreg_otlp *otlp;
    if (statreg_otlp_start(&otlp, statreg_global(), &options) != 0)
        errx(1, "%s", statreg_last_error());

    for (int letter = 1; letter <= 1000; letter++) {
        STAT_EVENT(stats, sent);
        STAT_EVENT(stats, size, 100 * letter);
    }

    /* A job may end before its first interval does, and the stop pushes what is left. */
    return statreg_otlp_stop(otlp) != 0;
}
