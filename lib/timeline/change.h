/*
 * One call's records, which are kept or dropped as a whole:
 *
 *     srg_change_begin(&change, timeline, NULL);
 *     do
 *         id = the steps;
 *     while (!srg_change_end(&change));
 *
 * The first error stands, so a caller checks only `error`, and at the end. Only a
 * call that adds a label, an event class or a declared id takes the timelines' lock.
 */
#ifndef SRG_TIMELINE_CHANGE_H
#define SRG_TIMELINE_CHANGE_H

#include "timeline/timeline.h"

struct srg_change {
    statreg_timeline *timeline;
    struct srg_writer *writer;
    struct srg_attempt attempt;
    int error, saved_errno;
    bool locked;
    size_t count, id_count, label_count;
    struct srg_label *labels[2]; /* new ones; no call brings more */
    struct srg_declared_id *declared;
    struct statreg_record records[SRG_CALL_RECORDS];
};

/*
 * Checks the user's text, and for a timeline that traces swaps it for the process's lasting copy.
 * Call it before the change begins.
 */
bool srg_admit_text(const statreg_timeline *timeline, const char **text);

/* `now_ns` is NULL unless the caller has read the clock. */
void srg_change_begin(struct srg_change *change, statreg_timeline *timeline,
                      const uint64_t *now_ns);
/* For a call whose effect depends on its order: it follows every call that has finished. */
void srg_change_begin_in_order(struct srg_change *change, statreg_timeline *timeline);
/* False if the steps must be made again. */
bool srg_change_end(struct srg_change *change);
/* Whether a call failed for lack of room, and not through a fault of its own. */
bool srg_is_loss(int error);

void srg_change_refuse(struct srg_change *change, const char *reason);
/* Refuses an id that has not been given out or declared, or is a label's. */
void srg_change_need_id(struct srg_change *change, statreg_id id);
void srg_change_need_label(struct srg_change *change, statreg_id id);

/* Adds an entity with an id that was chosen or reserved. */
void srg_change_declare(struct srg_change *change, statreg_id id);

/* Texts are well known, or have been admitted. */
statreg_id srg_change_label(struct srg_change *change, const char *text);
statreg_id srg_change_event_class(struct srg_change *change, const char *name);

/*
 * A zeroed record with the next id, for the caller to fill in. After an error it is never queued.
 */
static inline struct statreg_record *srg_change_add(struct srg_change *change,
                                                    enum statreg_record_type type)
{
    struct statreg_record *record = &change->records[change->count++];
    *record = (struct statreg_record){.type = type};
    record->id = change->attempt.base + ++change->id_count;
    return record;
}

#endif
