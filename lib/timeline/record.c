/* The recording calls. Each is one change. */
#include <statreg/clock.h>
#include <statreg/trace.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "timeline/change.h"
#include "timeline/spans.h"

static statreg_id finish(struct srg_change *change, statreg_id id)
{
    return srg_change_end(change) == 0 ? id : 0;
}

static statreg_id add_entity(struct srg_change *change)
{
    return srg_change_add(change, (struct statreg_record){.type = STATREG_RECORD_ENTITY});
}

static statreg_id add_link(struct srg_change *change, enum statreg_link_type type, statreg_id head,
                           statreg_id tail, statreg_id attribute)
{
    return srg_change_add(change, (struct statreg_record){.type = STATREG_RECORD_LINK,
                                                          .link_type = type,
                                                          .link = {head, tail, attribute}});
}

static statreg_id add_mark(struct srg_change *change, statreg_id entity, const char *attribute,
                           const char *text)
{
    statreg_id attribute_id = srg_change_label(change, attribute);
    statreg_id text_id = srg_change_label(change, text);
    return add_link(change, STATREG_LINK_LABEL, entity, text_id, attribute_id);
}

static statreg_id add_retention(struct srg_change *change, statreg_id head, statreg_id tail,
                                const char *attribute)
{
    srg_change_need_id(change, head);
    return add_link(change, STATREG_LINK_RETENTION, head, tail,
                    srg_change_label(change, attribute));
}

/* Made before the change begins, so that waiting for the lock does not move the event. */
static struct statreg_record event_now(void)
{
    uint32_t thread = (uint32_t)syscall(SYS_gettid);
    return (struct statreg_record){.type = STATREG_RECORD_EVENT, .event = {statreg_now(), thread}};
}

static statreg_id add_event(struct srg_change *change, statreg_id entity, const char *event_class,
                            struct statreg_record event)
{
    statreg_id class_id = srg_change_event_class(change, event_class);
    statreg_id id = srg_change_add(change, event);
    add_link(change, STATREG_LINK_EXECUTION, entity, id, class_id);
    return id;
}

statreg_id statreg_timeline_label(statreg_timeline *timeline, const char *text)
{
    if (!timeline || !srg_admit_text(timeline, &text))
        return 0;
    struct srg_change change;
    srg_change_begin(&change, timeline);
    return finish(&change, srg_change_label(&change, text));
}

statreg_id statreg_timeline_event_class(statreg_timeline *timeline, const char *name)
{
    if (!timeline || !srg_admit_text(timeline, &name))
        return 0;
    struct srg_change change;
    srg_change_begin(&change, timeline);
    return finish(&change, srg_change_event_class(&change, name));
}

statreg_id statreg_timeline_entity(statreg_timeline *timeline)
{
    if (!timeline)
        return 0;
    struct srg_change change;
    srg_change_begin(&change, timeline);
    return finish(&change, add_entity(&change));
}

statreg_id statreg_timeline_link(statreg_timeline *timeline, enum statreg_link_type type,
                                 statreg_id head, statreg_id tail, statreg_id attribute)
{
    if (!timeline)
        return 0;
    struct srg_change change;
    srg_change_begin(&change, timeline);
    if ((unsigned)type > STATREG_LINK_LABEL)
        srg_change_refuse(&change, "the type of link is unknown");
    srg_change_need_id(&change, head);
    if (type == STATREG_LINK_LABEL)
        srg_change_need_label(&change, tail);
    else
        srg_change_need_id(&change, tail);
    if (attribute & STATREG_TIMELINE_LABEL_BIT)
        srg_change_need_label(&change, attribute);
    else if (attribute)
        srg_change_need_id(&change, attribute);
    return finish(&change, add_link(&change, type, head, tail, attribute));
}

statreg_id statreg_timeline_event(statreg_timeline *timeline, statreg_id entity,
                                  const char *event_class)
{
    if (!timeline || !srg_admit_text(timeline, &event_class))
        return 0;
    struct statreg_record event = event_now();
    struct srg_change change;
    srg_change_begin(&change, timeline);
    srg_change_need_id(&change, entity);
    statreg_id id = finish(&change, add_event(&change, entity, event_class, event));
    if (id && timeline->trace)
        statreg_trace_instant(event_class);
    return id;
}

static statreg_id record_named(statreg_timeline *timeline, const statreg_id *parent,
                               const char *name, const char *type)
{
    if (!timeline || !srg_admit_text(timeline, &name) || !srg_admit_text(timeline, &type))
        return 0;
    struct srg_change change;
    srg_change_begin(&change, timeline);
    statreg_id entity = add_entity(&change);
    add_mark(&change, entity, "name", name);
    add_mark(&change, entity, "type", type);
    if (parent)
        add_retention(&change, *parent, entity, "child");
    return finish(&change, entity);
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

statreg_id statreg_timeline_mark(statreg_timeline *timeline, statreg_id entity,
                                 const char *attribute, const char *text)
{
    if (!timeline || !srg_admit_text(timeline, &attribute) || !srg_admit_text(timeline, &text))
        return 0;
    struct srg_change change;
    srg_change_begin(&change, timeline);
    srg_change_need_id(&change, entity);
    return finish(&change, add_mark(&change, entity, attribute, text));
}

statreg_id statreg_timeline_connect(statreg_timeline *timeline, statreg_id from, statreg_id to)
{
    if (!timeline)
        return 0;
    struct srg_change change;
    srg_change_begin(&change, timeline);
    srg_change_need_id(&change, to);
    return finish(&change, add_retention(&change, from, to, "connection"));
}

/* `inference` is NULL if this execution is one itself. */
static statreg_execution begin(statreg_timeline *timeline, statreg_id of,
                               const statreg_id *inference)
{
    if (!timeline)
        return (statreg_execution){0};
    struct statreg_record event = event_now();
    struct srg_change change;
    srg_change_begin(&change, timeline);
    statreg_id entity = add_entity(&change);
    add_mark(&change, entity, "type", inference ? "workload_execution" : "inference");
    if (inference)
        add_retention(&change, *inference, entity, "child");
    add_retention(&change, of, entity, "execution_of");
    add_event(&change, entity, "start_of_life", event);
    return (statreg_execution){.id = finish(&change, entity),
                               .of_ = of,
                               .inference_ = inference ? *inference : entity,
                               .start_ = event.event.time_ns};
}

statreg_execution statreg_timeline_begin_inference(statreg_timeline *timeline, statreg_id network)
{
    return begin(timeline, network, NULL);
}

statreg_execution statreg_timeline_begin_workload(statreg_timeline *timeline, statreg_id workload,
                                                  statreg_id inference)
{
    return begin(timeline, workload, &inference);
}

int statreg_timeline_end(statreg_timeline *timeline, statreg_execution execution)
{
    if (!timeline || !execution.id)
        return 0;
    struct statreg_record event = event_now();
    struct srg_change change;
    srg_change_begin(&change, timeline);
    srg_change_need_id(&change, execution.id);
    add_event(&change, execution.id, "end_of_life", event);
    int error = srg_change_end(&change);
    if (timeline->trace && (!error || srg_is_loss(error)))
        srg_spans_record(execution, event.event.time_ns);
    return error;
}
