#include "parser.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* YAJL cannot survive a failed allocation, so one jumps out of it, and the parser frees the rest.
 */
static void **slot_of(struct srg_parser *parser, const void *block)
{
    for (size_t i = 0; i < sizeof parser->blocks / sizeof *parser->blocks; i++)
        if (parser->blocks[i] == block)
            return &parser->blocks[i];
    longjmp(parser->starved, 1);
}

static void *resize_block(void *context, void *block, size_t size)
{
    struct srg_parser *parser = context;
    void **slot = slot_of(parser, block);

    if (!(block = realloc(block, size)))
        longjmp(parser->starved, 1);
    return *slot = block;
}

static void *new_block(void *parser, size_t size)
{
    return resize_block(parser, NULL, size);
}

static void free_block(void *parser, void *block)
{
    *slot_of(parser, block) = NULL;
    free(block);
}

static void pass_to(struct srg_parser *parser, size_t end)
{
    size_t size = MAX(end, parser->passed) - parser->passed;

    srg_position_advance(&parser->position, parser->piece + parser->passed, size);
    parser->passed += size;
    parser->part_size += size;
}

/* YAJL tells only where a token ends. The next one starts after any blanks and punctuation. */
static void find_part(struct srg_parser *parser, size_t end)
{
    size_t start = parser->passed;

    if (parser->in_part)
        return;
    while (start < end && strchr(",: \n\r\t", parser->piece[start]))
        start++;
    pass_to(parser, start);
    parser->in_part = start < end;
    parser->part_start = parser->position;
    parser->part_size = 0;
}

static bool pass_part(struct srg_parser *parser, size_t end)
{
    find_part(parser, end);
    pass_to(parser, end);
    if (parser->part_size <= STATREG_LOAD_MAX_STAT_BYTES)
        return true;
    parser->fault.position = parser->part_start;
    srg_refuse_as(&parser->fault, -EFBIG,
                  "the value that starts here is larger than the limit of %zu MiB",
                  STATREG_LOAD_MAX_STAT_BYTES >> 20);
    return false;
}

static bool end_part(struct srg_parser *parser)
{
    bool fits = pass_part(parser, yajl_get_bytes_consumed(parser->yajl));
    parser->in_part = false;
    return fits;
}

static struct srg_fault *fault_before(struct srg_parser *parser, size_t end)
{
    pass_to(parser, end - (end > 0));
    parser->fault.position = parser->position;
    return &parser->fault;
}

static struct srg_value *value_at(const struct srg_parser *parser, size_t offset)
{
    return (struct srg_value *)(parser->values + offset);
}

static inline struct srg_value *reserve(struct srg_parser *parser, size_t size)
{
    if (size > parser->room - parser->used) {
        size_t room = 2 * parser->room + size;
        char *values = realloc(parser->values, room);
        if (!values)
            longjmp(parser->starved, 1);
        parser->values = values;
        parser->room = room;
    }
    return value_at(parser, parser->used);
}

static int on_name(void *context, const unsigned char *name, size_t length)
{
    struct srg_parser *parser = context;
    struct srg_value *value = reserve(parser, srg_value_own_size(length, 0));

    value->name_length = (uint32_t)length;
    *(char *)mempcpy(value->name, name, length) = '\0';
    parser->has_name = true;
    return parser->whole_depth || end_part(parser);
}

static inline struct srg_value *add_value(struct srg_parser *parser, enum srg_type type,
                                          const void *text, size_t length)
{
    uint32_t name_length = parser->has_name ? value_at(parser, parser->used)->name_length : 0;
    size_t size = srg_value_own_size(name_length, length);
    struct srg_value *value = reserve(parser, size);

    value->size = size;
    value->name_length = name_length;
    value->length = (uint32_t)length;
    value->count = value->initials = 0;
    value->type = type;
    value->name[name_length] = '\0';
    *(char *)mempcpy(value->name + name_length + 1, text, length) = '\0';
    parser->has_name = false;
    parser->used += size;
    return value;
}

static bool begin_value(struct srg_parser *parser, const struct srg_value *value)
{
    find_part(parser, yajl_get_bytes_consumed(parser->yajl));
    return parser->reader.begin(parser->reader.context, value, parser->depth, parser->part_start);
}

static inline bool end_value(struct srg_parser *parser, const struct srg_value *value)
{
    bool keep = true;

    if (!parser->whole_depth) {
        if (!end_part(parser))
            return false;
        keep = parser->reader.end(parser->reader.context, value, parser->depth);
    }
    if (keep && parser->depth > 0) {
        struct srg_value *parent = value_at(parser, parser->open[parser->depth - 1]);
        parent->initials |= srg_initial_of(value->name);
        keep = ++parent->count <= SRG_MOST_ITEMS || parent->type == SRG_OBJECT;
    }
    if (!keep)
        parser->used -= value->size;
    return !parser->fault.error;
}

static int on_scalar(struct srg_parser *parser, enum srg_type type, const void *text, size_t length)
{
    const struct srg_value *value = add_value(parser, type, text, length);

    if (!parser->whole_depth)
        begin_value(parser, value);
    return end_value(parser, value);
}

static int on_opening(struct srg_parser *parser, enum srg_type type)
{
    if (parser->depth == STATREG_LOAD_MAX_DEPTH) {
        srg_refuse_as(fault_before(parser, yajl_get_bytes_consumed(parser->yajl)), -EFBIG,
                      "arrays and objects nest deeper than the limit of %d",
                      STATREG_LOAD_MAX_DEPTH);
        return false;
    }
    parser->open[parser->depth] = parser->used;
    const struct srg_value *value = add_value(parser, type, "", 0);
    if (!parser->whole_depth && begin_value(parser, value))
        parser->whole_depth = parser->depth + 1;
    parser->depth++;
    return parser->whole_depth || end_part(parser);
}

static int on_closing(void *context)
{
    struct srg_parser *parser = context;

    if (parser->depth == parser->whole_depth)
        parser->whole_depth = 0;
    size_t start = parser->open[--parser->depth];
    value_at(parser, start)->size = parser->used - start;
    return end_value(parser, value_at(parser, start));
}

static int on_null(void *parser)
{
    return on_scalar(parser, SRG_NULL, "", 0);
}

static int on_boolean(void *parser, int is_true)
{
    return on_scalar(parser, is_true ? SRG_TRUE : SRG_FALSE, "", 0);
}

static int on_number(void *parser, const char *text, size_t length)
{
    return on_scalar(parser, SRG_NUMBER, text, length);
}

static int on_string(void *parser, const unsigned char *text, size_t length)
{
    return on_scalar(parser, SRG_STRING, text, length);
}

static int on_object(void *parser)
{
    return on_opening(parser, SRG_OBJECT);
}

static int on_array(void *parser)
{
    return on_opening(parser, SRG_ARRAY);
}

static bool is_surrogate(const char *escape, const char *third_digits)
{
    return escape[0] == '\\' && escape[1] == 'u' && (escape[2] | 0x20) == 'd' &&
           strchr(third_digits, escape[3] | 0x20);
}

/* YAJL would make some other character of half a pair. Gives its offset, or else `size`. */
static size_t find_lone_surrogate(const char *piece, size_t size)
{
    const size_t length = strlen("\\ud800");

    for (size_t at = 0; at + length < size; at += 2) {
        const char *escape = memchr(piece + at, '\\', size - length - at);
        if (!escape)
            break;
        at = (size_t)(escape - piece);
        if (is_surrogate(escape, "89ab") &&
            (size - at < 2 * length ? escape[length] != '\\'
                                    : !is_surrogate(escape + length, "cdef")))
            return at;
    }
    return size;
}

static void refuse_syntax(struct srg_parser *parser)
{
    const char *said = (const char *)yajl_get_error(parser->yajl, false, NULL, 0);
    const char *colon = strchr(said, ':'), *cause = colon ? colon + strlen(": ") : said;

    srg_refuse(fault_before(parser, yajl_get_bytes_consumed(parser->yajl)), "not valid JSON: %.*s",
               (int)strcspn(cause, "\n"), cause);
}

static void parse(struct srg_parser *parser, size_t size)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_name,
        .yajl_end_map = on_closing,
        .yajl_start_array = on_array,
        .yajl_end_array = on_closing,
    };
    yajl_alloc_funcs allocator = {new_block, resize_block, free_block, parser};
    size_t sound = find_lone_surrogate(parser->piece, size);

    if (!parser->yajl)
        parser->yajl = yajl_alloc(&callbacks, &allocator, parser);
    yajl_status status = yajl_parse(parser->yajl, (const unsigned char *)parser->piece, sound);
    if (status == yajl_status_error)
        refuse_syntax(parser);
    else if (status == yajl_status_ok && pass_part(parser, sound) && sound < size)
        srg_refuse(fault_before(parser, sound), "not valid JSON: half of a surrogate pair");
}

int srg_parser_feed(struct srg_parser *parser, const char *piece, size_t size)
{
    parser->piece = piece;
    parser->passed = 0;
    if (setjmp(parser->starved) == 0)
        parse(parser, size);
    else
        srg_out_of_memory(fault_before(parser, 0));
    pass_to(parser, size);
    return parser->fault.error;
}

const char *srg_parser_outer_name(const struct srg_parser *parser)
{
    if (parser->depth > 1)
        return value_at(parser, parser->open[1])->name;
    return parser->has_name ? value_at(parser, parser->used)->name : NULL;
}

void srg_parser_clear(struct srg_parser *parser)
{
    for (size_t i = 0; i < sizeof parser->blocks / sizeof *parser->blocks; i++)
        free(parser->blocks[i]);
    free(parser->values);
    memset(parser->blocks, 0, sizeof parser->blocks);
    parser->yajl = NULL;
    parser->values = NULL;
    parser->used = parser->room = parser->depth = parser->whole_depth = 0;
    parser->has_name = parser->in_part = false;
    parser->fault.error = 0;
}
