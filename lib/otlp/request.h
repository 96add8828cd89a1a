/* The body of one request. */
#ifndef SRG_OTLP_REQUEST_H
#define SRG_OTLP_REQUEST_H

#include "settings.h"
#include "source.h"

struct srg_otlp_request {
    uint8_t *body;
    size_t size;
    size_t points;
    size_t end; /* the index of the first stat that it lacks */
};

/* Encodes the stats from index `first` on, until there are about a megabyte. Free the body. */
int srg_otlp_encode(struct srg_otlp_request *request, const struct srg_otlp_settings *settings,
                    const struct srg_otlp_source *source, size_t first);

#endif
