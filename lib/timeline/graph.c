/* The graph sink. Commits are never changed once linked, so a writer reads them with no lock. */
#include <statreg/registry.h>
#include <stdlib.h>

#include "base/error.h"
#include "export/text.h"
#include "registry/drop.h"
#include "timeline/lock.h"
#include "timeline/timeline.h"

struct commit {
    struct commit *next;
    size_t count;
    struct statreg_record records[]; /* followed by their labels' texts */
};

struct statreg_graph {
    struct commit *first, *last;
    size_t room;
    uint64_t dropped;
};

statreg_graph *statreg_graph_new(size_t max_records)
{
    statreg_graph *graph = calloc(1, sizeof *graph);
    if (graph)
        graph->room = max_records ? max_records : STATREG_DEFAULT_GRAPH_RECORDS;
    else
        srg_no_memory();
    return graph;
}

void statreg_graph_free(statreg_graph *graph)
{
    if (!graph)
        return;
    for (struct commit *commit = graph->first, *next; commit; commit = next) {
        next = commit->next;
        free(commit);
    }
    free(graph);
}

/* Copies the texts as well, since a graph outlives its timeline. */
static struct commit *copy_commit(const struct statreg_record *records, size_t count)
{
    size_t size = sizeof(struct commit) + count * sizeof *records;
    for (size_t i = 0; i < count; i++)
        if (records[i].type == STATREG_RECORD_LABEL)
            size += strlen(records[i].text) + 1;
    struct commit *commit = malloc(size);
    if (!commit)
        return NULL;
    *commit = (struct commit){.count = count};
    char *text = mempcpy(commit->records, records, count * sizeof *records);
    for (size_t i = 0; i < count; i++) {
        if (records[i].type == STATREG_RECORD_LABEL) {
            commit->records[i].text = text;
            text = stpcpy(text, records[i].text) + 1;
        }
    }
    return commit;
}

static int check_room(const statreg_graph *graph, size_t count)
{
    return graph->dropped || count > graph->room ? srg_fail(-ENOSPC, "the graph is full") : 0;
}

static int keep_records(void *context, const struct statreg_record *records, size_t count)
{
    statreg_graph *graph = context;
    struct commit *commit = NULL;
    srg_lock_timelines();
    int error = check_room(graph, count);
    if (!error) {
        /* A commit can be megabytes. Meanwhile another timeline may take the room. */
        srg_unlock_timelines();
        commit = copy_commit(records, count);
        srg_lock_timelines();
        error = commit ? check_room(graph, count) : srg_no_memory();
    }
    if (error) {
        graph->dropped += count;
        srg_drop(statreg_global(), SRG_DROP_GRAPH_RECORD, count);
    } else {
        *(graph->last ? &graph->last->next : &graph->first) = commit;
        graph->last = commit;
        graph->room -= count;
    }
    srg_unlock_timelines();
    if (error)
        free(commit);
    return error;
}

struct statreg_timeline_sink statreg_graph_sink(statreg_graph *graph)
{
    return (struct statreg_timeline_sink){.commit = graph ? keep_records : NULL, .context = graph};
}

/* Ids are strings, because a label's does not fit in a double or an int64. */
static void put_graph_id(struct srg_output *out, const char *before, statreg_id id)
{
    srg_put(out, before);
    if (!id) {
        srg_put(out, "null");
        return;
    }
    srg_put_char(out, '"');
    srg_put_uint(out, id);
    srg_put_char(out, '"');
}

static void put_record(struct srg_output *out, const struct statreg_record *record)
{
    static const char *const link_types[] = {"retention", "execution", "data", "label"};
    put_graph_id(out, "{\"id\":", record->id);
    switch (record->type) {
    case STATREG_RECORD_LABEL:
        srg_put(out, ",\"text\":");
        srg_put_json_string(out, record->text);
        break;
    case STATREG_RECORD_ENTITY:
        break;
    case STATREG_RECORD_EVENT_CLASS:
        put_graph_id(out, ",\"name\":", record->name);
        break;
    case STATREG_RECORD_EVENT:
        srg_put(out, ",\"time_ns\":");
        srg_put_uint(out, record->event.time_ns);
        srg_put(out, ",\"thread\":");
        srg_put_uint(out, record->event.thread);
        break;
    case STATREG_RECORD_LINK:
        srg_put(out, ",\"type\":");
        srg_put_json_string(out, link_types[record->link_type]);
        put_graph_id(out, ",\"head\":", record->link.head);
        put_graph_id(out, ",\"tail\":", record->link.tail);
        put_graph_id(out, ",\"attribute\":", record->link.attribute);
        break;
    }
    srg_put_char(out, '}');
}

static void put_section(struct srg_output *out, const statreg_graph *graph, const char *name,
                        enum statreg_record_type type)
{
    srg_put(out, ",\n");
    srg_put_json_string(out, name);
    srg_put(out, ":[");
    const char *separator = "\n";
    /* The last commit's `next` is not read: a committer may be writing it. */
    for (const struct commit *commit = graph->first; commit && !out->error;
         commit = commit == graph->last ? NULL : commit->next) {
        for (size_t i = 0; i < commit->count; i++) {
            if (commit->records[i].type != type)
                continue;
            srg_put(out, separator);
            put_record(out, &commit->records[i]);
            separator = ",\n";
        }
    }
    srg_put_char(out, ']');
}

int statreg_graph_write(const statreg_graph *graph, FILE *stream)
{
    if (!graph || !stream)
        return srg_fail(-EFAULT, "the graph or the stream is NULL");
    srg_lock_timelines();
    statreg_graph so_far = *graph;
    srg_unlock_timelines();

    struct srg_output out;
    srg_output_start(&out, stream);
    srg_put(&out, "{\"version\":1,\"dropped_records\":");
    srg_put_uint(&out, so_far.dropped);
    put_section(&out, &so_far, "labels", STATREG_RECORD_LABEL);
    put_section(&out, &so_far, "event_classes", STATREG_RECORD_EVENT_CLASS);
    put_section(&out, &so_far, "entities", STATREG_RECORD_ENTITY);
    put_section(&out, &so_far, "events", STATREG_RECORD_EVENT);
    put_section(&out, &so_far, "links", STATREG_RECORD_LINK);
    srg_put(&out, "}\n");
    return srg_output_finish(&out);
}
