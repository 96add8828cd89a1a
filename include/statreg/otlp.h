/*
 * Pushes stats to an OpenTelemetry receiver, as protobuf over HTTP (OTLP/HTTP). It is the add-on
 * libstatreg-otlp, whose pkg-config name is statreg-otlp. No call is async-signal-safe.
 *
 * A stat x becomes the metrics below. A real kind gives the same as its integer kind, in doubles.
 *
 *     counter      sum x, which is monotonic unless a value is below 0
 *     gauge        gauge x; with `range`, also gauges x/min and x/max, and sum x/count
 *     avg          histogram x, of one bucket
 *     stddev       the same, and gauge x/stddev
 *     detailed     sum x with the attribute `detail`; a point without it has the other events
 *     histogram    exponential histogram x of scale 6, with its exemplars; or an ordinary
 *                  histogram, if it has bounds of your own other than STATREG_ROUND_BOUNDS
 *     region       histogram x of one bucket, and sums x/warmups and x/work
 *     timer        sums statreg/timer/sum and /count, and gauges statreg/timer/min and /max, each
 *                  with the attribute `path`
 *
 * Labels become attributes. A group's field is named GROUP/FIELD, and has its instance in the
 * attribute `group`. If a stat has a label named `group`, `detail` or `path` itself, the exporter's
 * attribute of that name gains "statreg." in front. Values keep their unit, which is spelt in UCUM:
 * ns, s or By, or {letters} for a word that UCUM lacks.
 */
#ifndef STATREG_OTLP_H
#define STATREG_OTLP_H

#include <statreg/options.h>

STATREG_BEGIN_

/* A running exporter. */
typedef struct statreg_otlp statreg_otlp;

/*
 * Says what time each push covers. A delta starts where the last one ended. A cumulative total
 * keeps its start time until it falls or the registry is restarted.
 *
 * A key that is released, misses a push and returns gets a new start time. But it still has its old
 * total if the registry held on to it. A receiver that goes by start times then counts the old part
 * twice, so push deltas if your keys come and go.
 */
enum statreg_otlp_temporality {
    STATREG_OTLP_CUMULATIVE = 1, /* each push has the totals so far */
    STATREG_OTLP_DELTA,          /* each has what was added since the one before */
};

/* Says whether requests are compressed. */
enum statreg_otlp_compression {
    STATREG_OTLP_UNCOMPRESSED = 1,
    STATREG_OTLP_GZIP,
};

/*
 * Says where and how an exporter pushes. Every member is optional. One that is 0 takes its value
 * from the environment, and failing that has its default. A set-user-ID program reads no variable.
 *
 *     url                   OTEL_EXPORTER_OTLP_ENDPOINT, to which /v1/metrics is added
 *     interval_ms           OTEL_METRIC_EXPORT_INTERVAL
 *     timeout_ms            OTEL_EXPORTER_OTLP_TIMEOUT, where 0 means no limit
 *     temporality           OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE: cumulative, delta,
 *                           or lowmemory, which means delta
 *     compression           OTEL_EXPORTER_OTLP_COMPRESSION: none or gzip
 *     certificate           OTEL_EXPORTER_OTLP_CERTIFICATE
 *     client_certificate    OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE
 *     client_key            OTEL_EXPORTER_OTLP_CLIENT_KEY
 *     headers               OTEL_EXPORTER_OTLP_HEADERS: name=value,name=value, with %XX for a byte
 *     resource              OTEL_RESOURCE_ATTRIBUTES, a list of that form; and OTEL_SERVICE_NAME
 *
 * A variable such as OTEL_EXPORTER_OTLP_TIMEOUT is outranked by its form for metrics alone,
 * OTEL_EXPORTER_OTLP_METRICS_TIMEOUT. That form of the endpoint is the whole URL, with nothing
 * added. OTEL_EXPORTER_OTLP_PROTOCOL can only be http/protobuf. OTEL_SDK_DISABLED=true or
 * OTEL_METRICS_EXPORTER=none turns exporting off.
 *
 * A variable with a wrong value is ignored, with a warning. One wrong entry, such as a header with
 * a line break, has the whole list ignored. But an endpoint that is no URL, or a file that cannot
 * be read, fails the start.
 */
struct statreg_otlp_options {
    /* The whole URL. The default is "http://localhost:4318/v1/metrics". */
    const char *url STATREG_OPTIONAL_;
    /* The time between pushes. The default is 60,000. */
    uint64_t interval_ms STATREG_OPTIONAL_;
    /* The time for one request and its retries. The default is 10,000. */
    uint64_t timeout_ms STATREG_OPTIONAL_;
    enum statreg_otlp_temporality temporality STATREG_OPTIONAL_; /* cumulative by default */
    enum statreg_otlp_compression compression STATREG_OPTIONAL_; /* none by default */

    /*
     * Paths of PEM files. The first has the authorities to trust, in place of the system's. The
     * others have this client's own chain and key, for mutual TLS.
     */
    const char *certificate STATREG_OPTIONAL_;
    const char *client_certificate STATREG_OPTIONAL_;
    const char *client_key STATREG_OPTIONAL_;

    /*
     * HTTP headers, and the attributes that describe this process. Both add to the environment's,
     * and replace any of the same name. Names may hold . and -. There is room for 124 attributes of
     * your own. By default service.name is unknown_service:PROGRAM, and service.instance.id is
     * random.
     */
    const struct statreg_label *headers STATREG_OPTIONAL_;
    size_t header_count STATREG_OPTIONAL_;
    const struct statreg_label *resource STATREG_OPTIONAL_;
    size_t resource_count STATREG_OPTIONAL_;

    /* The keys to push, as in struct statreg_reader_options. */
    const char *const *patterns STATREG_OPTIONAL_;
    size_t pattern_count STATREG_OPTIONAL_;

    /*
     * Supplies the snapshots, in place of a registry and patterns. It runs on the exporter's
     * thread, replaces `out` with a cumulative snapshot, and returns 0 or -errno. For deltas the
     * start calls it too, and what it gives then is not pushed.
     */
    int (*fill)(void *context, statreg_snapshot *out) STATREG_OPTIONAL_;

    /*
     * Gets each warning, as one line of ASCII. The default writes it to standard error. The start
     * warns of a variable that it ignores. The exporter's thread warns of a push that went wrong,
     * unless the one before went wrong in the same way.
     */
    void (*warn)(void *context, const char *message) STATREG_OPTIONAL_;
    void *context STATREG_OPTIONAL_;

    uint64_t reserved[6] STATREG_OPTIONAL_;
};

/*
 * Starts an exporter, which pushes at an interval. `options` may be NULL. `registry` is NULL if and
 * only if there is a `fill`. *otlp is NULL after a failure. It is also NULL, with the result 0, if
 * the environment turns exporting off. The call allocates, but does not wait for the network, and
 * must not overlap setenv(3). Stop an exporter before freeing its registry.
 *
 * The exporter is one thread, which has every signal blocked and a reader of its own. It splits a
 * push into requests of about a megabyte, which share one connection. No connection is open between
 * pushes. A forked child has no exporter: it calls statreg_restart, and starts its own.
 *
 * After no answer, or status 429, 502, 503 or 504, the exporter sends the same request again. It
 * waits until the time in Retry-After, but an hour at most, or else for a random pause that
 * doubles. At the timeout it keeps the request for the next push. Points that get any other status
 * but a success, a redirection included, are not sent again. Nor are those that a partial success
 * rejects. Both count in statreg/otlp/rejected_points, and each push that fails counts in
 * statreg/otlp/failures.
 */
STATREG_API int statreg_otlp_start(statreg_otlp **otlp, statreg_registry *registry,
                                   const struct statreg_otlp_options *options);

/*
 * Pushes all updates that finished before the call, and waits for the outcome. Thread-safe. NULL
 * gives 0, the exporter's own thread -EDEADLK, and a forked child -ESRCH.
 *
 *   -EAGAIN           the receiver was dead, slow or busy, so the figures wait for the next push
 *   -EREMOTEIO        it rejected some of them, which are not sent again
 *   -EPROTONOSUPPORT  libcurl did not load
 */
STATREG_API int statreg_otlp_flush(statreg_otlp *otlp);

/*
 * Pushes once more, ends the thread and frees the exporter. It gives what a flush would, and waits
 * for at most the timeout, or 10 seconds if there is none. A program that exits without this call
 * makes no last push.
 *
 * In a forked child it only frees. On the exporter's own thread it does nothing and gives -EDEADLK.
 * NULL gives 0.
 */
STATREG_API int statreg_otlp_stop(statreg_otlp *otlp);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/otlp.h>
#endif

#endif
