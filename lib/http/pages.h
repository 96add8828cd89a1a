/* What the server answers. */
#ifndef SRG_HTTP_PAGES_H
#define SRG_HTTP_PAGES_H

#include <microhttpd.h>
#include <statreg/base.h>

struct srg_source {
    int (*fill)(void *context, statreg_snapshot *out);
    void *context;
    statreg_snapshot *snapshot;
};

/* Queues the whole reply, after which the connection closes. */
enum MHD_Result srg_answer(const struct srg_source *source, struct MHD_Connection *connection,
                           const char *method, const char *path);

#endif
