/* A reporter's options, from the environment. An empty variable counts as unset. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "os/system.h"
#include "reporter/exit.h"
#include "reporter/sink.h"
#include "trace/recorder.h"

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
    {"STATREG_TRACE_LOG", {.type = STATREG_SINK_TRACE_LOG}},
};

enum {
    SINK_VARIABLES = sizeof sink_variables / sizeof *sink_variables
};

static const char *variable(const char *name)
{
    const char *value = srg_trusted_getenv(name);
    return value && *value ? value : NULL;
}

/* Leaves *value alone if the variable is unset. */
#define READ_NUMBER(name, most, value) \
    read_number(name, most, value, name " is not a whole number from 1 up, or is too large")

static int read_number(const char *name, uint64_t most, uint64_t *value, const char *complaint)
{
    const char *text = variable(name);
    return !text || (srg_parse_positive(text, value) && *value <= most)
               ? 0
               : srg_fail(-EINVAL, complaint);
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
    uint64_t writes = 0, files = 0, ring_events = 0;
    int error;
    if ((error = READ_NUMBER("STATREG_INTERVAL_MS", UINT64_MAX, &options.interval_ms)) ||
        (error = READ_NUMBER("STATREG_TRACE_WRITES_PER_FILE", UINT32_MAX, &writes)) ||
        (error = READ_NUMBER("STATREG_TRACE_FILES", UINT32_MAX, &files)) ||
        (error = READ_NUMBER("STATREG_TRACE_RING_EVENTS", SIZE_MAX, &ring_events)))
        return error;
    for (size_t i = 0; i < SINK_VARIABLES; i++) {
        struct statreg_sink *sink = &sinks[options.sink_count];
        *sink = sink_variables[i].sink;
        sink->writes_per_file = (uint32_t)writes;
        sink->file_count = (uint32_t)files;
        if ((sink->target = variable(sink_variables[i].name)))
            options.sink_count++;
    }
    if (!options.sink_count)
        return 0;
    bool tracing = variable("STATREG_TRACE_LOG");
    if (tracing && (error = srg_size_rings(ring_events)))
        return error;
    const char *keys = variable("STATREG_KEYS");
    error = start_with_keys(reporter, registry, options, keys ? keys : "");
    if (!error)
        srg_report_at_exit(*reporter);
    return error || !tracing ? error : statreg_trace_start(0);
}
