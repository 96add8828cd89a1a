/* One attempt to send a request. */
#ifndef SRG_OTLP_POST_H
#define SRG_OTLP_POST_H

#include "request.h"

/* It lives for one push, so between pushes the exporter has no descriptor in its host. */
struct srg_otlp_connection;

struct srg_otlp_reply {
    long status;           /* 0 if none came, and then the last error says why */
    int64_t retry_after_s; /* 0 if it names no time in the future */
    const uint8_t *body;   /* valid until the next post; a long one is cut short */
    size_t size;
};

/* `give_up` is asked at least once a second during a post. NULL on failure. */
struct srg_otlp_connection *srg_otlp_connect(const struct srg_otlp_settings *settings,
                                             bool (*give_up)(void *context), void *context);
void srg_otlp_disconnect(struct srg_otlp_connection *connection);

struct srg_otlp_reply srg_otlp_post(struct srg_otlp_connection *connection,
                                    const struct srg_otlp_request *request, int64_t timeout_ms);

#endif
