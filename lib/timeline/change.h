/*
 * One call's records, made under the timelines' lock and then kept or undone as a whole. After the
 * first error the steps do nothing, so a caller checks only srg_change_end.
 */
#ifndef SRG_TIMELINE_CHANGE_H
#define SRG_TIMELINE_CHANGE_H

#include "timeline/timeline.h"

enum {
    SRG_CHANGE_RECORDS = 8 /* no call makes more */
};

struct srg_label {
    statreg_id id;
    statreg_id event_class; /* the one of this name, or 0 */
    const char *text;       /* `copy`, or the process's own if the timeline traces */
    char copy[];
};

struct srg_change {
    statreg_timeline *timeline;
    int error;
    statreg_id last_id;
    size_t count;
    struct statreg_record records[SRG_CHANGE_RECORDS];
};

/*
 * Checks the user's text, and for a timeline that traces swaps it for the process's lasting copy.
 * Call it before the change begins.
 */
bool srg_admit_text(const statreg_timeline *timeline, const char **text);

void srg_change_begin(struct srg_change *change, statreg_timeline *timeline);
int srg_change_end(struct srg_change *change);
/* Whether a call failed for lack of room, and not through a fault of its own. */
bool srg_is_loss(int error);

void srg_change_refuse(struct srg_change *change, const char *reason);
/* Refuses an id that has not been given out, or is a label's. */
void srg_change_need_id(struct srg_change *change, statreg_id id);
void srg_change_need_label(struct srg_change *change, statreg_id id);

/* Texts are well known, or have been admitted. */
statreg_id srg_change_label(struct srg_change *change, const char *text);
statreg_id srg_change_event_class(struct srg_change *change, const char *name);
/* Gives the record the next id. */
statreg_id srg_change_add(struct srg_change *change, struct statreg_record record);

/* Under the lock. NULL if the timeline has no such label. */
struct srg_label *srg_find_label(const statreg_timeline *timeline, statreg_id id);

#endif
