/* What the options, then the environment, then the defaults say. */
#ifndef SRG_OTLP_SETTINGS_H
#define SRG_OTLP_SETTINGS_H

#include <statreg/otlp.h>

#include "message.h"
#include "pairs.h"

enum {
    SRG_OTLP_DEFAULT_TIMEOUT_MS = 10000,
    SRG_OTLP_NO_TIMEOUT = INT32_MAX,
};

struct srg_otlp_settings {
    struct srg_otlp_warner warner;
    bool is_disabled; /* and then the rest is not read */
    bool is_delta, is_gzip;
    uint64_t interval_ms;
    int64_t timeout_ms;
    char *url, *certificate, *client_certificate, *client_key;
    struct srg_otlp_pairs headers, resource;
};

/* `settings` starts zeroed, and must be cleared even after a failure. */
int srg_otlp_settings_read(struct srg_otlp_settings *settings,
                           const struct statreg_otlp_options *options);
void srg_otlp_settings_clear(struct srg_otlp_settings *settings);

#endif
