#include "delivery.h"

#include <poll.h>
#include <sys/param.h>
#include <sys/random.h>
#include <time.h>

#include "otlp.pb-c.h"

enum {
    FIRST_BACKOFF_MS = 500,
    LONGEST_BACKOFF_MS = 32000,
    LONGEST_RETRY_AFTER_S = 3600,
    NAP_MS = 100,
};

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static int64_t at_latest(const struct srg_otlp_delivery *delivery, int64_t deadline_ms)
{
    int64_t give_up_ms = __atomic_load_n(&delivery->give_up_ms, __ATOMIC_RELAXED);
    return give_up_ms ? MIN(give_up_ms, deadline_ms) : deadline_ms;
}

static bool is_out_of_time(void *delivery)
{
    return now_ms() >= at_latest(delivery, INT64_MAX);
}

/* False, at once, if that would leave no time for an attempt. */
static bool wait_until(const struct srg_otlp_delivery *delivery, int64_t time_ms,
                       int64_t deadline_ms)
{
    for (int64_t now = now_ms(); MAX(now, time_ms) < at_latest(delivery, deadline_ms);
         now = now_ms()) {
        if (now >= time_ms)
            return true;
        poll(NULL, 0, (int)MIN(time_ms - now, NAP_MS));
    }
    return false;
}

/* From half of it to all of it, so that clients that failed together come back apart. */
static int64_t jittered(int64_t ms)
{
    uint16_t random = 0;
    if (getrandom(&random, sizeof random, GRND_NONBLOCK) < 0)
        random = (uint16_t)now_ms();
    return ms - ms * random / (2 * (int64_t)UINT16_MAX);
}

static bool is_transient(long status)
{
    return status == 0 || status == 429 || status == 502 || status == 503 || status == 504;
}

/* Some receivers explain in plain text. */
static void explain_status(const struct srg_otlp_reply *reply)
{
    Srg__Otlp__Status *status = srg__otlp__status__unpack(NULL, reply->size, reply->body);
    bool is_packed = status && status->message;
    int length = is_packed ? SRG_OTLP_MESSAGE_SIZE : (int)reply->size;

    while (!is_packed && length && reply->body[length - 1] <= ' ')
        length--;
    srg_otlp_fail(-EREMOTEIO, "the OTLP receiver answered with status %ld%s%.*s", reply->status,
                  length ? ": " : "", length,
                  is_packed ? status->message : (const char *)reply->body);
    srg__otlp__status__free_unpacked(status, NULL);
}

static int64_t read_success(const struct srg_otlp_reply *reply, int64_t points, bool *has_remark)
{
    Srg__Otlp__Response *response = srg__otlp__response__unpack(NULL, reply->size, reply->body);
    const Srg__Otlp__PartialSuccess *partial = response ? response->partial_success : NULL;
    const char *message = partial && partial->message ? partial->message : "";
    int64_t rejected = partial ? MIN(MAX(partial->rejected_points, 0), points) : 0;

    *has_remark = rejected || *message;
    if (*has_remark)
        srg_otlp_fail(-EREMOTEIO, "the OTLP receiver %s%s%s",
                      rejected ? "rejected some points" : "warns", *message ? ": " : "", message);
    srg__otlp__response__free_unpacked(response, NULL);
    return rejected;
}

int64_t srg_otlp_deliver(struct srg_otlp_delivery *delivery, const struct srg_otlp_request *request,
                         bool *has_remark)
{
    if (!delivery->connection &&
        !(delivery->connection = srg_otlp_connect(delivery->settings, is_out_of_time, delivery)))
        return statreg_last_error_code();

    int64_t deadline_ms = now_ms() + delivery->settings->timeout_ms;
    int64_t next_ms = delivery->not_before_ms, backoff_ms = FIRST_BACKOFF_MS;
    statreg_fail(-EAGAIN, is_out_of_time(delivery) ? "the OTLP receiver took too long"
                                                   : "the OTLP receiver asked for a pause");
    while (wait_until(delivery, next_ms, deadline_ms)) {
        struct srg_otlp_reply reply = srg_otlp_post(delivery->connection, request,
                                                    at_latest(delivery, deadline_ms) - now_ms());
        if (reply.status / 100 == 2)
            return read_success(&reply, (int64_t)request->points, has_remark);
        if (reply.status)
            explain_status(&reply);
        if (!is_transient(reply.status)) {
            *has_remark = true;
            return (int64_t)request->points;
        }
        if (reply.retry_after_s)
            next_ms = delivery->not_before_ms =
                now_ms() + 1 + 1000 * MIN(reply.retry_after_s, LONGEST_RETRY_AFTER_S);
        else
            next_ms = now_ms() + jittered(backoff_ms);
        backoff_ms = MIN(2 * backoff_ms, LONGEST_BACKOFF_MS);
    }
    return -EAGAIN;
}

void srg_otlp_hang_up(struct srg_otlp_delivery *delivery)
{
    srg_otlp_disconnect(delivery->connection);
    delivery->connection = NULL;
}

void srg_otlp_hurry(struct srg_otlp_delivery *delivery)
{
    int64_t timeout_ms = delivery->settings->timeout_ms;
    if (timeout_ms == SRG_OTLP_NO_TIMEOUT)
        timeout_ms = SRG_OTLP_DEFAULT_TIMEOUT_MS;
    __atomic_store_n(&delivery->give_up_ms, now_ms() + timeout_ms, __ATOMIC_RELAXED);
}
