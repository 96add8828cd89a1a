/* The recording calls. Each is one change. */
#include <statreg/clock.h>
#include <statreg/trace.h>

#include "timeline/change.h"
#include "timeline/spans.h"

static statreg_id result_of_change(const struct srg_change *change, statreg_id id)
{
    return change->error ? 0 : id;
}

static statreg_id add_entity(struct srg_change *change)
{
    return srg_change_add(change, STATREG_RECORD_ENTITY)->id;
}

static statreg_id add_link(struct srg_change *change, enum statreg_link_type type, statreg_id head,
                           statreg_id tail, statreg_id attribute)
{
    struct statreg_record *record = srg_change_add(change, STATREG_RECORD_LINK);
    record->link_type = type;
    record->link = (struct statreg_record_link){head, tail, attribute};
    return record->id;
}

static statreg_id add_mark(struct srg_change *change, statreg_id entity, statreg_id attribute,
                           const char *text)
{
    return add_link(change, STATREG_LINK_LABEL, entity, srg_change_label(change, text), attribute);
}

static statreg_id add_retention(struct srg_change *change, statreg_id head, statreg_id tail,
                                statreg_id attribute)
{
    srg_change_need_id(change, head);
    return add_link(change, STATREG_LINK_RETENTION, head, tail, attribute);
}

static statreg_id add_event(struct srg_change *change, statreg_id entity, statreg_id event_class,
                            uint64_t time_ns)
{
    struct statreg_record *record = srg_change_add(change, STATREG_RECORD_EVENT);
    record->event.time_ns = time_ns;
    record->event.thread = srg_thread_id(change->writer);
    add_link(change, STATREG_LINK_EXECUTION, entity, record->id, event_class);
    return record->id;
}

static statreg_id record_text(statreg_timeline *timeline, const char *text,
                              statreg_id (*step)(struct srg_change *change, const char *text))
{
    if (!timeline || !srg_admit_text(timeline, &text))
        return 0;
    struct srg_change change;
    statreg_id id;
    srg_change_begin(&change, timeline, NULL);
    do
        id = step(&change, text);
    while (!srg_change_end(&change));
    return result_of_change(&change, id);
}

statreg_id statreg_timeline_label(statreg_timeline *timeline, const char *text)
{
    return record_text(timeline, text, srg_change_label);
}

statreg_id statreg_timeline_event_class(statreg_timeline *timeline, const char *name)
{
    return record_text(timeline, name, srg_change_event_class);
}

statreg_id statreg_timeline_entity(statreg_timeline *timeline)
{
    if (!timeline)
        return 0;
    struct srg_change change;
    statreg_id id;
    srg_change_begin(&change, timeline, NULL);
    do
        id = add_entity(&change);
    while (!srg_change_end(&change));
    return result_of_change(&change, id);
}

static void check_link(struct srg_change *change, enum statreg_link_type type, statreg_id head,
                       statreg_id tail, statreg_id attribute)
{
    if ((unsigned)type > STATREG_LINK_LABEL)
        srg_change_refuse(change, "the type of link is unknown");
    srg_change_need_id(change, head);
    if (type == STATREG_LINK_LABEL)
        srg_change_need_label(change, tail);
    else
        srg_change_need_id(change, tail);
    if (attribute & STATREG_TIMELINE_LABEL_BIT)
        srg_change_need_label(change, attribute);
    else if (attribute)
        srg_change_need_id(change, attribute);
}

statreg_id statreg_timeline_link(statreg_timeline *timeline, enum statreg_link_type type,
                                 statreg_id head, statreg_id tail, statreg_id attribute)
{
    if (!timeline)
        return 0;
    struct srg_change change;
    statreg_id id;
    if (type == STATREG_LINK_LABEL)
        srg_change_begin_in_order(&change, timeline);
    else
        srg_change_begin(&change, timeline, NULL);
    do {
        check_link(&change, type, head, tail, attribute);
        id = add_link(&change, type, head, tail, attribute);
    } while (!srg_change_end(&change));
    return result_of_change(&change, id);
}

statreg_id statreg_timeline_event(statreg_timeline *timeline, statreg_id entity,
                                  const char *event_class)
{
    if (!timeline || !srg_admit_text(timeline, &event_class))
        return 0;
    uint64_t now_ns = statreg_now();
    struct srg_change change;
    statreg_id id;
    srg_change_begin(&change, timeline, &now_ns);
    do {
        srg_change_need_id(&change, entity);
        id = add_event(&change, entity, srg_change_event_class(&change, event_class), now_ns);
    } while (!srg_change_end(&change));
    if (!change.error && timeline->trace)
        statreg_trace_instant(event_class);
    return result_of_change(&change, id);
}

static void describe_entity(struct srg_change *change, statreg_id entity, const statreg_id *parent,
                            const char *name, const char *type)
{
    const struct srg_well_known *known = &change->timeline->known;
    if (name)
        add_mark(change, entity, known->name, name);
    if (type)
        add_mark(change, entity, known->type, type);
    if (parent)
        add_retention(change, *parent, entity, known->child);
}

static statreg_id record_named(statreg_timeline *timeline, const statreg_id *parent,
                               const char *name, const char *type)
{
    if (!timeline || !srg_admit_text(timeline, &name) || !srg_admit_text(timeline, &type))
        return 0;
    struct srg_change change;
    statreg_id entity;
    srg_change_begin(&change, timeline, NULL);
    do {
        entity = add_entity(&change);
        describe_entity(&change, entity, parent, name, type);
    } while (!srg_change_end(&change));
    return result_of_change(&change, entity);
}

statreg_id statreg_timeline_named(statreg_timeline *timeline, const char *name, const char *type)
{
    return record_named(timeline, NULL, name, type);
}

statreg_id statreg_timeline_child(statreg_timeline *timeline, statreg_id parent, const char *name,
                                  const char *type)
{
    return record_named(timeline, &parent, name, type);
}

statreg_id statreg_timeline_reserve_id(void)
{
    static statreg_id last = STATREG_CHOSEN_ID(UINT64_C(1) << 61);
    return __atomic_add_fetch(&last, 1, __ATOMIC_RELAXED);
}

statreg_id statreg_timeline_declare(statreg_timeline *timeline, statreg_id id, statreg_id parent,
                                    const char *name, const char *type)
{
    if (!timeline || (name && !srg_admit_text(timeline, &name)) ||
        (type && !srg_admit_text(timeline, &type)))
        return 0;
    struct srg_change change;
    srg_change_begin(&change, timeline, NULL);
    do {
        srg_change_declare(&change, id);
        describe_entity(&change, id, parent ? &parent : NULL, name, type);
    } while (!srg_change_end(&change));
    return result_of_change(&change, id);
}

/* A later mark replaces an earlier one, whichever thread made that. */
statreg_id statreg_timeline_mark(statreg_timeline *timeline, statreg_id entity,
                                 const char *attribute, const char *text)
{
    if (!timeline || !srg_admit_text(timeline, &attribute) || !srg_admit_text(timeline, &text))
        return 0;
    struct srg_change change;
    statreg_id id;
    srg_change_begin_in_order(&change, timeline);
    do {
        srg_change_need_id(&change, entity);
        id = add_mark(&change, entity, srg_change_label(&change, attribute), text);
    } while (!srg_change_end(&change));
    return result_of_change(&change, id);
}

statreg_id statreg_timeline_connect(statreg_timeline *timeline, statreg_id from, statreg_id to)
{
    if (!timeline)
        return 0;
    struct srg_change change;
    statreg_id id;
    srg_change_begin(&change, timeline, NULL);
    do {
        srg_change_need_id(&change, to);
        id = add_retention(&change, from, to, timeline->known.connection);
    } while (!srg_change_end(&change));
    return result_of_change(&change, id);
}

/* `inference` is NULL if this execution is one itself. */
static statreg_execution begin_execution(statreg_timeline *timeline, statreg_id of,
                                         const statreg_id *inference)
{
    if (!timeline)
        return (statreg_execution){0};
    const struct srg_well_known *known = &timeline->known;
    uint64_t now_ns = statreg_now();
    struct srg_change change;
    statreg_id entity;
    srg_change_begin(&change, timeline, &now_ns);
    do {
        entity = add_entity(&change);
        add_link(&change, STATREG_LINK_LABEL, entity,
                 inference ? known->workload_execution : known->inference, known->type);
        if (inference)
            add_retention(&change, *inference, entity, known->child);
        add_retention(&change, of, entity, known->execution_of);
        add_event(&change, entity, known->start_of_life, now_ns);
    } while (!srg_change_end(&change));
    return (statreg_execution){.id = result_of_change(&change, entity),
                               .of_ = of,
                               .inference_ = inference ? *inference : entity,
                               .start_ = now_ns};
}

statreg_execution statreg_timeline_begin_inference(statreg_timeline *timeline, statreg_id network)
{
    return begin_execution(timeline, network, NULL);
}

statreg_execution statreg_timeline_begin_workload(statreg_timeline *timeline, statreg_id workload,
                                                  statreg_id inference)
{
    return begin_execution(timeline, workload, &inference);
}

int statreg_timeline_end(statreg_timeline *timeline, statreg_execution execution)
{
    if (!timeline || !execution.id)
        return 0;
    uint64_t now_ns = statreg_now();
    struct srg_change change;
    srg_change_begin(&change, timeline, &now_ns);
    do {
        srg_change_need_id(&change, execution.id);
        add_event(&change, execution.id, timeline->known.end_of_life, now_ns);
    } while (!srg_change_end(&change));
    if (timeline->trace && (!change.error || srg_is_loss(change.error)))
        srg_spans_record(execution, now_ns);
    return change.error;
}
