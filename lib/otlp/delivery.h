/* Getting one request to the receiver, by OTLP's rules for retries. */
#ifndef SRG_OTLP_DELIVERY_H
#define SRG_OTLP_DELIVERY_H

#include "post.h"

/* Times are monotonic. Only `give_up_ms` is shared with other threads. */
struct srg_otlp_delivery {
    const struct srg_otlp_settings *settings;
    struct srg_otlp_connection *connection; /* made by the first request of a push */
    int64_t not_before_ms;                  /* as the receiver asked */
    int64_t give_up_ms;                     /* 0 until the exporter is stopped */
};

/*
 * Tries until the timeout. Once the receiver has the request, for good or ill, it gives how many
 * points that rejected; then *has_remark says whether the last error holds what it had to say.
 * After -errno the request can be delivered again.
 */
int64_t srg_otlp_deliver(struct srg_otlp_delivery *delivery, const struct srg_otlp_request *request,
                         bool *has_remark);

/* Ends a push. */
void srg_otlp_hang_up(struct srg_otlp_delivery *delivery);

/* For any thread: no delivery, begun or not, may go on for longer than one timeout from now. */
void srg_otlp_hurry(struct srg_otlp_delivery *delivery);

#endif
