#include "message.h"

#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "failure.h"

enum {
    LEAST_ROOM = 256
};

static void make_room(struct srg_message *message, size_t room)
{
    char *bytes = realloc(message->bytes, room);
    if (!bytes) {
        message->error = srg_mpi_no_memory();
        return;
    }
    message->bytes = bytes;
    message->room = room;
}

static char *extend(struct srg_message *message, size_t size)
{
    if (message->error)
        return NULL;
    if (size > INT_MAX - message->size) /* MPI counts in int */
        message->error = statreg_fail(-EMSGSIZE, "the figures take 2 GiB or more");
    else if (size > message->room - message->size)
        make_room(message, MAX(message->size + size, 2 * message->room + LEAST_ROOM));
    if (message->error)
        return NULL;
    message->size += size;
    return message->bytes + message->size - size;
}

int srg_message_allocate(struct srg_message *message, size_t size)
{
    if (size > 0)
        extend(message, size);
    return message->error;
}

void srg_message_clear(struct srg_message *message)
{
    free(message->bytes);
    *message = (struct srg_message){0};
}

void srg_message_rewind(struct srg_message *message)
{
    message->reading = true;
    message->cursor = 0;
}

bool srg_message_has_more(const struct srg_message *message)
{
    return !message->error && message->cursor < message->size;
}

static void refuse(struct srg_message *message)
{
    if (!message->error)
        message->error = statreg_fail(-EPROTO, "a rank sent figures that this version cannot read");
}

static const char *take(struct srg_message *message, size_t size)
{
    if (size > message->size - message->cursor)
        refuse(message);
    if (message->error)
        return NULL;
    message->cursor += size;
    return message->bytes + message->cursor - size;
}

/* Where a word's significant bytes begin, if it has `length` of them. */
static size_t start_in_word(size_t size, size_t length)
{
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? size - length : 0;
}

/* A byte for the length, then the word's significant bytes, in the order that all ranks have. */
static void write_word(struct srg_message *message, const char *word, size_t size)
{
    size_t length = size;
    while (length > 0 &&
           word[__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? size - length : length - 1] == 0)
        length--;
    char *to = extend(message, 1 + length);
    if (to) {
        *to = (char)length;
        memcpy(to + 1, word + start_in_word(size, length), length);
    }
}

static void read_word(struct srg_message *message, char *word, size_t size)
{
    const char *first = take(message, 1);
    size_t length = first ? (unsigned char)*first : 0;
    if (length > size)
        refuse(message);
    const char *from = take(message, length);
    memset(word, 0, size);
    if (from)
        memcpy(word + start_in_word(size, length), from, length);
}

void srg_carry_bytes(struct srg_message *message, void *data, size_t size)
{
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
        size_t length = MIN(size - done, sizeof(uint64_t));
        if (message->reading)
            read_word(message, (char *)data + done, length);
        else
            write_word(message, (char *)data + done, length);
    }
}

void srg_carry_count(struct srg_message *message, size_t *count, size_t limit)
{
    srg_carry(message, *count);
    if (*count > limit) {
        refuse(message);
        *count = 0;
    }
}

void srg_carry_text(struct srg_message *message, const char **text)
{
    if (message->reading) {
        size_t length = strnlen(message->bytes + message->cursor, message->size - message->cursor);
        const char *from = take(message, length + 1);
        *text = length ? from : NULL;
        return;
    }
    const char *from = *text ? *text : "";
    size_t size = strlen(from) + 1;
    char *to = extend(message, size);
    if (to)
        memcpy(to, from, size);
}
