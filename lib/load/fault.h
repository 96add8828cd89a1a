/* What is wrong with a text and where, and the message that tells the user. */
#ifndef SRG_LOAD_FAULT_H
#define SRG_LOAD_FAULT_H

#include <errno.h>
#include <stdarg.h>
#include <stddef.h>

enum {
    SRG_CAUSE_SIZE = 512,
    SRG_MESSAGE_SIZE = 2048,
};

/* Both count from 1, and the column in characters. Line 0 stands for the whole file. */
struct srg_position {
    size_t line, column;
};

struct srg_fault {
    int error;
    struct srg_position position;
    char cause[SRG_CAUSE_SIZE];
};

/* Faults of one sort that the reading went on after. */
struct srg_warning {
    size_t count;
    struct srg_fault first;
};

void srg_position_advance(struct srg_position *position, const char *text, size_t size);

__attribute__((cold, format(printf, 2, 3))) void srg_fault_say(struct srg_fault *fault,
                                                               const char *format, ...);

/* Sets the error and the cause, and gives the error. The position is left to the caller. */
#define srg_refuse_as(fault, code, ...) (srg_fault_say(fault, __VA_ARGS__), (fault)->error = (code))
#define srg_refuse(fault, ...) srg_refuse_as(fault, -EBADMSG, __VA_ARGS__)
#define srg_out_of_memory(fault) srg_refuse_as(fault, -ENOMEM, "out of memory")

/* Puts "CONTEXT: " before the cause, and returns the fault's error. */
__attribute__((cold, format(printf, 2, 3))) int srg_fault_within(struct srg_fault *fault,
                                                                 const char *format, ...);

__attribute__((cold, format(printf, 3, 4))) void
srg_warn(struct srg_warning *warning, struct srg_position position, const char *format, ...);

/* Spells PATH:LINE:COLUMN: CAUSE for each that has a count, on one line that is safe to print. */
void srg_warnings_spell(char message[SRG_MESSAGE_SIZE], const char *path,
                        const struct srg_warning warnings[], size_t count);

struct srg_kept_messages {
    char error[SRG_MESSAGE_SIZE], warning[SRG_MESSAGE_SIZE];
};

/* This thread's, or NULL without memory. Thread-local ones would shrink every thread's stack. */
struct srg_kept_messages *srg_kept_messages(void);

/* Each makes such a message this thread's last error, and returns the error. */
int srg_load_fail(const char *path, const struct srg_fault *fault);
int srg_load_fail_file(const char *path, int error, const char *cause);
/* The same for a message that names its files itself. */
__attribute__((cold, format(printf, 2, 3))) int srg_load_fail_with(int error, const char *format,
                                                                   ...);
int srg_load_no_memory(void);

/* As vasprintf, with control characters escaped. NULL without memory. */
__attribute__((cold, format(printf, 1, 0))) char *srg_safe_line(const char *format,
                                                                va_list arguments);

#endif
