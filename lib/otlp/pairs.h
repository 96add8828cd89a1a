/* Lists of HTTP headers and of resource attributes. */
#ifndef SRG_OTLP_PAIRS_H
#define SRG_OTLP_PAIRS_H

#include <statreg/options.h>

enum {
    SRG_OTLP_MAX_PAIRS = 128
};

struct srg_otlp_pairs {
    bool are_headers;
    size_t count;
    struct {
        char *name, *value;
    } items[SRG_OTLP_MAX_PAIRS];
};

/*
 * Copies a pair, in place of any of that name. -EINVAL if it cannot be sent as it is. No reason
 * quotes the text, which may be a secret.
 */
int srg_otlp_pairs_set(struct srg_otlp_pairs *pairs, const char *name, const char *value);

/* Sets those of "name=value,name=value", where %XX stands for a byte. -EINVAL sets none. */
int srg_otlp_pairs_parse(struct srg_otlp_pairs *pairs, const char *text);

void srg_otlp_pairs_clear(struct srg_otlp_pairs *pairs);

#endif
