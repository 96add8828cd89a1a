/* A reporter's options, from the environment. An empty variable counts as unset. */
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "report/sink.h"

static const struct {
    const char *name;
    struct statreg_sink sink;
} sink_variables[] = {
    {"STATREG_JSON_FILE", {.type = STATREG_SINK_FILE, .format = STATREG_JSON}},
    {"STATREG_PROMETHEUS_FILE", {.type = STATREG_SINK_FILE, .format = STATREG_PROMETHEUS}},
    {"STATREG_TABLE_FILE", {.type = STATREG_SINK_FILE, .format = STATREG_TABLE}},
    {"STATREG_TIMERS_FLAT_FILE", {.type = STATREG_SINK_FILE, .format = STATREG_TIMERS_FLAT}},
    {"STATREG_TIMERS_JSON_FILE", {.type = STATREG_SINK_FILE, .format = STATREG_TIMERS_JSON}},
    {"STATREG_FOLDED_FILE", {.type = STATREG_SINK_FILE, .format = STATREG_FOLDED}},
    {"STATREG_DIRECTORY", {.type = STATREG_SINK_DIRECTORY}},
    {"STATREG_JSON_LINES", {.type = STATREG_SINK_JSON_LINES}},
    {"STATREG_STATSD", {.type = STATREG_SINK_STATSD}},
    {"STATREG_DOGSTATSD", {.type = STATREG_SINK_DOGSTATSD}},
};

enum {
    SINK_VARIABLES = sizeof sink_variables / sizeof *sink_variables
};

static const char *variable(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

static int start_with_keys(statreg_reporter **reporter, statreg_registry *registry,
                           struct statreg_reporter_options options, const char *keys)
{
    char *words = strdup(keys), *rest = words;
    const char **patterns = calloc(strlen(keys) / 2 + 1, sizeof *patterns);
    int error = words && patterns ? 0 : srg_no_memory();
    if (!error) {
        for (const char *word; (word = strsep(&rest, " \t\n"));)
            if (*word)
                patterns[options.pattern_count++] = word;
        options.patterns = patterns;
        error = statreg_reporter_start(reporter, registry, &options);
    }
    free(patterns);
    free(words);
    return error;
}

int statreg_reporter_start_from_env(statreg_reporter **reporter, statreg_registry *registry)
{
    if (!reporter)
        return srg_fail(-EFAULT, "the place for the reporter is NULL");
    *reporter = NULL;
    struct statreg_sink sinks[SINK_VARIABLES];
    struct statreg_reporter_options options = {.sinks = sinks};
    for (size_t i = 0; i < SINK_VARIABLES; i++) {
        sinks[options.sink_count] = sink_variables[i].sink;
        if ((sinks[options.sink_count].target = variable(sink_variables[i].name)))
            options.sink_count++;
    }
    const char *interval = variable("STATREG_INTERVAL_MS"), *keys = variable("STATREG_KEYS");
    if (interval && !srg_parse_positive(interval, &options.interval_ms))
        return srg_fail(-EINVAL, "STATREG_INTERVAL_MS is not a whole number greater than 0");
    return options.sink_count ? start_with_keys(reporter, registry, options, keys ? keys : "") : 0;
}
