#include "frame.h"

#include <statreg/load.h>
#include <stdlib.h>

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
        srg_place_advance(&frame->next, byte);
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

/* An object anywhere else shows that the text was cut, long before the stream ends. */
static bool may_follow(int last, int byte)
{
    return byte != '{' || last == '[' || last == ',' || last == ':';
}

static enum srg_frame_end read_from(struct srg_frame *frame, int byte, FILE *stream)
{
    for (; byte != EOF; byte = getc_unlocked(stream)) {
        bool misplaced = !may_follow(frame->last, byte) && !frame->scan.in_string;
        if (misplaced && frame->next.column == 1) {
            ungetc(byte, stream);
            return SRG_FRAME_BROKEN;
        }
        srg_place_advance(&frame->next, byte);
        if (frame->size == STATREG_LOAD_MAX_BYTES)
            return SRG_FRAME_TOO_LARGE;
        if (frame->size == frame->room && !grow(frame))
            return SRG_FRAME_NO_MEMORY;
        frame->text[frame->size++] = (char)byte;
        srg_scan_byte(&frame->scan, byte);

        if (byte > ' ')
            frame->last = byte;
        else if (!srg_is_blank(byte))
            return SRG_FRAME_BROKEN;
        if (misplaced)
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
    frame->last = ',';
    frame->lost = false;
    if (byte == '{')
        return read_from(frame, byte, stream);
    frame->last = byte;
    frame->next.column++;
    return SRG_FRAME_FOREIGN;
}

enum srg_frame_end srg_frame_read(struct srg_frame *frame, FILE *stream)
{
    /* The compiler can keep a copy in registers, as no store into the text can change it. */
    struct srg_frame copy = *frame;
    flockfile(stream);
    enum srg_frame_end end = read_locked(&copy, stream);
    funlockfile(stream);
    *frame = copy;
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
    for (size_t i = 0; i < offset && i < frame->size; i++)
        srg_place_advance(&place, frame->text[i]);
    return place;
}
