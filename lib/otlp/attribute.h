#ifndef SRG_OTLP_ATTRIBUTE_H
#define SRG_OTLP_ATTRIBUTE_H

#include "otlp.pb-c.h"

struct srg_otlp_attribute {
    Srg__Otlp__Attribute pair;
    Srg__Otlp__Text value;
};

/* Makes the message in `room`. The strings are not copied. */
static inline Srg__Otlp__Attribute *srg_otlp_attribute(struct srg_otlp_attribute *room,
                                                       const char *name, const char *value)
{
    srg__otlp__text__init(&room->value);
    room->value.text = (char *)value;
    srg__otlp__attribute__init(&room->pair);
    room->pair.key = (char *)name;
    room->pair.value = &room->value;
    return &room->pair;
}

#endif
