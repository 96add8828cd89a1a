/*
 * The bytes that ranks exchange. One function describes a record for both directions: it passes
 * each member to a srg_carry call, which appends it to a message or, once that is being read, fills
 * it in. The first error is kept, after which nothing is written and all reads give zero.
 */
#ifndef SRG_MPI_MESSAGE_H
#define SRG_MPI_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>

struct srg_message {
    char *bytes;
    size_t size, room;
    bool reading;
    size_t cursor;
    int error;
};

/* Makes an empty message `size` bytes long. */
int srg_message_allocate(struct srg_message *message, size_t size);
void srg_message_clear(struct srg_message *message);

/* Starts to read, from the first byte. */
void srg_message_rewind(struct srg_message *message);
bool srg_message_has_more(const struct srg_message *message);

/* Any number or array of numbers. Each word of 8 bytes loses its leading zeros. */
void srg_carry_bytes(struct srg_message *message, void *data, size_t size);
#define srg_carry(message, lvalue) srg_carry_bytes((message), &(lvalue), sizeof(lvalue))

/* The length of an array, which a reader refuses beyond `limit`. */
void srg_carry_count(struct srg_message *message, size_t *count, size_t limit);

/* NULL and "" both arrive as NULL. What is read points into the message. */
void srg_carry_text(struct srg_message *message, const char **text);

#endif
