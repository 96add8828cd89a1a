#include "export/text.h"

#include <locale.h>
#include <pthread.h>
#include <wchar.h>

#include "base/text.h"

enum {
    REPLACEMENT = 0xfffd,
    ESCAPE_MAX = 12, /* a surrogate pair */
};

struct character {
    uint32_t code;
    size_t size; /* in bytes */
};

/* A byte that starts no character is a one-byte REPLACEMENT. */
static struct character decode(const char *text)
{
    uint32_t code;
    size_t size = srg_utf8_decode(text, &code);
    return size ? (struct character){code, size} : (struct character){REPLACEMENT, 1};
}

/* Where a byte stands for itself. */
enum {
    TERMINAL = 1,
    FRAME = 2,
    JSON = 4,
    ANYWHERE = TERMINAL | FRAME | JSON,
};

static const uint8_t plain_in[256] = {
    [' ' ... '!'] = ANYWHERE,  ['"'] = TERMINAL | FRAME, ['#' ... ':'] = ANYWHERE,
    [';'] = TERMINAL | JSON,   ['<'] = TERMINAL | FRAME, ['=' ... '['] = ANYWHERE,
    ['\\'] = TERMINAL | FRAME, [']' ... '~'] = ANYWHERE,
};

static inline const char *skip_plain(const char *text, unsigned where)
{
    while (plain_in[(uint8_t)*text] & where)
        text++;
    return text;
}

size_t srg_plain_size(const char *text)
{
    return (size_t)(skip_plain(text, TERMINAL) - text);
}

/* Of the characters that are not printable ASCII, those that may pass unescaped. */
static bool is_safe_unicode(struct character c)
{
    bool bidi_or_separator = c.code == 0x61c || c.code == 0x200e || c.code == 0x200f ||
                             (c.code >= 0x2028 && c.code <= 0x202e) ||
                             (c.code >= 0x2066 && c.code <= 0x2069);
    return c.size > 1 && c.code >= 0xa0 && !bidi_or_separator;
}

static char *format_utf16_escape(char *to, uint32_t unit)
{
    *to++ = '\\';
    *to++ = 'u';
    for (int shift = 12; shift >= 0; shift -= 4)
        *to++ = "0123456789abcdef"[unit >> shift & 15];
    return to;
}

/* JSON's escapes, which serve the terminal too. */
static char *format_escape(char *to, uint32_t code)
{
    static const char letters[] = {
        ['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r', ['"'] = '"', ['\\'] = '\\'};

    if (code < sizeof letters && letters[code]) {
        *to++ = '\\';
        *to++ = letters[code];
        return to;
    }
    if (code > 0xffff) {
        to = format_utf16_escape(to, 0xd800 | (code - 0x10000) >> 10);
        code = 0xdc00 | (code & 0x3ff);
    }
    return format_utf16_escape(to, code);
}

void srg_put_json_string(struct srg_output *out, const char *text)
{
    srg_put_char(out, '"');
    for (;;) {
        const char *plain = text;
        text = skip_plain(text, JSON);
        srg_put_bytes(out, plain, (size_t)(text - plain));
        if (!*text)
            break;

        struct character c = decode(text);
        if (is_safe_unicode(c))
            srg_put_bytes(out, text, c.size);
        else
            out->next = format_escape(srg_output_reserve(out, ESCAPE_MAX), c.code);
        text += c.size;
    }
    srg_put_char(out, '"');
}

static locale_t unicode_locale;

static void load_unicode_locale(void)
{
    unicode_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

void srg_load_widths(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load_unicode_locale);
}

/* Negative if libc does not know the character, which is then escaped to keep columns aligned. */
static int character_width(uint32_t code)
{
    srg_load_widths();
    if (!unicode_locale)
        return -1;
    locale_t previous = uselocale(unicode_locale);
    int width = wcwidth((wchar_t)code);
    uselocale(previous);
    return width;
}

static void put_unless_measuring(struct srg_output *out, const char *start, const char *end)
{
    if (out)
        srg_put_bytes(out, start, (size_t)(end - start));
}

static size_t put_text_for(struct srg_output *out, const char *text, unsigned where)
{
    size_t columns = 0;

    for (;;) {
        const char *plain = text;
        text = skip_plain(text, where);
        put_unless_measuring(out, plain, text);
        columns += (size_t)(text - plain);
        if (!*text)
            return columns;

        struct character c = decode(text);
        int width = is_safe_unicode(c) ? character_width(c.code) : -1;
        if (width >= 0) {
            put_unless_measuring(out, text, text + c.size);
            columns += (size_t)width;
        } else {
            char escape[ESCAPE_MAX];
            const char *end = format_escape(escape, c.code);
            put_unless_measuring(out, escape, end);
            columns += (size_t)(end - escape);
        }
        text += c.size;
    }
}

size_t srg_put_terminal_text(struct srg_output *out, const char *text)
{
    return put_text_for(out, text, TERMINAL);
}

void srg_put_frame_text(struct srg_output *out, const char *text)
{
    put_text_for(out, text, FRAME);
}

/* What a spreadsheet may evaluate; and the apostrophe, so that a reader can always take one off. */
static bool needs_apostrophe(const char *text)
{
    static const char *const full_width[] = {u8"\uff1d", u8"\uff0b", u8"\uff0d", u8"\uff20"};

    for (size_t i = 0; i < sizeof full_width / sizeof *full_width; i++)
        if (strncmp(text, full_width[i], strlen(full_width[i])) == 0)
            return true;
    return strspn(text, "=+-@\t\r\n'") > 0;
}

/* Always quoted, as some spreadsheets split at a semicolon or a tab too. */
void srg_put_csv_text(struct srg_output *out, const char *text)
{
    srg_put(out, needs_apostrophe(text) ? "\"'" : "\"");
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        srg_put_bytes(out, text, (size_t)(quote - text));
        srg_put(out, "\"\"");
    }
    srg_put(out, text);
    srg_put_char(out, '"');
}
