/* OpenTelemetry's rules: an empty variable is unset, and a wrong one is ignored with a warning. */
#include "settings.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>
#include <unistd.h>

#define GENERAL(name) "OTEL_EXPORTER_OTLP_" name
#define SPECIFIC(name) "OTEL_EXPORTER_OTLP_METRICS_" name
#define EITHER(name) (variable(SPECIFIC(name)) ? SPECIFIC(name) : GENERAL(name))

enum {
    DEFAULT_INTERVAL_MS = 60000
};

static const char *variable(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

static void ignore(const struct srg_otlp_settings *settings, const char *name, const char *why)
{
    srg_otlp_fail(-EINVAL, "%s is ignored: %s", name, why);
    srg_otlp_warn(&settings->warner);
}

/* The index of the variable's word in `words`, which ends in NULL, or else `otherwise`. */
static int choice(const struct srg_otlp_settings *settings, const char *name,
                  const char *const *words, int otherwise)
{
    const char *value = variable(name);
    char why[64] = "it must be";

    for (int i = 0; value && words[i]; i++) {
        if (strcasecmp(value, words[i]) == 0)
            return i;
        snprintf(why + strlen(why), sizeof why - strlen(why), i ? " or %s" : " %s", words[i]);
    }
    if (value)
        ignore(settings, name, why);
    return otherwise;
}

static uint64_t milliseconds(const struct srg_otlp_settings *settings, const char *name,
                             uint64_t least, uint64_t otherwise)
{
    const char *value = variable(name);
    if (!value)
        return otherwise;
    uint64_t number = strtoull(value, NULL, 10);
    if (!value[strspn(value, "0123456789")] && number >= least)
        return number;
    ignore(settings, name, "it must be a positive number of milliseconds");
    return otherwise;
}

static bool is_disabled(const struct srg_otlp_settings *settings)
{
    const char *exporter = variable("OTEL_METRICS_EXPORTER");
    return choice(settings, "OTEL_SDK_DISABLED", (const char *[]){"false", "true", NULL}, 0) ||
           (exporter && strcasecmp(exporter, "none") == 0);
}

static void read_choices(struct srg_otlp_settings *settings,
                         const struct statreg_otlp_options *options)
{
    static const char *const protocols[] = {"http/protobuf", NULL};
    static const char *const compressions[] = {"none", "gzip", NULL};
    static const char *const temporalities[] = {"cumulative", "delta", "lowmemory", NULL};

    choice(settings, EITHER("PROTOCOL"), protocols, 0);
    settings->is_gzip = options->compression
                            ? options->compression == STATREG_OTLP_GZIP
                            : choice(settings, SPECIFIC("COMPRESSION"), compressions,
                                     choice(settings, GENERAL("COMPRESSION"), compressions, 0));
    settings->is_delta = options->temporality ? options->temporality == STATREG_OTLP_DELTA
                                              : choice(settings, SPECIFIC("TEMPORALITY_PREFERENCE"),
                                                       temporalities, 0);

    settings->interval_ms = options->interval_ms;
    if (!settings->interval_ms)
        settings->interval_ms =
            milliseconds(settings, "OTEL_METRIC_EXPORT_INTERVAL", 1, DEFAULT_INTERVAL_MS);
    uint64_t timeout = options->timeout_ms;
    if (!timeout) {
        timeout = milliseconds(settings, GENERAL("TIMEOUT"), 0, SRG_OTLP_DEFAULT_TIMEOUT_MS);
        timeout = milliseconds(settings, SPECIFIC("TIMEOUT"), 0, timeout);
    }
    settings->timeout_ms =
        timeout ? (int64_t)MIN(timeout, SRG_OTLP_NO_TIMEOUT) : SRG_OTLP_NO_TIMEOUT;
}

static bool is_url(const char *text)
{
    size_t scheme = strncasecmp(text, "http://", 7) == 0    ? 7
                    : strncasecmp(text, "https://", 8) == 0 ? 8
                                                            : 0;
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
        if (*byte <= ' ' || *byte == 0x7f)
            return false;
    return scheme && strcspn(text + scheme, ":/?#") > 0;
}

/* A wrong endpoint is an error: to ignore it would send the figures and headers somewhere else. */
static int read_url(struct srg_otlp_settings *settings, const char *given)
{
    const char *whole = given ? given : variable(SPECIFIC("ENDPOINT"));
    const char *url = whole ? whole : variable(GENERAL("ENDPOINT"));

    if (!url)
        url = "http://localhost:4318";
    if (!is_url(url))
        return srg_otlp_fail(-EINVAL, "%s must be http:// or https:// and a host, with no spaces",
                             given ? "the URL" : EITHER("ENDPOINT"));
    size_t length = strcspn(url, "?#");
    const char *path = whole ? "" : url[length - 1] == '/' ? "v1/metrics" : "/v1/metrics";
    if (asprintf(&settings->url, "%.*s%s%s", (int)length, url, path, url + length) >= 0)
        return 0;
    settings->url = NULL;
    return srg_otlp_no_memory();
}

/* The path is made absolute, as the host may change its directory before the first push. */
static int read_path(char **path, const char *given, const char *name)
{
    const char *text = given ? given : variable(name);
    if (!text)
        return 0;
    char *directory = text[0] == '/' ? NULL : getcwd(NULL, 0);
    if (asprintf(path, "%s%s%s", directory ? directory : "", directory ? "/" : "", text) < 0)
        *path = NULL;
    free(directory);
    if (!*path)
        return srg_otlp_no_memory();
    if (faccessat(AT_FDCWD, *path, R_OK, AT_EACCESS) != 0)
        return srg_otlp_fail(-errno, "cannot read %s: %s", text, strerror(errno));
    return 0;
}

static int unless_invalid(const struct srg_otlp_settings *settings, const char *name, int error)
{
    if (error != -EINVAL)
        return error;
    ignore(settings, name, statreg_last_error());
    return 0;
}

static int read_list(struct srg_otlp_settings *settings, struct srg_otlp_pairs *pairs,
                     const char *name)
{
    const char *text = variable(name);
    return text ? unless_invalid(settings, name, srg_otlp_pairs_parse(pairs, text)) : 0;
}

static int set_given(struct srg_otlp_pairs *pairs, const struct statreg_label *given, size_t count)
{
    int error = count && !given ? statreg_fail(-EFAULT, "a list in the options is NULL") : 0;
    for (size_t i = 0; given && i < count && !error; i++)
        error = srg_otlp_pairs_set(pairs, given[i].name, given[i].value);
    return error;
}

/* Without it, a receiver would take the series of two processes for one. It is a random UUID. */
static int set_instance(struct srg_otlp_pairs *resource)
{
    uint16_t random[8];
    char id[40];

    if (getentropy(random, sizeof random) != 0)
        return statreg_fail(-errno, "the system has no random bytes for service.instance.id");
    snprintf(id, sizeof id, "%04x%04x-%04x-4%03x-%04x-%04x%04x%04x", random[0], random[1],
             random[2], random[3] & 0xfffU, (random[4] & 0x3fffU) | 0x8000U, random[5], random[6],
             random[7]);
    return srg_otlp_pairs_set(resource, "service.instance.id", id);
}

static int read_resource(struct srg_otlp_settings *settings)
{
    const struct statreg_label defaults[] = {
        {"service.name", "unknown_service"},
        {"telemetry.sdk.name", "statreg"},
        {"telemetry.sdk.language", "c"},
        {"telemetry.sdk.version", statreg_version()},
    };
    struct srg_otlp_pairs *resource = &settings->resource;
    const char *service = variable("OTEL_SERVICE_NAME");
    char program[300];
    int error;

    snprintf(program, sizeof program, "unknown_service:%s", program_invocation_short_name);
    if ((error = set_given(resource, defaults, sizeof defaults / sizeof *defaults)) ||
        (error = srg_otlp_pairs_set(resource, "service.name", program)) == -ENOMEM ||
        (error = set_instance(resource)) ||
        (error = read_list(settings, resource, "OTEL_RESOURCE_ATTRIBUTES")) || !service)
        return error;
    return unless_invalid(settings, "OTEL_SERVICE_NAME",
                          srg_otlp_pairs_set(resource, "service.name", service));
}

int srg_otlp_settings_read(struct srg_otlp_settings *settings,
                           const struct statreg_otlp_options *options)
{
    settings->warner = (struct srg_otlp_warner){options->warn, options->context};
    settings->headers.are_headers = true;
    if ((settings->is_disabled = is_disabled(settings)))
        return 0;
    read_choices(settings, options);

    int error;
    if ((error = read_url(settings, options->url)) ||
        (error = read_path(&settings->certificate, options->certificate, EITHER("CERTIFICATE"))) ||
        (error = read_path(&settings->client_certificate, options->client_certificate,
                           EITHER("CLIENT_CERTIFICATE"))) ||
        (error = read_path(&settings->client_key, options->client_key, EITHER("CLIENT_KEY"))) ||
        (error = read_list(settings, &settings->headers, EITHER("HEADERS"))) ||
        (error = set_given(&settings->headers, options->headers, options->header_count)) ||
        (error = read_resource(settings)))
        return error;
    return set_given(&settings->resource, options->resource, options->resource_count);
}

void srg_otlp_settings_clear(struct srg_otlp_settings *settings)
{
    free(settings->url);
    free(settings->certificate);
    free(settings->client_certificate);
    free(settings->client_key);
    srg_otlp_pairs_clear(&settings->headers);
    srg_otlp_pairs_clear(&settings->resource);
}
