/* Members may come in any order, so a first pass leaps over the large ones to read the rest. */
#include "document.h"

#include <inttypes.h>
#include <string.h>

#include "member.h"
#include "stat.h"
#include "timers.h"

#define FORMAT "statreg"

enum {
    VERSION = 1
};

struct document {
    struct srg_cursor *cursor;
    json_t *head; /* the members, with every array and object left empty */
    struct srg_store store;
};

static int read_head_member(void *context, const char *name)
{
    struct document *document = context;
    struct srg_cursor *cursor = document->cursor;
    int first = srg_cursor_peek(cursor);
    json_t *value;

    cursor->fault.offset = cursor->at;
    if (json_object_get(document->head, name))
        return srg_refuse(&cursor->fault, "\"%.60s\" appears twice", name);
    if (first == '{' || first == '[') {
        srg_cursor_leap(cursor);
        value = first == '{' ? json_object() : json_array();
    } else if (srg_cursor_take(cursor, 0, &value) != 0) {
        return cursor->fault.error;
    }
    return json_object_set_new(document->head, name, value) ? srg_out_of_memory(&cursor->fault) : 0;
}

/* A fault inside a member misleads the leap over it, so the true place may be earlier. */
static int read_head(struct document *document)
{
    struct srg_cursor *cursor = document->cursor;

    if (srg_cursor_each(cursor, read_head_member, document) == 0)
        return 0;
    cursor->at = 0;
    srg_cursor_check(cursor);
    return cursor->fault.error;
}

static int read_info(struct srg_object head, struct statreg_snapshot_info *info)
{
    uint64_t version = srg_get_uint(head, "version");

    if (!head.fault->error && version != VERSION)
        return srg_refuse_as(head.fault, version > VERSION ? -ENOTSUP : -EBADMSG,
                             "the snapshot has version %" PRIu64
                             ", but statreg %s reads version %d",
                             version, statreg_version(), VERSION);
    uint64_t ranks = srg_has(head, "ranks") ? srg_get_uint(head, "ranks") : 0;
    if (ranks > UINT32_MAX)
        return srg_refuse(head.fault, "\"ranks\" is out of range");
    info->ranks = (uint32_t)ranks;
    info->time_ns = srg_has(head, "time_ns") ? srg_get_int(head, "time_ns") : 0;
    info->interval_ns = srg_has(head, "interval_ns") ? srg_get_uint(head, "interval_ns") : 0;
    info->reset = srg_get_flag(head, "reset");
    srg_get_array(head, "stats");
    return head.fault->error;
}

static int read_snapshot_member(void *context, const char *name)
{
    struct document *document = context;
    return strcmp(name, "stats") == 0 ? srg_read_stats(document->cursor, &document->store)
                                      : srg_cursor_check(document->cursor);
}

static bool is_timer_tree(const json_t *head)
{
    return json_object_get(head, "total") && json_object_get(head, "count") &&
           (json_object_get(head, "self") || json_object_get(head, "children"));
}

static int read_body(struct document *document)
{
    struct srg_cursor *cursor = document->cursor;
    const char *format = json_string_value(json_object_get(document->head, "format"));

    cursor->at = cursor->fault.offset = 0;
    if (format && strcmp(format, FORMAT) == 0) {
        int error = read_info(srg_object_of(document->head, &cursor->fault), &document->store.info);
        return error ? error : srg_cursor_each(cursor, read_snapshot_member, document);
    }
    if (is_timer_tree(document->head))
        return srg_read_timers(cursor, &document->store);
    return srg_refuse(&cursor->fault,
                      "neither a statreg snapshot, which has \"format\": \"" FORMAT "\", nor a "
                      "timer file, which has \"total\", \"count\" and \"self\"");
}

int srg_read_document(struct srg_cursor *cursor, statreg_snapshot *out)
{
    struct document document = {.cursor = cursor, .head = json_object()};
    int error = srg_store_open(&document.store, &cursor->fault);

    if (!error && !document.head)
        error = srg_out_of_memory(&cursor->fault);
    if (!error && !(error = read_head(&document)) && !(error = read_body(&document)))
        error = srg_store_publish(&document.store, out);
    srg_store_close(&document.store);
    json_decref(document.head);
    return error;
}
