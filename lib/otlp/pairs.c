#include "pairs.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <statreg/combine.h>

#include "message.h"

#define BLANKS " \t\r\n"
#define TOKEN "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789!#$%&'*+-.^_`|~"

static int check_header(const char *name, const char *value)
{
    static const char *const framing[] = {"Content-Type", "Content-Length", "Content-Encoding",
                                          "Transfer-Encoding"};

    if (name[strspn(name, TOKEN)])
        return srg_otlp_fail(-EINVAL, "a header's name has a character that HTTP forbids");
    for (const unsigned char *byte = (const unsigned char *)value; *byte; byte++)
        if ((*byte < ' ' && *byte != '\t') || *byte == 0x7f)
            return srg_otlp_fail(-EINVAL, "a header's value has a control character");
    for (size_t i = 0; i < sizeof framing / sizeof *framing; i++)
        if (strcasecmp(name, framing[i]) == 0)
            return srg_otlp_fail(-EINVAL, "the header %s is the exporter's own", framing[i]);
    return 0;
}

/* A receiver refuses a whole request for one string that is not UTF-8. The core checks a stat's. */
static int check_attribute(const char *name, const char *value)
{
    struct statreg_options texts = {.help = value, .unit = name};
    statreg_builder *builder = statreg_builder_new();
    int error = builder ? statreg_builder_add(
                              builder, &(struct statreg_stat){.name = "text", .options = &texts})
                        : -ENOMEM;

    statreg_builder_free(builder);
    if (error && error != -ENOMEM)
        return srg_otlp_fail(-EINVAL, "an attribute is not UTF-8, or is longer than %d bytes",
                             STATREG_MAX_KEY);
    return error;
}

int srg_otlp_pairs_set(struct srg_otlp_pairs *pairs, const char *name, const char *value)
{
    if (!name || !*name || !value)
        return srg_otlp_fail(-EINVAL, "a header or an attribute lacks its name or its value");
    int error = pairs->are_headers ? check_header(name, value) : check_attribute(name, value);
    if (error)
        return error;

    size_t i = 0;
    while (i < pairs->count &&
           (pairs->are_headers ? strcasecmp : strcmp)(pairs->items[i].name, name))
        i++;
    if (i == SRG_OTLP_MAX_PAIRS)
        return srg_otlp_fail(-EINVAL, "there are more than %d headers or attributes",
                             SRG_OTLP_MAX_PAIRS);
    char *own_name = strdup(name), *own_value = strdup(value);
    if (!own_name || !own_value) {
        free(own_name);
        free(own_value);
        return srg_otlp_no_memory();
    }
    free(pairs->items[i].name);
    free(pairs->items[i].value);
    pairs->items[i].name = own_name;
    pairs->items[i].value = own_value;
    pairs->count += i == pairs->count;
    return 0;
}

/* Trims and decodes in place. False for a % that does not stand for a byte other than 0. */
static bool decode_percents(char *text)
{
    const char *from = text + strspn(text, BLANKS), *end = from + strlen(from);

    while (end > from && strchr(BLANKS, end[-1]))
        end--;
    for (; from < end; from++) {
        char byte = *from;
        if (byte == '%') {
            if (end - from < 3)
                return false;
            const char digits[] = {from[1], from[2], '\0'};
            if (strspn(digits, "0123456789abcdefABCDEF") != 2 ||
                !(byte = (char)strtol(digits, NULL, 16)))
                return false;
            from += 2;
        }
        *text++ = byte;
    }
    *text = '\0';
    return true;
}

static int set_each(struct srg_otlp_pairs *pairs, char *list)
{
    int error = 0;

    while (list && !error) {
        char *value = strsep(&list, ","), *name = strsep(&value, "=");
        if (value && decode_percents(name) && decode_percents(value))
            error = srg_otlp_pairs_set(pairs, name, value);
        else if (value || name[strspn(name, BLANKS)])
            error = srg_otlp_fail(-EINVAL, "it is not a list of name=value, with %%XX for a byte");
    }
    return error;
}

int srg_otlp_pairs_parse(struct srg_otlp_pairs *pairs, const char *text)
{
    struct srg_otlp_pairs parsed = {.are_headers = pairs->are_headers};
    char *list = strdup(text);
    int error = list ? set_each(&parsed, list) : srg_otlp_no_memory();

    if (!error && pairs->count + parsed.count > SRG_OTLP_MAX_PAIRS)
        error = srg_otlp_fail(-EINVAL, "its list is too long");
    for (size_t i = 0; i < parsed.count && !error; i++)
        error = srg_otlp_pairs_set(pairs, parsed.items[i].name, parsed.items[i].value);
    srg_otlp_pairs_clear(&parsed);
    free(list);
    return error;
}

void srg_otlp_pairs_clear(struct srg_otlp_pairs *pairs)
{
    for (size_t i = 0; i < pairs->count; i++) {
        free(pairs->items[i].name);
        free(pairs->items[i].value);
    }
    *pairs = (struct srg_otlp_pairs){.are_headers = pairs->are_headers};
}
