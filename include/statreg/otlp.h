/*
 * Pushes stats to an OpenTelemetry receiver as OTLP/HTTP protobuf, from libstatreg-otlp (pkg-config
 * name: statreg-otlp). No call is async-signal-safe.
 */
#ifndef STATREG_OTLP_H
#define STATREG_OTLP_H

#include <statreg/options.h>

STATREG_BEGIN_

typedef struct statreg_otlp statreg_otlp;

enum statreg_otlp_temporality {
    STATREG_OTLP_CUMULATIVE = 1, /* each push has the totals so far */
    STATREG_OTLP_DELTA,          /* each has what was added since the one before */
};

enum statreg_otlp_compression {
    STATREG_OTLP_UNCOMPRESSED = 1,
    STATREG_OTLP_GZIP,
};

/*
 * Every member is optional. One that is 0 takes its value from the OTEL_* variables of
 * docs/otlp.md, unless the program is set-user-ID, and else has the default given here.
 */
struct statreg_otlp_options {
    const char *url STATREG_OPTIONAL_;      /* whole; "http://localhost:4318/v1/metrics" */
    uint64_t interval_ms STATREG_OPTIONAL_; /* 60,000 */
    uint64_t timeout_ms STATREG_OPTIONAL_;  /* for one request and its retries; 10,000 */
    enum statreg_otlp_temporality temporality STATREG_OPTIONAL_; /* cumulative */
    enum statreg_otlp_compression compression STATREG_OPTIONAL_; /* none */

    /* Paths of PEM files: the authorities to trust, and this client's own chain and key. */
    const char *certificate STATREG_OPTIONAL_;
    const char *client_certificate STATREG_OPTIONAL_;
    const char *client_key STATREG_OPTIONAL_;

    /* These add to the environment's, and replace any of the same name. Names may hold . and -. */
    const struct statreg_label *headers STATREG_OPTIONAL_;
    size_t header_count STATREG_OPTIONAL_;
    const struct statreg_label *resource STATREG_OPTIONAL_; /* attributes, such as service.name */
    size_t resource_count STATREG_OPTIONAL_;

    /* The keys to push, as in struct statreg_reader_options. */
    const char *const *patterns STATREG_OPTIONAL_;
    size_t pattern_count STATREG_OPTIONAL_;

    /*
     * Takes the place of the registry and the patterns. It runs on the exporter's thread, replaces
     * `out` with a cumulative snapshot, and returns 0 or -errno. For deltas the start calls it too,
     * and what it gives then is not pushed.
     */
    int (*fill)(void *context, statreg_snapshot *out) STATREG_OPTIONAL_;

    /*
     * Gets one line of ASCII on a variable that was ignored, during the start, or on a push that
     * went wrong otherwise than the last, on the exporter's thread. The default writes it to
     * standard error.
     */
    void (*warn)(void *context, const char *message) STATREG_OPTIONAL_;
    void *context STATREG_OPTIONAL_;

    uint64_t reserved[6] STATREG_OPTIONAL_;
};

/*
 * Starts one thread, which has every signal blocked and a reader of its own. It allocates, but does
 * not wait for the network, and must not overlap setenv(3). `options` may be NULL; `registry` is
 * NULL if and only if there is a `fill`. *otlp is NULL after a failure, and also with the result 0
 * if the environment turns exporting off. Stop an exporter before freeing its registry.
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
 * Flushes for at most the timeout, or 10 seconds if there is none. Then it ends the thread and
 * frees the exporter, whatever the flush gave. In a forked child it only frees. On the exporter's
 * own thread it does nothing and gives -EDEADLK. NULL gives 0.
 */
STATREG_API int statreg_otlp_stop(statreg_otlp *otlp);

STATREG_END_

#ifdef STATREG_NO_LIBRARY_
#include <statreg/private/disabled/otlp.h>
#endif

#endif
