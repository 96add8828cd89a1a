#include "timeline/change.h"

#include <statreg/registry.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/text.h"
#include "registry/drop.h"
#include "timeline/lock.h"
#include "timeline/spans.h"
#include "trace/recorder.h"

/* Not errors, but they end an attempt as one does. */
enum {
    NEEDS_LOCK = SRG_CUT_OFF + 1,
    BEHIND,
};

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

static void begin_attempt(struct srg_change *change, struct srg_queue *queue, bool outrun)
{
    if (change->locked)
        srg_lock_timelines();
    change->error = 0;
    change->count = change->id_count = change->label_count = 0;
    srg_attempt_begin(&change->attempt, queue, outrun);
}

/* A thread with no memory for a queue of its own can still record, under the lock. */
static struct srg_queue *find_queue(struct srg_change *change, statreg_timeline *timeline)
{
    change->saved_errno = errno;
    change->timeline = timeline;
    change->declared = NULL;
    change->writer = srg_this_writer();
    struct srg_queue *queue = srg_queue_of(&timeline->queues, change->writer);
    change->locked = !queue;
    return queue ? queue : timeline->queues.locked;
}

void srg_change_begin(struct srg_change *change, statreg_timeline *timeline, const uint64_t *now_ns)
{
    struct srg_queue *queue = find_queue(change, timeline);
    if (!change->locked)
        srg_queue_expire(queue, now_ns);
    begin_attempt(change, queue, false);
}

void srg_change_begin_in_order(struct srg_change *change, statreg_timeline *timeline)
{
    struct srg_queue *queue = find_queue(change, timeline);
    if (!change->locked)
        srg_queue_catch_up(queue);
    begin_attempt(change, queue, false);
}

void srg_change_refuse(struct srg_change *change, const char *reason)
{
    if (!change->error)
        change->error = srg_fail(-EINVAL, reason);
}

static void follow_id(struct srg_change *change, statreg_id id)
{
    if (!change->error && id > change->attempt.base)
        change->error = BEHIND;
}

static bool is_declarable(statreg_id id)
{
    return id >= STATREG_CHOSEN_ID(0) && id < STATREG_TIMELINE_LABEL_BIT;
}

static void need_declared_id(struct srg_change *change, statreg_id id)
{
    const struct srg_declared_id *declared = srg_index_find(&change->timeline->declared_ids, id);
    if (declared)
        follow_id(change, declared->follows);
    else
        srg_change_refuse(change, "an id has not been declared in this timeline");
}

static int add_declared_id(struct srg_change *change, statreg_id id)
{
    struct srg_index *ids = &change->timeline->declared_ids;
    if (!is_declarable(id))
        return srg_fail(-EINVAL, "the id was neither reserved nor made by STATREG_CHOSEN_ID");
    if (!change->locked)
        return NEEDS_LOCK;
    if (srg_index_find(ids, id))
        return srg_fail(-EEXIST, "the timeline has an entity with that id already");
    if (ids->count == change->timeline->max_labels)
        return srg_fail(-ENOSPC, "the timeline holds as many declared ids as it may");
    if (!srg_index_make_room(ids, 1) || !(change->declared = malloc(sizeof *change->declared)))
        return srg_no_memory();
    change->declared->id = id;
    return 0;
}

void srg_change_declare(struct srg_change *change, statreg_id id)
{
    if (!change->error)
        change->error = add_declared_id(change, id);
    change->records[change->count++] =
        (struct statreg_record){.type = STATREG_RECORD_ENTITY, .id = id};
}

void srg_change_need_id(struct srg_change *change, statreg_id id)
{
    const struct srg_attempt *attempt = &change->attempt;
    if (id == 0)
        srg_change_refuse(change, "an id is 0, as from a call that failed");
    else if (id & STATREG_TIMELINE_LABEL_BIT)
        srg_change_refuse(change, "a label's id was given in place of an entity's");
    else if (is_declarable(id))
        need_declared_id(change, id);
    else if (attempt->reserved_to && id > attempt->reserved_to)
        follow_id(change, id);
    else if (id > attempt->base)
        srg_change_refuse(change, "an id has not been given out");
}

static struct srg_label *find_label(struct srg_change *change, statreg_id id)
{
    struct srg_label *label = srg_index_find(&change->timeline->labels, id);
    if (label)
        follow_id(change, label->follows);
    for (size_t i = 0; i < change->label_count && !label; i++)
        if (change->labels[i]->id == id)
            label = change->labels[i];
    return label;
}

void srg_change_need_label(struct srg_change *change, statreg_id id)
{
    if (!find_label(change, id))
        srg_change_refuse(change, "an id is not that of a label in this timeline");
}

static int add_label(struct srg_change *change, statreg_id id, const char *text)
{
    statreg_timeline *timeline = change->timeline;
    if (!change->locked)
        return NEEDS_LOCK;
    if (timeline->labels.count + change->label_count == timeline->max_labels)
        return srg_fail(-ENOSPC, "the timeline holds as many labels as it may");
    size_t size = timeline->trace ? 0 : strlen(text) + 1;
    struct srg_label *label = srg_index_make_room(&timeline->labels, change->label_count + 1)
                                  ? malloc(sizeof *label + size)
                                  : NULL;
    if (!label)
        return srg_no_memory();
    *label = (struct srg_label){.id = id, .text = text};
    if (size)
        label->text = memcpy(label->copy, text, size);
    change->labels[change->label_count++] = label;
    change->records[change->count++] =
        (struct statreg_record){.type = STATREG_RECORD_LABEL, .id = id, .text = label->text};
    return 0;
}

static struct srg_label *declare_label(struct srg_change *change, const char *text)
{
    if (change->error)
        return NULL;
    statreg_id id = srg_label_id(text);
    struct srg_label *label = find_label(change, id);
    if (!label) {
        if (!(change->error = add_label(change, id, text)))
            label = change->labels[change->label_count - 1];
    } else if (label->text != text && strcmp(label->text, text) != 0) {
        change->error = srg_fail(-EEXIST, "another label's text has the same hash");
    }
    return change->error ? NULL : label;
}

statreg_id srg_change_label(struct srg_change *change, const char *text)
{
    const struct srg_label *label = declare_label(change, text);
    return label ? label->id : 0;
}

statreg_id srg_change_event_class(struct srg_change *change, const char *name)
{
    struct srg_label *label = declare_label(change, name);
    if (!label)
        return 0;
    /* Acquire: pairs with the store in show_new_names. */
    statreg_id id = __atomic_load_n(&label->event_class, __ATOMIC_ACQUIRE);
    if (id) {
        follow_id(change, id);
        return id;
    }
    if (!change->locked)
        change->error = NEEDS_LOCK;
    struct statreg_record *record = srg_change_add(change, STATREG_RECORD_EVENT_CLASS);
    record->name = label->id;
    return record->id;
}

static int enqueue(struct srg_change *change)
{
    statreg_timeline *timeline = change->timeline;
    if (change->count == 0)
        return 0;
    if (timeline->closing)
        return srg_fail(-ENOBUFS, "the timeline is in its last commit");
    int result = srg_attempt_end(&timeline->queues, &change->attempt, change->records,
                                 change->count, change->id_count);
    if (result == -ENOBUFS)
        return srg_fail(result, "the timeline is full of records that wait for a commit");
    return result == -ENOMEM ? srg_no_memory() : result;
}

/* Only now that their records are queued may other threads use them. */
static void show_new_names(struct srg_change *change)
{
    struct srg_index *labels = &change->timeline->labels;
    for (size_t i = 0; i < change->label_count; i++) {
        change->labels[i]->follows = change->attempt.base + change->id_count;
        srg_index_add(labels, change->labels[i]);
    }
    change->label_count = 0;
    if (change->declared) {
        change->declared->follows = change->attempt.base + change->id_count;
        srg_index_add(&change->timeline->declared_ids, change->declared);
        change->declared = NULL;
    }
    for (const struct statreg_record *record = change->records;
         record < change->records + change->count; record++) {
        if (record->type != STATREG_RECORD_EVENT_CLASS)
            continue;
        struct srg_label *label = srg_index_find(labels, record->name);
        /* Release: pairs with the load in srg_change_event_class. */
        __atomic_store_n(&label->event_class, record->id, __ATOMIC_RELEASE);
    }
}

bool srg_change_end(struct srg_change *change)
{
    struct srg_queue *queue = change->attempt.queue;
    int result = change->error ? change->error : enqueue(change);
    if (change->locked) {
        if (result == 0)
            show_new_names(change);
        while (change->label_count > 0)
            free(change->labels[--change->label_count]);
        free(change->declared);
        change->declared = NULL;
        srg_unlock_timelines();
    } else if (result == NEEDS_LOCK || result == BEHIND) {
        srg_queue_catch_up(queue);
    }
    if (result > 0) {
        change->locked |= result == NEEDS_LOCK;
        begin_attempt(change, change->locked ? change->timeline->queues.locked : queue,
                      result == SRG_OUTRUN);
        return false;
    }
    if (result == 0 && change->timeline->trace)
        srg_spans_declare(change->timeline, change->records, change->count);
    change->error = count_if_lost(result);
    errno = change->saved_errno;
    return true;
}
