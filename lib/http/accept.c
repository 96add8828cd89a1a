#include "accept.h"

#include <string.h>
#include <strings.h>

struct slice {
    const char *start, *end;
};

static const struct offer {
    const char *type, *version;
    enum srg_exposition exposition;
    bool wildcard;
} offers[] = {
    {"application/vnd.google.protobuf", "0.0.4", SRG_PROTOBUF, false},
    {"application/openmetrics-text", "1.0.0", SRG_OPENMETRICS, false},
    {"text/plain", "0.0.4", SRG_TEXT, false},
    {"text/*", "0.0.4", SRG_TEXT, true},
    {"*/*", "0.0.4", SRG_TEXT, true},
};

static struct slice trim(struct slice text, const char *unwanted)
{
    while (text.start < text.end && strchr(unwanted, *text.start))
        text.start++;
    while (text.start < text.end && strchr(unwanted, text.end[-1]))
        text.end--;
    return text;
}

/* Takes from `rest` all that precedes the first separator outside quotes. */
static struct slice take_until(struct slice *rest, char separator)
{
    const char *at = rest->start;
    for (bool quoted = false; at < rest->end && (quoted || *at != separator); at++) {
        if (*at == '"')
            quoted = !quoted;
        else if (quoted && *at == '\\' && at + 1 < rest->end)
            at++;
    }
    struct slice taken = {rest->start, at};
    rest->start = at < rest->end ? at + 1 : at;
    return trim(taken, " \t");
}

static bool is(struct slice text, const char *word)
{
    size_t length = strlen(word);
    return (size_t)(text.end - text.start) == length && strncasecmp(text.start, word, length) == 0;
}

/* A q value in thousandths, or 0 if it is malformed. strtod would follow the host's locale. */
static int weight_of(struct slice text)
{
    struct slice whole = take_until(&text, '.');
    int weight = is(whole, "1") ? 1000 : 0;

    if (!weight && !is(whole, "0") && !is(whole, ""))
        return 0;
    for (int scale = 100; text.start < text.end; text.start++, scale /= 10) {
        if (*text.start < '0' || *text.start > '9')
            return 0;
        weight += scale * (*text.start - '0');
    }
    return weight <= 1000 ? weight : 0;
}

static void weigh_offer(struct srg_choice *choice, const struct offer *offer,
                        struct slice parameters)
{
    int weight = 1000;
    bool of_families = false, delimited = false;

    while (parameters.start < parameters.end) {
        struct slice value = take_until(&parameters, ';');
        struct slice name = take_until(&value, '=');
        value = trim(value, " \t\"");
        if (is(name, "q"))
            weight = weight_of(value);
        else if (is(name, "version") && !is(value, offer->version))
            return;
        of_families |= is(name, "proto") && is(value, "io.prometheus.client.MetricFamily");
        delimited |= is(name, "encoding") && is(value, "delimited");
    }
    if (offer->exposition == SRG_PROTOBUF && !(of_families && delimited))
        return;
    /* Among equal weights a named type beats a wildcard, and then the first entry wins. */
    int rank = 2 * weight - offer->wildcard;
    if (rank > choice->rank)
        *choice = (struct srg_choice){offer->exposition, rank};
}

void srg_weigh_accept(struct srg_choice *choice, const char *header)
{
    struct slice rest = {header, header + strlen(header)};

    while (rest.start < rest.end) {
        struct slice entry = take_until(&rest, ',');
        struct slice type = take_until(&entry, ';');
        for (size_t i = 0; i < sizeof offers / sizeof *offers; i++)
            if (is(type, offers[i].type))
                weigh_offer(choice, &offers[i], entry);
    }
}

void srg_weigh_codings(struct srg_codings *codings, const char *header)
{
    struct slice rest = {header, header + strlen(header)};

    while (rest.start < rest.end) {
        struct slice entry = take_until(&rest, ',');
        struct slice coding = take_until(&entry, ';');
        int weight = is(take_until(&entry, '='), "q") ? weight_of(trim(entry, " \t")) : 1000;
        if (is(coding, "gzip") || is(coding, "x-gzip"))
            codings->gzip = weight + 1;
        else if (is(coding, "identity"))
            codings->identity = weight + 1;
        else if (is(coding, "*"))
            codings->any = weight + 1;
    }
}

bool srg_wants_gzip(const struct srg_codings *codings)
{
    int gzip = codings->gzip ? codings->gzip : codings->any;
    return gzip > 1 && gzip >= codings->identity;
}
