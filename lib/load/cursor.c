#include "cursor.h"

#include <statreg/load.h>
#include <string.h>
#include <sys/param.h>

#include "scan.h"

int srg_cursor_peek(struct srg_cursor *cursor)
{
    while (cursor->at < cursor->size && srg_is_blank(cursor->text[cursor->at]))
        cursor->at++;
    return cursor->at < cursor->size ? (unsigned char)cursor->text[cursor->at] : EOF;
}

static bool overflows(const char *word, size_t length, size_t flags)
{
    json_error_t error = {0};
    json_t *value = json_loadb(word, length, JSON_DECODE_ANY | flags, &error);
    bool failed = !value;
    json_decref(value);
    return failed && (size_t)error.position == length &&
           json_error_code(&error) == json_error_numeric_overflow;
}

/* Each spelling keeps the word's length, so places in messages stay true. */
static void respell_word(char *word, size_t length)
{
    static const char python_infinity[] = "Infinity";
    size_t sign = *word == '-';
    bool infinite = length - sign == strlen(python_infinity) &&
                    memcmp(word + sign, python_infinity, length - sign) == 0;

    if (!infinite && !overflows(word, length, 0))
        return;
    if (!infinite && !overflows(word, length, JSON_DECODE_INT_AS_REAL)) {
        /* An integer beyond int64 has two more digits than a double keeps. */
        word[length - 2] = 'e';
        word[length - 1] = '2';
        return;
    }
    const char *string = sign ? "\"" SRG_MINUS_INFINITY "\"" : "\"" SRG_INFINITY "\"";
    for (size_t i = 0; i < length; i++)
        word[i] = (char)(*string ? *string++ : ' ');
}

static bool is_in_word(char byte)
{
    return byte > ' ' && !strchr("\"{}[],:", byte);
}

/* JSON has no limit on numbers but Jansson has, and jq writes 2^64 as an integer. */
static void respell_numbers(struct srg_cursor *cursor)
{
    struct srg_scan scan = {0};

    for (size_t at = 0; at < cursor->size;) {
        size_t start = at;
        while (!scan.in_string && at < cursor->size && is_in_word(cursor->text[at]))
            at++;
        if (at == start)
            srg_scan_byte(&scan, cursor->text[at++]);
        else if (at - start >= strlen("1e309") && at < cursor->size)
            respell_word(cursor->text + start, at - start);
    }
    cursor->respelt = true;
}

static int refuse_value(struct srg_cursor *cursor, const json_error_t *error, size_t offered)
{
    size_t read = (size_t)MAX(error->position, 0);
    /* Jansson stops before a character whose last bytes are missing. */
    bool at_end = read + (json_error_code(error) == json_error_invalid_utf8 ? 3 : 0) >= offered;

    cursor->fault.offset = cursor->at;
    if (!error->text[0] || json_error_code(error) == json_error_out_of_memory)
        return srg_out_of_memory(&cursor->fault);
    if (at_end && cursor->at + offered < cursor->size)
        return srg_refuse_as(&cursor->fault, -EFBIG,
                             "the value that starts here is larger than the limit of %zu MiB",
                             STATREG_LOAD_MAX_STAT_BYTES >> 20);
    cursor->ran_out = at_end;
    cursor->fault.offset += read - (read > 0 && json_error_code(error) != json_error_invalid_utf8);
    return srg_refuse(&cursor->fault, "not valid JSON: %s", error->text);
}

int srg_cursor_take(struct srg_cursor *cursor, size_t flags, json_t **value)
{
    json_error_t error = {0};

    srg_cursor_peek(cursor);
    size_t offered = MIN(cursor->size - cursor->at, STATREG_LOAD_MAX_STAT_BYTES);
    flags |= JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL;
    while (!(*value = json_loadb(cursor->text + cursor->at, offered, flags, &error))) {
        enum json_error_code code = json_error_code(&error);
        if (cursor->respelt || !error.text[0] ||
            (code != json_error_numeric_overflow && code != json_error_invalid_syntax))
            return refuse_value(cursor, &error, offered);
        respell_numbers(cursor);
    }
    cursor->at += (size_t)error.position;
    return 0;
}

static bool accept(struct srg_cursor *cursor, int byte)
{
    bool found = srg_cursor_peek(cursor) == byte;
    cursor->at += found;
    return found;
}

static int refuse_for_lack_of(struct srg_cursor *cursor, const char *expected)
{
    cursor->ran_out = srg_cursor_peek(cursor) == EOF;
    cursor->fault.offset = cursor->at;
    return srg_refuse(&cursor->fault, "not valid JSON: %s expected", expected);
}

static int read_member(struct srg_cursor *cursor, srg_item_reader *read, void *context)
{
    json_t *name;

    if (srg_cursor_peek(cursor) != '"')
        return refuse_for_lack_of(cursor, "a name in double quotes");
    size_t start = cursor->at;
    int error = srg_cursor_take(cursor, 0, &name);
    if (error)
        return error;
    if (strlen(json_string_value(name)) != json_string_length(name)) {
        cursor->fault.offset = start;
        error = srg_refuse(&cursor->fault, "a name holds a NUL character");
    } else if (!accept(cursor, ':')) {
        error = refuse_for_lack_of(cursor, "':'");
    } else {
        srg_cursor_peek(cursor);
        error = read(context, json_string_value(name));
    }
    json_decref(name);
    return error;
}

int srg_cursor_each(struct srg_cursor *cursor, srg_item_reader *read, void *context)
{
    bool object = srg_cursor_peek(cursor) == '{';
    int closing = object ? '}' : ']';

    cursor->at++;
    if (accept(cursor, closing))
        return 0;
    do {
        srg_cursor_peek(cursor);
        int error = object ? read_member(cursor, read, context) : read(context, NULL);
        if (error)
            return error;
    } while (accept(cursor, ','));
    return accept(cursor, closing)
               ? 0
               : refuse_for_lack_of(cursor, object ? "',' or '}'" : "',' or ']'");
}

static int check_item(void *cursor, const char *name)
{
    (void)name;
    return srg_cursor_check(cursor);
}

/* The frame has limited the depth. */
int srg_cursor_check(struct srg_cursor *cursor)
{
    int first = srg_cursor_peek(cursor);
    if (first == '{' || first == '[')
        return srg_cursor_each(cursor, check_item, cursor);
    json_t *value;
    int error = srg_cursor_take(cursor, 0, &value);
    json_decref(value);
    return error;
}

void srg_cursor_leap(struct srg_cursor *cursor)
{
    struct srg_scan scan = {0};
    size_t at = cursor->at;

    do
        srg_scan_byte(&scan, cursor->text[at++]);
    while (scan.depth > 0 && at < cursor->size);
    cursor->at = at;
}
