#include "timeline/change.h"

#include <search.h>
#include <statreg/registry.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"
#include "registry/drop.h"
#include "timeline/lock.h"
#include "timeline/spans.h"
#include "trace/recorder.h"

/* Shared by all timelines, since their spans meet in one trace. */
static statreg_id last_id;

bool srg_is_loss(int error)
{
    return error == -ENOMEM || error == -ENOSPC || error == -ENOBUFS;
}

static int count_if_lost(int error)
{
    if (srg_is_loss(error))
        srg_drop(statreg_global(), SRG_DROP_TIMELINE_CALL, 1);
    return error;
}

bool srg_admit_text(const statreg_timeline *timeline, const char **text)
{
    return count_if_lost(timeline->trace ? srg_intern(*text, text) : srg_check_text(*text)) == 0;
}

struct srg_label *srg_find_label(const statreg_timeline *timeline, statreg_id id)
{
    struct srg_label **found = tfind(&id, &timeline->labels, srg_compare_ids);
    return found ? *found : NULL;
}

void srg_change_begin(struct srg_change *change, statreg_timeline *timeline)
{
    srg_lock_timelines();
    change->timeline = timeline;
    change->error = 0;
    change->last_id = last_id;
    change->count = 0;
}

void srg_change_refuse(struct srg_change *change, const char *reason)
{
    if (!change->error)
        change->error = srg_fail(-EINVAL, reason);
}

void srg_change_need_id(struct srg_change *change, statreg_id id)
{
    if (id == 0)
        srg_change_refuse(change, "an id is 0, as from a call that failed");
    else if (id & STATREG_TIMELINE_LABEL_BIT)
        srg_change_refuse(change, "a label's id was given in place of an entity's");
    else if (id > last_id)
        srg_change_refuse(change, "an id has not been given out");
}

void srg_change_need_label(struct srg_change *change, statreg_id id)
{
    if (!srg_find_label(change->timeline, id))
        srg_change_refuse(change, "an id is not that of a label in this timeline");
}

statreg_id srg_change_add(struct srg_change *change, struct statreg_record record)
{
    if (change->error)
        return 0;
    record.id = ++change->last_id;
    change->records[change->count++] = record;
    return record.id;
}

static int add_label(statreg_timeline *timeline, statreg_id id, const char *text,
                     struct srg_label **added)
{
    if (timeline->label_count == timeline->max_labels)
        return srg_fail(-ENOSPC, "the timeline holds as many labels as it may");
    size_t size = timeline->trace ? 0 : strlen(text) + 1;
    struct srg_label *label = malloc(sizeof *label + size);
    if (label) {
        *label = (struct srg_label){.id = id, .text = text};
        if (size)
            label->text = memcpy(label->copy, text, size);
    }
    if (!label || !tsearch(label, &timeline->labels, srg_compare_ids)) {
        free(label);
        return srg_no_memory();
    }
    timeline->label_count++;
    *added = label;
    return 0;
}

static struct srg_label *declare_label(struct srg_change *change, const char *text)
{
    if (change->error)
        return NULL;
    statreg_id id = srg_label_id(text);
    struct srg_label *label = srg_find_label(change->timeline, id);
    if (label) {
        if (label->text == text || strcmp(label->text, text) == 0)
            return label;
        change->error = srg_fail(-EEXIST, "another label's text has the same hash");
        return NULL;
    }
    if ((change->error = add_label(change->timeline, id, text, &label)))
        return NULL;
    change->records[change->count++] =
        (struct statreg_record){.type = STATREG_RECORD_LABEL, .id = id, .text = label->text};
    return label;
}

statreg_id srg_change_label(struct srg_change *change, const char *text)
{
    const struct srg_label *label = declare_label(change, text);
    return label ? label->id : 0;
}

statreg_id srg_change_event_class(struct srg_change *change, const char *name)
{
    struct srg_label *label = declare_label(change, name);
    if (label && !label->event_class)
        label->event_class = srg_change_add(
            change, (struct statreg_record){.type = STATREG_RECORD_EVENT_CLASS, .name = label->id});
    return label ? label->event_class : 0;
}

static int enqueue(const struct srg_change *change)
{
    struct srg_records *pending = &change->timeline->pending;
    size_t count = pending->count + change->count;
    if (change->count == 0 || change->timeline->sink_count == 0)
        return 0;
    if (change->timeline->closing)
        return srg_fail(-ENOBUFS, "the timeline is in its last commit");
    if (count > change->timeline->max_pending)
        return srg_fail(-ENOBUFS, "the timeline is full of records that wait for a commit");
    if (!srg_grow(&pending->items, &pending->room, count, sizeof *pending->items))
        return srg_no_memory();
    memcpy(pending->items + pending->count, change->records,
           change->count * sizeof *change->records);
    pending->count = count;
    return 0;
}

static void undo(const struct srg_change *change)
{
    for (size_t i = change->count; i-- > 0;) {
        const struct statreg_record *record = &change->records[i];
        if (record->type == STATREG_RECORD_EVENT_CLASS) {
            srg_find_label(change->timeline, record->name)->event_class = 0;
        } else if (record->type == STATREG_RECORD_LABEL) {
            struct srg_label *label = srg_find_label(change->timeline, record->id);
            tdelete(label, &change->timeline->labels, srg_compare_ids);
            change->timeline->label_count--;
            free(label);
        }
    }
}

int srg_change_end(struct srg_change *change)
{
    int error = change->error ? change->error : enqueue(change);
    if (error) {
        undo(change);
    } else {
        last_id = change->last_id;
        if (change->timeline->trace)
            srg_spans_declare(change->timeline, change->records, change->count);
    }
    srg_unlock_timelines();
    return count_if_lost(error);
}
