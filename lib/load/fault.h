/* Why a text was refused, and the message that tells the user. */
#ifndef SRG_LOAD_FAULT_H
#define SRG_LOAD_FAULT_H

#include <errno.h>
#include <stddef.h>

enum {
    SRG_CAUSE_SIZE = 512,
    SRG_MESSAGE_SIZE = 2048,
};

struct srg_fault {
    int error;
    size_t offset; /* in the snapshot's text */
    char cause[SRG_CAUSE_SIZE];
};

/* Both count from 1, and the column in characters. */
struct srg_place {
    size_t line, column;
};

__attribute__((cold, format(printf, 2, 3))) void srg_fault_say(struct srg_fault *fault,
                                                               const char *format, ...);

/* Sets the error and the cause, and gives the error. The offset is left to the caller. */
#define srg_refuse_as(fault, code, ...) (srg_fault_say(fault, __VA_ARGS__), (fault)->error = (code))
#define srg_refuse(fault, ...) srg_refuse_as(fault, -EBADMSG, __VA_ARGS__)
#define srg_out_of_memory(fault) srg_refuse_as(fault, -ENOMEM, "out of memory")

/* Puts "CONTEXT: " before the cause, and returns the fault's error. */
__attribute__((cold, format(printf, 2, 3))) int srg_fault_within(struct srg_fault *fault,
                                                                 const char *format, ...);

/* Spells PATH:LINE:COLUMN: CAUSE, safe for a terminal. `place` may be NULL. */
void srg_message_spell(char message[SRG_MESSAGE_SIZE], const char *path,
                       const struct srg_place *place, const char *cause);

/* Makes such a message this thread's last error, and returns `error`. */
int srg_load_fail(int error, const char *path, const struct srg_place *place, const char *cause);

#endif
