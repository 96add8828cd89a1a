#include "frame.h"

#include <statreg/load.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static void advance(struct srg_place *place, const char *text, size_t size)
{
    for (const char *newline; (newline = memchr(text, '\n', size)); text = newline + 1) {
        *place = (struct srg_place){place->line + 1, 1};
        size -= (size_t)(newline + 1 - text);
    }
    size_t characters = 0;
    for (size_t i = 0; i < size; i++)
        characters += (text[i] & 0xc0) != 0x80;
    place->column += characters;
}

/* Passes over what may come between snapshots, and gives the byte after that. */
static int first_byte(struct srg_frame *frame, FILE *stream)
{
    static const unsigned char mark[] = {0xef, 0xbb, 0xbf};

    for (int byte; (byte = getc_unlocked(stream)) != EOF;) {
        if (byte == mark[frame->mark_bytes]) {
            frame->mark_bytes = (frame->mark_bytes + 1) % (int)sizeof mark;
            continue;
        }
        bool half_a_mark = frame->mark_bytes != 0;
        frame->mark_bytes = 0;
        if (half_a_mark && !frame->lost)
            return mark[0];
        if (frame->lost ? byte == '{' && frame->next.column == 1 : !srg_is_blank(byte))
            return byte;
        advance(&frame->next, &(char){(char)byte}, 1);
    }
    return EOF;
}

static bool grow(struct srg_frame *frame)
{
    size_t room = frame->room ? 2 * frame->room : 4096;
    char *text = realloc(frame->text, room);
    if (text) {
        frame->text = text;
        frame->room = room;
    }
    return text;
}

/* A brace anywhere else shows that the text was cut, long before the stream ends. */
static bool expects_value(const struct srg_frame *frame)
{
    size_t size = frame->size;
    while (size > 0 && srg_is_blank(frame->text[size - 1]))
        size--;
    return size == 0 || strchr("[,:", frame->text[size - 1]);
}

/* Copies the bytes that change no depth and show no fault, and gives the first that it does not. */
static int copy_plain(struct srg_frame *frame, FILE *stream)
{
    char *to = frame->text + frame->size, *end = frame->text + frame->room;
    bool in_string = frame->scan.in_string;
    int byte;

    if (frame->scan.escaped)
        return getc_unlocked(stream);
    while ((byte = getc_unlocked(stream)) >= ' ' && to < end && !srg_is_bracket_or_escape(byte)) {
        in_string ^= byte == '"';
        *to++ = (char)byte;
    }
    frame->scan.in_string = in_string;
    frame->size = (size_t)(to - frame->text);
    return byte;
}

static enum srg_frame_end read_from(struct srg_frame *frame, int byte, FILE *stream)
{
    for (; byte != EOF; byte = copy_plain(frame, stream)) {
        bool misplaced = byte == '{' && !frame->scan.in_string && !expects_value(frame);
        if (misplaced && frame->text[frame->size - 1] == '\n') {
            ungetc(byte, stream);
            return SRG_FRAME_CUT;
        }
        if (frame->size == STATREG_LOAD_MAX_BYTES)
            return SRG_FRAME_TOO_LARGE;
        if (frame->size == frame->room && !grow(frame))
            return SRG_FRAME_NO_MEMORY;
        frame->text[frame->size++] = (char)byte;
        srg_scan_byte(&frame->scan, byte);

        if (misplaced || (byte < ' ' && !srg_is_blank(byte)))
            return SRG_FRAME_BROKEN;
        if (frame->scan.depth == 0)
            return SRG_FRAME_WHOLE;
        if (frame->scan.depth > STATREG_LOAD_MAX_DEPTH)
            return SRG_FRAME_TOO_DEEP;
    }
    return SRG_FRAME_DRY;
}

static enum srg_frame_end read_locked(struct srg_frame *frame, FILE *stream)
{
    if (frame->size > 0)
        return read_from(frame, getc_unlocked(stream), stream);

    int byte = first_byte(frame, stream);
    if (byte == EOF)
        return SRG_FRAME_DRY;
    frame->start = frame->next;
    frame->first = byte;
    frame->lost = false;
    if (byte == '{')
        return read_from(frame, byte, stream);
    frame->next.column++;
    return SRG_FRAME_FOREIGN;
}

enum srg_frame_end srg_frame_read(struct srg_frame *frame, FILE *stream)
{
    size_t known = frame->size;

    flockfile(stream);
    enum srg_frame_end end = read_locked(frame, stream);
    funlockfile(stream);
    if (frame->size > known)
        advance(&frame->next, frame->text + known, frame->size - known);
    return end;
}

void srg_frame_restart(struct srg_frame *frame, bool refused)
{
    frame->size = 0;
    frame->scan = (struct srg_scan){0};
    frame->lost = refused;
}

struct srg_place srg_frame_place(const struct srg_frame *frame, size_t offset)
{
    struct srg_place place = frame->start;
    if (frame->size > 0)
        advance(&place, frame->text, MIN(offset, frame->size));
    return place;
}
