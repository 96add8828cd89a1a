/* Content negotiation between the formats of Prometheus. */
#ifndef SRG_HTTP_ACCEPT_H
#define SRG_HTTP_ACCEPT_H

#include <stdbool.h>

enum srg_exposition {
    SRG_TEXT,
    SRG_OPENMETRICS,
    SRG_PROTOBUF,
};

/* The best entry so far. Zeroed, it stands for Prometheus text. */
struct srg_choice {
    enum srg_exposition exposition;
    int rank;
};

/* Weighs the entries of one Accept header. Those that are unsupported or malformed are skipped. */
void srg_weigh_accept(struct srg_choice *choice, const char *header);

/* The weights that Accept-Encoding gives, each plus 1, so that 0 stands for no entry. */
struct srg_codings {
    int gzip, identity, any;
};

void srg_weigh_codings(struct srg_codings *codings, const char *header);
bool srg_wants_gzip(const struct srg_codings *codings);

#endif
