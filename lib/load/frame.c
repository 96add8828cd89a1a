/*
 * A writer that dies leaves part of a line, and the next one may go on in that same line. So every
 * snapshot's opening starts afresh, wherever it is: no string can hold one, as it has bare quotes.
 */
#include "frame.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "document.h"

/* A digit follows, which tells it from labels of these names. */
#define OPENING "{\"format\":\"statreg\",\"version\":"

enum {
    FIRST_READ = 1 << 12,
    LEAST_ROOM = 1 << 15,
    MOST_ROOM = 1 << 21,
};

static bool is_blank(int byte)
{
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

/* Gives the fault, for the caller to say the cause. */
static struct srg_fault *give_up(struct srg_frame *frame, enum srg_frame_end end)
{
    frame->end = end;
    frame->state = SRG_SKIPPING;
    frame->parser.fault.position = frame->start;
    return &frame->parser.fault;
}

static void feed(struct srg_frame *frame, const char *text, size_t size)
{
    if (frame->state != SRG_INSIDE) {
        srg_position_advance(&frame->parser.position, text, size);
    } else if (srg_parser_feed(&frame->parser, text, size) != 0) {
        frame->end = SRG_FRAME_REFUSED;
        frame->state = SRG_SKIPPING;
    }
}

static char last_before(const struct srg_frame *frame, size_t end)
{
    while (end > 0 && is_blank(frame->text[end - 1]))
        end--;
    return (char)(end > 0 ? frame->text[end - 1] : frame->last_passed);
}

static void drop(struct srg_frame *frame, size_t size)
{
    frame->last_passed = last_before(frame, size);
    frame->passed += size;
    frame->size -= size;
    frame->opening_at -= size;
    frame->held_at -= size;
    frame->text += size;
}

static void pass_on(struct srg_frame *frame, size_t size)
{
    feed(frame, frame->text, size);
    drop(frame, size);
}

static void step(struct srg_frame *frame)
{
    frame->size++;
    frame->ahead--;
}

/* Holds back what later bytes may give another meaning: an opening, a word or an escape. */
static void pass_on_settled(struct srg_frame *frame)
{
    size_t size = frame->matched ? frame->held_at : frame->size;

    while (size > 0 && (isalnum((unsigned char)frame->text[size - 1]) ||
                        strchr("-\\ \n\r\t", frame->text[size - 1])))
        size--;
    pass_on(frame, size);
}

/* YAJL scans a split token again with each piece, so a long one needs long pieces. */
static void make_room(struct srg_frame *frame)
{
    pass_on_settled(frame);
    if (frame->size > frame->room / 2) {
        frame->matched = 0;
        pass_on(frame, frame->size);
    }
    frame->text = memmove(frame->buffer, frame->text, frame->size);
    if (frame->state == SRG_INSIDE && frame->parser.part_size > frame->room &&
        frame->room < MOST_ROOM) {
        char *buffer = realloc(frame->buffer, 2 * frame->room + 1);
        if (!buffer) {
            srg_out_of_memory(give_up(frame, SRG_FRAME_REFUSED));
            return;
        }
        frame->text = frame->buffer = buffer;
        frame->room *= 2;
    }
}

static void check_length(struct srg_frame *frame)
{
    if (frame->state != SRG_BETWEEN && srg_frame_length(frame) > STATREG_LOAD_MAX_BYTES) {
        srg_refuse_as(give_up(frame, SRG_FRAME_REFUSED), -EFBIG,
                      "the snapshot is larger than the limit of %zu MiB",
                      STATREG_LOAD_MAX_BYTES >> 20);
        frame->passed = 0;
    }
}

/* The text is a brace, or an opening. */
static void start_snapshot(struct srg_frame *frame)
{
    frame->state = SRG_INSIDE;
    frame->start = frame->parser.position;
    frame->passed = frame->zeros = frame->held_at = 0;
    frame->depth = 1;
    frame->in_string = frame->escaped = false;
}

static void cut_short(struct srg_frame *frame)
{
    pass_on_settled(frame);
    if (frame->state == SRG_INSIDE)
        srg_refuse(give_up(frame, SRG_FRAME_DAMAGED), "the snapshot that starts here is cut short");
}

static void start_again(struct srg_frame *frame)
{
    cut_short(frame);
    pass_on(frame, frame->opening_at);
    start_snapshot(frame);
}

static bool expects_value(const struct srg_frame *frame)
{
    return frame->state == SRG_INSIDE && strchr("[,:", last_before(frame, frame->opening_at));
}

/* Another program may have added a member that holds a snapshot. No writer of logs does. */
static bool is_nested(struct srg_frame *frame)
{
    pass_on_settled(frame);
    const char *member = srg_parser_outer_name(&frame->parser);
    return expects_value(frame) && member && !srg_is_snapshot_member(member);
}

/* Gives whether the last byte has started another snapshot. */
static bool follow_opening(struct srg_frame *frame, int byte)
{
    if (byte == '{') {
        size_t at = frame->opening_at = frame->size - 1;
        frame->held_at = frame->matched ? frame->held_at : at;
        frame->matched = 1;
        bool starts_line = at ? frame->text[at - 1] == '\n' : frame->parser.position.column == 1;
        if (!starts_line || srg_frame_length(frame) == 1 || expects_value(frame))
            return false;
        start_again(frame);
        return true;
    }
    if (!frame->matched || is_blank(byte))
        return false;
    if (frame->matched < strlen(OPENING)) {
        frame->matched = byte == OPENING[frame->matched] ? frame->matched + 1 : 0;
        return false;
    }
    bool is_own = frame->state == SRG_INSIDE && frame->passed + frame->opening_at == 0;
    bool starts = isdigit(byte) && !is_own && !is_nested(frame);
    if (starts)
        start_again(frame);
    frame->matched = 0;
    return starts;
}

/* Python and C# write these bare, which JSON does not allow. */
static void quote_word(struct srg_frame *frame)
{
    static const char *const words[] = {"\"NaN\"", "\"-Infinity\"", "\"Infinity\"", "\"-INF\"",
                                        "\"INF\""};

    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        size_t length = strlen(words[i]) - 2;
        if (frame->size < length ||
            memcmp(frame->text + frame->size - length, words[i] + 1, length) != 0)
            continue;
        pass_on(frame, frame->size - length);
        feed(frame, words[i], length + 2);
        frame->parser.position.column -= 2;
        drop(frame, length);
        return;
    }
}

/* No string holds a newline, so a stray quote misleads this for one line at most. */
static void follow_syntax(struct srg_frame *frame, int byte)
{
    if (frame->in_string) {
        frame->in_string = byte != '\n' && (frame->escaped || byte != '"');
        frame->escaped = frame->in_string && !frame->escaped && byte == '\\';
    } else if (byte == '"') {
        frame->in_string = true;
    } else if (byte == '{') {
        frame->depth++;
    } else if (byte == '}') {
        frame->depth--;
    } else if (byte == 'N' || byte == 'y' || byte == 'F') {
        quote_word(frame);
    }
}

/* After a loss of power, a file system may give zeros for what it had not yet written. */
static void take_zero(struct srg_frame *frame)
{
    if (frame->state == SRG_BETWEEN) {
        frame->start = frame->parser.position;
        srg_refuse(give_up(frame, SRG_FRAME_DAMAGED), "the text that starts here is NUL bytes");
    } else if (frame->state == SRG_INSIDE) {
        cut_short(frame);
    } else if (++frame->zeros % STATREG_LOAD_MAX_STAT_BYTES == 0) {
        srg_refuse(give_up(frame, SRG_FRAME_REFUSED), "not a JSON snapshot, but NUL bytes");
    }
    frame->matched = 0;
    step(frame);
}

static void take(struct srg_frame *frame, int byte)
{
    step(frame);
    if (follow_opening(frame, byte) || frame->state != SRG_INSIDE)
        return;
    follow_syntax(frame, byte);
    if (frame->depth > 0)
        return;
    check_length(frame);
    pass_on(frame, frame->size);
    if (frame->state == SRG_INSIDE) {
        frame->end = SRG_FRAME_WHOLE;
        frame->state = SRG_BETWEEN;
    }
}

static const char *name_foreign(int first_byte)
{
    switch (first_byte) {
    case 0xfe:
    case 0xff:
        return "the text seems to be UTF-16; save it as UTF-8";
    case 0x1f:
        return "the file seems to be compressed; unpack it first";
    case '[':
        return "a snapshot or a timer file is a JSON object, not an array";
    default:
        return "not a JSON snapshot or a timer file, which start with '{'";
    }
}

static void take_between(struct srg_frame *frame, int byte)
{
    static const unsigned char mark[] = {0xef, 0xbb, 0xbf};

    if (byte == mark[frame->mark_bytes]) {
        frame->mark_bytes = (frame->mark_bytes + 1) % (int)sizeof mark;
        step(frame);
        drop(frame, 1);
        return;
    }
    if (frame->mark_bytes == 0 && is_blank(byte)) {
        step(frame);
        pass_on(frame, 1);
        return;
    }
    start_snapshot(frame);
    frame->depth = 0;
    if (frame->mark_bytes || byte != '{')
        srg_refuse(give_up(frame, SRG_FRAME_REFUSED), "%s", name_foreign(byte));
    frame->mark_bytes = 0;
    take(frame, byte);
}

/* Takes the bytes that need no closer look. The NUL after those ahead stops it. */
static void take_plain(struct srg_frame *frame)
{
    enum {
        QUOTE = 1,
        LETTER,
        OTHER
    };
    static const unsigned char sorts[256] = {
        ['"'] = QUOTE, ['N'] = LETTER, ['y'] = LETTER, ['F'] = LETTER, ['{'] = OTHER,
        ['}'] = OTHER, ['\0'] = OTHER, ['\n'] = OTHER, ['\\'] = OTHER};
    const char *at = frame->text + frame->size;
    unsigned in_string = frame->in_string, sort;

    for (;; at++) {
        for (; (sort = sorts[(unsigned char)*at]) <= QUOTE; at++)
            in_string ^= sort;
        /* From one item of an array to the next, which is no snapshot. */
        if (*at == '}' && frame->depth > 1 && at[1] == ',' && at[2] == '{' && at[3] == '"' &&
            (at[4] == 'k' || at[4] == 'i'))
            at += 2;
        else if (sort != LETTER || !in_string)
            break;
    }
    size_t taken = (size_t)(at - frame->text) - frame->size;
    frame->in_string = in_string;
    frame->size += taken;
    frame->ahead -= taken;
}

static void take_ahead(struct srg_frame *frame)
{
    if (frame->state != SRG_BETWEEN && !frame->matched && !frame->escaped)
        take_plain(frame);
    if (frame->ahead == 0)
        return;
    int byte = (unsigned char)frame->text[frame->size];
    if (byte == '\0')
        take_zero(frame);
    else if (frame->state == SRG_BETWEEN)
        take_between(frame, byte);
    else
        take(frame, byte);
}

/* A file can take back what was read beyond a snapshot. Anything else must stop at each brace. */
static size_t read_ahead(struct srg_frame *frame, FILE *stream)
{
    char *to = frame->text + frame->size;
    size_t most = (size_t)(frame->buffer + frame->room - to), size = 0;

    if (frame->is_file)
        size = fread(to, 1, MIN(most, srg_frame_length(frame) + FIRST_READ), stream);
    else
        for (int byte = 0; size < most && byte != '}' && (byte = getc_unlocked(stream)) != EOF;)
            to[size++] = (char)byte;
    to[size] = '\0';
    return frame->ahead = size;
}

enum srg_frame_end srg_frame_read(struct srg_frame *frame, FILE *stream)
{
    if (!frame->text && !(frame->text = frame->buffer = malloc((frame->room = LEAST_ROOM) + 1))) {
        srg_out_of_memory(&frame->parser.fault);
        return SRG_FRAME_REFUSED;
    }
    frame->end = SRG_FRAME_DRY;
    flockfile(stream);
    while (frame->end == SRG_FRAME_DRY) {
        if (frame->ahead > 0) {
            take_ahead(frame);
        } else if (frame->text + frame->size == frame->buffer + frame->room) {
            check_length(frame);
            make_room(frame);
        } else if (ferror(stream) || read_ahead(frame, stream) == 0) {
            if (feof(stream) && frame->state == SRG_INSIDE)
                pass_on_settled(frame);
            break;
        }
    }
    if (frame->is_file && frame->ahead > 0 && fseeko(stream, -(off_t)frame->ahead, SEEK_CUR) == 0)
        frame->ahead = 0;
    funlockfile(stream);
    return frame->end;
}
