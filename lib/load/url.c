/*
 * Fetching a URL. libcurl is loaded at the first one: linking it would slow the start of every
 * program, and few systems have the archives that a static link of it needs.
 */
#include "source.h"

#ifdef SRG_HAS_CURL

#include <curl/curl.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LIBRARY "libcurl.so.4"

enum {
    STATUS_OK = 200,
    SILENCE_SECONDS = 10,
    STACK_SIZE = 1 << 20,
};

static struct {
    __typeof__(curl_global_init) *global_init;
    __typeof__(curl_easy_init) *init;
    __typeof__(curl_easy_setopt) *setopt;
    __typeof__(curl_easy_perform) *perform;
    __typeof__(curl_easy_getinfo) *getinfo;
    __typeof__(curl_easy_strerror) *strerror;
    __typeof__(curl_easy_cleanup) *cleanup;
    bool is_loaded;
} curl;

/* It runs on a thread of its own, as the caller's stack may be too small for TLS. */
struct transfer {
    const char *url;
    FILE *body; /* a pipe to the caller, who parses it as it comes */
    CURLcode result;
    long status;
    char cause[CURL_ERROR_SIZE];
};

static void load_curl(void)
{
    void *library = dlopen(LIBRARY, RTLD_NOW);

    curl.is_loaded = library && (curl.global_init = dlsym(library, "curl_global_init")) &&
                     (curl.init = dlsym(library, "curl_easy_init")) &&
                     (curl.setopt = dlsym(library, "curl_easy_setopt")) &&
                     (curl.perform = dlsym(library, "curl_easy_perform")) &&
                     (curl.getinfo = dlsym(library, "curl_easy_getinfo")) &&
                     (curl.strerror = dlsym(library, "curl_easy_strerror")) &&
                     (curl.cleanup = dlsym(library, "curl_easy_cleanup")) &&
                     curl.global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
}

static void perform(struct transfer *transfer, CURL *handle)
{
    const char *authorities = secure_getenv("SSL_CERT_FILE");

    curl.setopt(handle, CURLOPT_ERRORBUFFER, transfer->cause);
    curl.setopt(handle, CURLOPT_WRITEDATA, transfer->body);
    curl.setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl.setopt(handle, CURLOPT_ACCEPT_ENCODING, "");
    curl.setopt(handle, CURLOPT_TIMEOUT, (long)STATREG_LOAD_MAX_SECONDS);
    curl.setopt(handle, CURLOPT_CONNECTTIMEOUT, (long)SILENCE_SECONDS);
    curl.setopt(handle, CURLOPT_LOW_SPEED_TIME, (long)SILENCE_SECONDS);
    curl.setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl.setopt(handle, CURLOPT_MAXFILESIZE_LARGE, (curl_off_t)STATREG_LOAD_MAX_BYTES);
    if (authorities && *authorities)
        curl.setopt(handle, CURLOPT_CAINFO, authorities);
    if (!(transfer->result = curl.setopt(handle, CURLOPT_URL, transfer->url)))
        transfer->result = curl.perform(handle);
    curl.getinfo(handle, CURLINFO_RESPONSE_CODE, &transfer->status);
    if (!*transfer->cause)
        snprintf(transfer->cause, sizeof transfer->cause, "%s", curl.strerror(transfer->result));
}

static void *fetch(void *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct transfer *transfer = context;

    pthread_once(&once, load_curl);
    CURL *handle = curl.is_loaded ? curl.init() : NULL;
    if (handle) {
        perform(transfer, handle);
        curl.cleanup(handle);
    }
    fclose(transfer->body);
    return NULL;
}

/* The thread takes no signals, so closing the pipe early only makes its next write fail. */
static bool start(struct transfer *transfer, pthread_t *thread)
{
    pthread_attr_t attributes;
    sigset_t all, before;

    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int error = pthread_create(thread, &attributes, fetch, transfer);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return error == 0;
}

/* What went wrong with the transfer comes before what that did to the text. */
static int judge(const struct transfer *transfer, int parsed)
{
    const char *url = transfer->url;
    CURLcode result = transfer->result;

    if (!curl.is_loaded)
        return srg_load_fail_file(url, -EPROTONOSUPPORT,
                                  "a URL needs " LIBRARY ", which did not load");
    if (transfer->status && transfer->status != STATUS_OK)
        return srg_load_fail_with(-EREMOTEIO, "%s: the server answered with status %ld", url,
                                  transfer->status);
    if (result == CURLE_OK || (result == CURLE_WRITE_ERROR && parsed))
        return parsed;
    return srg_load_fail_file(url,
                              result == CURLE_OPERATION_TIMEDOUT  ? -ETIMEDOUT
                              : result == CURLE_FILESIZE_EXCEEDED ? -EFBIG
                                                                  : -EREMOTEIO,
                              transfer->cause);
}

static int open_pipe(FILE **reader, FILE **writer)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return -errno;
    if ((*reader = fdopen(ends[0], "r")) && (*writer = fdopen(ends[1], "w")))
        return 0;
    if (*reader)
        fclose(*reader);
    else
        close(ends[0]);
    close(ends[1]);
    return -ENOMEM;
}

/* A signal does not end the reading, which the time limit bounds. */
static ssize_t read_patiently(void *pipe, char *buffer, size_t size)
{
    return TEMP_FAILURE_RETRY(read(fileno(pipe), buffer, size));
}

static int parse_response(const char *url, FILE *pipe, statreg_snapshot *out,
                          struct srg_warning *warning)
{
    FILE *stream = fopencookie(pipe, "r", (cookie_io_functions_t){.read = read_patiently});
    if (!stream)
        return srg_load_no_memory();
    statreg_log *log = statreg_log_open(url, stream);
    int error = log ? statreg_log_total(log, out, NULL, NULL) : statreg_last_error_code();

    if (!error && statreg_log_warning(log))
        srg_warn(warning, (struct srg_position){0}, "%s", statreg_log_warning(log));
    statreg_log_close(log);
    fclose(stream);
    return error;
}

int srg_load_url(const char *url, statreg_snapshot *out, struct srg_warning *warning)
{
    struct transfer transfer = {.url = url, .result = CURLE_FAILED_INIT};
    FILE *reader = NULL;
    pthread_t thread;
    int error = open_pipe(&reader, &transfer.body), cancel_state;

    if (error)
        return srg_load_fail_file(url, error, strerror(-error));
    if (!start(&transfer, &thread)) {
        fclose(transfer.body);
        fclose(reader);
        return srg_load_fail_file(url, -ENOMEM, "cannot start a thread to fetch it");
    }

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    statreg_snapshot *snapshot = statreg_snapshot_new();
    error = snapshot ? parse_response(url, reader, snapshot, warning) : -ENOMEM;
    fclose(reader);
    pthread_join(thread, NULL);
    if (!(error = judge(&transfer, error)))
        statreg_snapshot_swap(snapshot, out);
    statreg_snapshot_free(snapshot);
    pthread_setcancelstate(cancel_state, NULL);
    return error;
}

#else

int srg_load_url(const char *url, statreg_snapshot *out, struct srg_warning *warning)
{
    (void)out;
    (void)warning;
    return srg_load_fail_file(url, -EPROTONOSUPPORT, "statreg was built without libcurl");
}

#endif
