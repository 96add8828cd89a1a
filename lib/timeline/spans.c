/*
 * A span may wait in a ring for months, and outlive its timeline. So it carries the id of what ran,
 * whose declaration is never freed and is written out with each span. Nothing is kept for an
 * execution, and no file depends on another.
 */
#include "timeline/spans.h"

#include <search.h>
#include <statreg/registry.h>
#include <stdlib.h>

#include "export/text.h"
#include "registry/drop.h"
#include "timeline/change.h"
#include "timeline/lock.h"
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

/* All under the timelines' lock. */
static void *declarations;
static size_t declaration_count;

static struct declaration *find(statreg_id id)
{
    struct declaration **found = tfind(&id, &declarations, srg_compare_ids);
    return found ? *found : NULL;
}

static bool declare(statreg_id id, const char *name)
{
    struct declaration *entity =
        declaration_count < MOST_DECLARATIONS ? malloc(sizeof *entity) : NULL;
    if (!entity)
        return false;
    *entity = (struct declaration){.id = id, .name = name};
    if (!tsearch(entity, &declarations, srg_compare_ids)) {
        free(entity);
        return false;
    }
    declaration_count++;
    return true;
}

/* False if it could not be kept. Equal texts have one address. */
static bool keep_mark(statreg_id id, const char *attribute, const char *text)
{
    struct declaration *entity = find(id);
    bool is_name = strcmp(attribute, "name") == 0;
    if (!entity)
        return !is_name || declare(id, text);
    if (is_name) {
        entity->name = text;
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

void srg_spans_declare(const statreg_timeline *timeline, const struct statreg_record *records,
                       size_t count)
{
    for (const struct statreg_record *record = records; record < records + count; record++) {
        if (record->type != STATREG_RECORD_LINK ||
            !(record->link.attribute & STATREG_TIMELINE_LABEL_BIT))
            continue;
        const char *attribute = srg_find_label(timeline, record->link.attribute)->text;
        statreg_id head = record->link.head, tail = record->link.tail;
        if (record->link_type == STATREG_LINK_LABEL) {
            if (!keep_mark(head, attribute, srg_find_label(timeline, tail)->text))
                srg_drop(statreg_global(), SRG_DROP_DECLARATION, 1);
        } else if (record->link_type == STATREG_LINK_RETENTION && strcmp(attribute, "child") == 0) {
            struct declaration *child = find(tail);
            if (child && !child->parent)
                child->parent = head;
        }
    }
}

static struct declaration copy_of(statreg_id id)
{
    srg_lock_timelines();
    const struct declaration *found = find(id);
    struct declaration copy = found ? *found : (struct declaration){.id = id};
    srg_unlock_timelines();
    return copy;
}

static void put_members(struct srg_output *out, const struct declaration *entity)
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

static void describe(struct srg_output *out, uint64_t id)
{
    struct declaration entity = copy_of(id);
    put_members(out, &entity);
    size_t depth = 0;
    for (; entity.parent && depth < MOST_ANCESTORS; depth++) {
        entity = copy_of(entity.parent);
        srg_put(out, ",\"parent\":{");
        put_members(out, &entity);
    }
    while (depth-- > 0)
        srg_put_char(out, '}');
}

void srg_spans_record(statreg_execution execution, uint64_t end_ns)
{
    if (!srg_tracing(STATREG_EVENT_EXECUTION))
        return;
    /* Release: pairs with the load in the writer of traces. */
    __atomic_store_n(&srg_describe_entity, describe, __ATOMIC_RELEASE);
    const char *name = copy_of(execution.of_).name;
    if (!name)
        name = execution.inference_ == execution.id ? "inference" : "workload_execution";
    srg_record_event((struct statreg_event){
        .type = STATREG_EVENT_EXECUTION,
        .time_ns = execution.start_,
        .duration_ns = srg_between(statreg_global(), execution.start_, end_ns),
        .id = execution.of_,
        .name = name});
}
