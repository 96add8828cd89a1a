/* The OTLP exporter of statreg serve. A process has at most one. */
#ifndef CLI_PUSH_H
#define CLI_PUSH_H

#include <statreg/base.h>

#define PUSH_HELP                                                                 \
    "      --otlp             also push the total, as the OTEL_* variables say\n" \
    "      --no-listen        with --otlp, open no port\n"

/* `fill` is as in struct statreg_otlp_options. False after a complaint. */
bool start_pushing(int (*fill)(void *context, statreg_snapshot *out), void *context);

/* Pushes once more, if pushing was started. False if that did not arrive whole. */
bool stop_pushing(void);

#endif
