/* A sink that checks what any stream of records promises, and keeps the latest commit. */
#ifndef TEST_TIMELINE_CHECKER_H
#define TEST_TIMELINE_CHECKER_H

#include <statreg/timeline.h>

#include "support.h"

struct checker {
    statreg_id labels[256], last_id; /* `labels` has the declared ids too */
    size_t label_count, total, faults;
    struct statreg_record latest[64];
    size_t latest_count;
};

static inline bool is_declared(const struct checker *checker, statreg_id id)
{
    for (size_t i = 0; i < checker->label_count; i++)
        if (checker->labels[i] == id)
            return true;
    return id <= checker->last_id;
}

static inline int check_records(void *context, const struct statreg_record *records, size_t count)
{
    struct checker *checker = context;
    for (size_t i = 0; i < count; i++) {
        const struct statreg_record *record = &records[i];
        checker->faults += is_declared(checker, record->id);
        if (record->type == STATREG_RECORD_LINK)
            checker->faults += !is_declared(checker, record->link.head) ||
                               !is_declared(checker, record->link.tail) ||
                               !is_declared(checker, record->link.attribute);
        if (record->type == STATREG_RECORD_EVENT_CLASS)
            checker->faults += !is_declared(checker, record->name);
        if (record->id >= STATREG_CHOSEN_ID(0))
            checker->labels[checker->label_count++] = record->id;
        else
            checker->last_id = record->id;
        if (i < COUNT_OF(checker->latest))
            checker->latest[i] = *record;
    }
    checker->latest_count = count;
    checker->total += count;
    return 0;
}

static inline statreg_timeline *checked_timeline(struct checker *checker, size_t max_pending)
{
    *checker = (struct checker){0};
    struct statreg_timeline_sink sink = {.commit = check_records, .context = checker};
    return statreg_timeline_new(&(struct statreg_timeline_options){
        .sinks = &sink, .sink_count = 1, .trace = true, .max_pending = max_pending});
}

#endif
