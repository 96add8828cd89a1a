/*
 * A span may wait in a ring for months, and outlive its timeline. So it carries the id of what ran,
 * whose declaration is never freed and is written out with each span. Nothing is kept for an
 * execution, and no file depends on another.
 */
#include "timeline/spans.h"

#include <statreg/registry.h>
#include <stdlib.h>

#include "export/text.h"
#include "registry/drop.h"
#include "timeline/lock.h"
#include "timeline/timeline.h"
#include "trace/recorder.h"

enum {
    MOST_DECLARATIONS = 65536,
    MOST_MARKS = 8,
    MOST_ANCESTORS = 8,
};

struct declaration {
    statreg_id id;
    const char *name;
    statreg_id parent; /* the first that took it as a child, or 0 */
    struct mark {
        const char *attribute, *text;
    } marks[MOST_MARKS];
};

/* Under the timelines' lock, but for lookups and the reading of a name. */
static struct srg_index declarations;

static struct declaration *find_declaration(statreg_id id)
{
    return srg_index_find(&declarations, id);
}

static bool declare(statreg_id id, const char *name)
{
    struct declaration *entity =
        declarations.count < MOST_DECLARATIONS && srg_index_make_room(&declarations, 1)
            ? malloc(sizeof *entity)
            : NULL;
    if (!entity)
        return false;
    *entity = (struct declaration){.id = id, .name = name};
    srg_index_add(&declarations, entity);
    return true;
}

/* False if it could not be kept. Equal texts have one address. */
static bool keep_mark(statreg_id id, const char *attribute, const char *text)
{
    struct declaration *entity = find_declaration(id);
    bool is_name = strcmp(attribute, "name") == 0;
    if (!entity)
        return !is_name || declare(id, text);
    if (is_name) {
        /* Release: pairs with the load in srg_spans_record. */
        __atomic_store_n(&entity->name, text, __ATOMIC_RELEASE);
        return true;
    }
    for (struct mark *mark = entity->marks; mark < entity->marks + MOST_MARKS; mark++) {
        if (!mark->attribute || mark->attribute == attribute) {
            *mark = (struct mark){attribute, text};
            return true;
        }
    }
    return false;
}

static const char *text_of(const statreg_timeline *timeline, statreg_id label)
{
    return ((const struct srg_label *)srg_index_find(&timeline->labels, label))->text;
}

void srg_spans_declare(const statreg_timeline *timeline, const struct statreg_record *records,
                       size_t count)
{
    for (const struct statreg_record *record = records; record < records + count; record++) {
        if (record->type != STATREG_RECORD_LINK ||
            !(record->link.attribute & STATREG_TIMELINE_LABEL_BIT))
            continue;
        const struct statreg_record_link *link = &record->link;
        struct declaration *child;
        if (record->link_type == STATREG_LINK_LABEL &&
            (link->attribute == timeline->known.name || find_declaration(link->head))) {
            srg_lock_timelines();
            bool kept = keep_mark(link->head, text_of(timeline, link->attribute),
                                  text_of(timeline, link->tail));
            srg_unlock_timelines();
            if (!kept)
                srg_drop(statreg_global(), SRG_DROP_DECLARATION, 1);
        } else if (record->link_type == STATREG_LINK_RETENTION &&
                   link->attribute == timeline->known.child &&
                   (child = find_declaration(link->tail))) {
            srg_lock_timelines();
            if (!child->parent)
                child->parent = link->head;
            srg_unlock_timelines();
        }
    }
}

static struct declaration copy_of(statreg_id id)
{
    srg_lock_timelines();
    const struct declaration *found = find_declaration(id);
    struct declaration copy = found ? *found : (struct declaration){.id = id};
    srg_unlock_timelines();
    return copy;
}

static void put_entity_members(struct srg_output *out, const struct declaration *entity)
{
    srg_put(out, "\"id\":\"");
    srg_put_uint(out, entity->id);
    srg_put_char(out, '"');
    if (!entity->name)
        return;
    srg_put(out, ",\"name\":");
    srg_put_json_string(out, entity->name);
    srg_put(out, ",\"labels\":{");
    for (size_t i = 0; i < MOST_MARKS && entity->marks[i].attribute; i++) {
        if (i)
            srg_put_char(out, ',');
        srg_put_json_string(out, entity->marks[i].attribute);
        srg_put_char(out, ':');
        srg_put_json_string(out, entity->marks[i].text);
    }
    srg_put_char(out, '}');
}

static void describe_span(struct srg_output *out, uint64_t id)
{
    struct declaration entity = copy_of(id);
    put_entity_members(out, &entity);
    size_t depth = 0;
    for (; entity.parent && depth < MOST_ANCESTORS; depth++) {
        entity = copy_of(entity.parent);
        srg_put(out, ",\"parent\":{");
        put_entity_members(out, &entity);
    }
    while (depth-- > 0)
        srg_put_char(out, '}');
}

void srg_spans_record(statreg_execution execution, uint64_t end_ns)
{
    if (!srg_tracing(STATREG_EVENT_EXECUTION))
        return;
    /* Release: pairs with the load in the writer of traces. */
    if (!__atomic_load_n(&srg_describe_entity, __ATOMIC_RELAXED))
        __atomic_store_n(&srg_describe_entity, describe_span, __ATOMIC_RELEASE);
    const struct declaration *entity = find_declaration(execution.of_);
    /* Acquire: pairs with the store in keep_mark. */
    const char *name = entity ? __atomic_load_n(&entity->name, __ATOMIC_ACQUIRE) : NULL;
    if (!name)
        name = execution.inference_ == execution.id ? "inference" : "workload_execution";
    srg_record_event((struct statreg_event){
        .type = STATREG_EVENT_EXECUTION,
        .time_ns = execution.start_,
        .duration_ns = srg_between(statreg_global(), execution.start_, end_ns),
        .id = execution.of_,
        .name = name});
}
