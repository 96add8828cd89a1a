/* Prometheus's protobuf format, with native histograms. */
#ifndef SRG_HTTP_PROTOBUF_H
#define SRG_HTTP_PROTOBUF_H

#include <statreg/base.h>
#include <stdio.h>

struct srg_bytes {
    uint8_t *start;
    size_t size, room;
};

/*
 * What one scrape leaves for the next. A double always takes eight bytes, so steady families are
 * encoded once for each edition, and later only their values are replaced. Starts zeroed.
 */
struct srg_protobuf {
    uint64_t edition;
    struct srg_bytes steady;
    struct srg_bytes offsets; /* a size_t for each value in `steady` */
};

/* The stream is in memory, so its only error is -ENOMEM. */
int srg_protobuf_write(struct srg_protobuf *kept, const statreg_snapshot *snapshot, FILE *stream);
void srg_protobuf_free(struct srg_protobuf *kept);

#endif
