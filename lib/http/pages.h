/* What the server answers. */
#ifndef SRG_HTTP_PAGES_H
#define SRG_HTTP_PAGES_H

#include <microhttpd.h>

#include "protobuf.h"
#include "recent.h"

struct srg_source {
    int (*fill)(void *context, statreg_snapshot *out);
    void *context;
    statreg_snapshot *snapshot;
    struct srg_recent *recent;
    struct srg_protobuf *protobuf;
};

struct srg_reply {
    unsigned status;
    const char *type;
    char *body; /* from malloc; NULL if there was no memory even for a refusal */
    size_t size;
    bool is_gzipped;
};

/* Makes the reply, and does not touch the socket. */
struct srg_reply srg_answer(const struct srg_source *source, struct MHD_Connection *connection,
                            const char *method, const char *path);
/* Queues the whole reply, after which the connection closes. Takes over its body. */
enum MHD_Result srg_send(struct MHD_Connection *connection, struct srg_reply reply);

#endif
