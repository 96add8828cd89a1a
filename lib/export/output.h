/*
 * The buffer that every format writes through. Appending cannot fail: the stream's first error is
 * kept, later bytes are dropped, and srg_output_finish reports it.
 */
#ifndef SRG_EXPORT_OUTPUT_H
#define SRG_EXPORT_OUTPUT_H

#include <stdio.h>
#include <string.h>

#include "export/number.h"

enum {
    SRG_OUTPUT_SIZE = 2048 /* leaves most of the least stack to the caller and to libc */
};

/* It must not be moved once started. */
struct srg_output {
    FILE *stream;
    int error; /* 0 or -errno; a long loop may stop early on it */
    char *start, *next, *end;
    char buffer[SRG_OUTPUT_SIZE];
};

/* Without a stream the text gathers at `start`, which may move. Then call srg_output_free. */
void srg_output_start(struct srg_output *out, FILE *stream);
void srg_output_free(struct srg_output *out);

/* Empties the buffer into the stream, and gives the first error. */
int srg_output_hand_over(struct srg_output *out);
/* The same, and flushes the stream. */
int srg_output_finish(struct srg_output *out);

/* The slow paths of the functions below. */
void srg_output_make_room(struct srg_output *out, size_t size);
void srg_output_spill(struct srg_output *out, const char *bytes, size_t size);

static inline size_t srg_output_room(const struct srg_output *out)
{
    return (size_t)(out->end - out->next);
}

static inline size_t srg_output_size(const struct srg_output *out)
{
    return (size_t)(out->next - out->start);
}

/*
 * Makes room for `size` bytes. Fill them, then set `next` to their end. More than SRG_OUTPUT_SIZE
 * can be had only without a stream, and if `error` stays 0.
 */
static inline char *srg_output_reserve(struct srg_output *out, size_t size)
{
    if (__builtin_expect(srg_output_room(out) < size, 0))
        srg_output_make_room(out, size);
    return out->next;
}

static inline void srg_put_bytes(struct srg_output *out, const char *bytes, size_t size)
{
    if (__builtin_expect(srg_output_room(out) < size, 0))
        srg_output_spill(out, bytes, size);
    else
        out->next = mempcpy(out->next, bytes, size);
}

/* Nothing is escaped: users' text goes through export/text.h. */
static inline void srg_put(struct srg_output *out, const char *text)
{
    srg_put_bytes(out, text, strlen(text));
}

static inline void srg_put_char(struct srg_output *out, char byte)
{
    char *to = srg_output_reserve(out, 1);
    *to = byte;
    out->next = to + 1;
}

static inline void srg_put_uint(struct srg_output *out, uint64_t value)
{
    out->next = srg_format_uint(srg_output_reserve(out, SRG_NUMBER_MAX), value);
}

static inline void srg_put_int(struct srg_output *out, int64_t value)
{
    out->next = srg_format_int(srg_output_reserve(out, SRG_NUMBER_MAX), value);
}

static inline void srg_put_int128(struct srg_output *out, __int128_t value)
{
    out->next = srg_format_int128(srg_output_reserve(out, SRG_NUMBER_MAX), value);
}

static inline void srg_put_double(struct srg_output *out, double value)
{
    out->next = srg_format_double(srg_output_reserve(out, SRG_NUMBER_MAX), value);
}

#endif
