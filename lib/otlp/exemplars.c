#include "exemplars.h"

#include <stdlib.h>
#include <string.h>

#include <statreg/exemplar.h>

#include "attribute.h"

enum {
    TRACE_ID_BYTES = 16,
    SPAN_ID_BYTES = 8,
};

struct parts {
    Srg__Otlp__Exemplar message;
    uint8_t trace_id[TRACE_ID_BYTES], span_id[SPAN_ID_BYTES];
    struct srg_otlp_attribute attributes[2];
    Srg__Otlp__Attribute *list[2];
};

static bool decode_id(ProtobufCBinaryData id, const char *text)
{
    if (strlen(text) != 2 * id.len || text[strspn(text, "0123456789abcdefABCDEF")])
        return false;
    for (size_t i = 0; i < id.len; i++)
        id.data[i] = (uint8_t)strtoul((const char[]){text[2 * i], text[2 * i + 1], '\0'}, NULL, 16);
    return true;
}

/* An id that is not one of OpenTelemetry's becomes an attribute. */
static bool set_id(struct parts *parts, ProtobufCBinaryData id, const char *name, const char *text)
{
    if (decode_id(id, text))
        return true;
    if (*text) {
        size_t i = parts->message.n_attributes++;
        parts->list[i] = srg_otlp_attribute(&parts->attributes[i], name, text);
    }
    return false;
}

Srg__Otlp__Exemplar **srg_otlp_exemplars(const struct statreg_stat *stat, double steps)
{
    size_t count = stat->exemplar_count;
    Srg__Otlp__Exemplar **list = malloc(count * (sizeof(void *) + sizeof(struct parts)) + 1);

    for (size_t i = 0; list && i < count; i++) {
        const struct statreg_exemplar *exemplar = &stat->exemplars[i];
        struct parts *parts = (struct parts *)(list + count) + i;
        Srg__Otlp__Exemplar *message = list[i] = &parts->message;

        srg__otlp__exemplar__init(message);
        message->time = (uint64_t)exemplar->time_ns;
        message->value = (double)exemplar->value / steps;
        message->attributes = parts->list;
        message->trace_id = (ProtobufCBinaryData){TRACE_ID_BYTES, parts->trace_id};
        message->span_id = (ProtobufCBinaryData){SPAN_ID_BYTES, parts->span_id};
        message->has_trace_id = set_id(parts, message->trace_id, "trace_id", exemplar->trace_id);
        message->has_span_id = set_id(parts, message->span_id, "span_id", exemplar->span_id);
    }
    return list;
}
