/* A span's arguments are entries of the same size as an event, which follow it wherever it goes. */
#ifndef SRG_TRACE_ARGUMENTS_H
#define SRG_TRACE_ARGUMENTS_H

#include <statreg/trace.h>

/* The `type` of such an entry. Its `name` is the argument's. */
#define SRG_ARGUMENT ((enum statreg_event_type)15)

/* Its `thread`. */
enum srg_argument_form {
    SRG_INTEGER_ARGUMENT, /* in `id` */
    SRG_REAL_ARGUMENT,    /* in `value` */
    SRG_NAME_ARGUMENT,    /* in `track` */
    SRG_TEXT_ARGUMENT,    /* in the bytes from `time_ns` to `id` */
    SRG_MORE_TEXT,
};

enum {
    SRG_TEXT_PER_ENTRY = 3 * sizeof(uint64_t),
    SRG_MOST_ENTRIES = 1 + STATREG_MAX_ARGUMENTS * (STATREG_MAX_ARGUMENT_TEXT / SRG_TEXT_PER_ENTRY),
};

/* An event, and then its arguments. */
struct srg_entries {
    uint64_t count;
    struct statreg_event items[SRG_MOST_ENTRIES];
};

static inline void srg_start_entries(struct srg_entries *entries, struct statreg_event event)
{
    entries->count = 1;
    entries->items[0] = event;
}

/* Each replaces an argument of the same name. What is refused counts as a dropped event. */
void srg_add_arguments(struct srg_entries *entries, const struct statreg_argument *arguments,
                       size_t count);
void srg_add_source(struct srg_entries *entries, const char *file, int line);

/* Writes the arguments at `entry` as the members of a JSON object; false if there are none. */
struct srg_output;
bool srg_put_arguments(struct srg_output *out, const struct statreg_event *entry,
                       const struct statreg_event *end);

#endif
