#include "commands/push.h"

#include "common/message.h"

#ifdef CLI_HAS_OTLP

#include <statreg/otlp.h>

static statreg_otlp *exporter;

static void warn(void *context, const char *message)
{
    (void)context;
    complain("%s", message);
}

bool start_pushing(int (*fill)(void *context, statreg_snapshot *out), void *context)
{
    struct statreg_otlp_options options = {.fill = fill, .warn = warn, .context = context};
    if (statreg_otlp_start(&exporter, NULL, &options) != 0)
        return complain("cannot push: %s", statreg_last_error());
    if (!exporter)
        complain("nothing is pushed, as OTEL_SDK_DISABLED or OTEL_METRICS_EXPORTER asks");
    return true;
}

bool stop_pushing(void)
{
    return statreg_otlp_stop(exporter) == 0 || complain("the last push did not arrive whole");
}

#else

bool start_pushing(int (*fill)(void *context, statreg_snapshot *out), void *context)
{
    (void)fill;
    (void)context;
    return complain("cannot push: statreg was built without the feature otlp");
}

bool stop_pushing(void)
{
    return true;
}

#endif
