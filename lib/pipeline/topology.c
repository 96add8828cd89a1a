/* Checking a pipeline's declaration, and turning its names into indexes. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/reserved.h"
#include "base/text.h"
#include "pipeline/pipeline.h"

struct named {
    const char *name;
    size_t index;
};

/* Each is sorted by name. */
struct indexes {
    struct named *nodes, *streams;
};

/* `name` is UTF-8, and a long one is cut between characters. */
static int refuse_topology(const char *what, const char *name, const char *fault)
{
    static _Thread_local char reason[STATREG_MAX_PIPELINE_NAME + 80];
    size_t length = strnlen(name, STATREG_MAX_PIPELINE_NAME);

    while ((name[length] & 0xc0) == 0x80)
        length--;
    snprintf(reason, sizeof reason, "%s \"%.*s\" %s", what, (int)length, name, fault);
    return srg_fail(-EINVAL, reason);
}

static int copy_name(char *to, const char *what, const char *name, bool has_reserved)
{
    if (!name || !*name)
        return refuse_topology(what, "", "needs a name");
    int error = srg_check_text(name);
    if (error)
        return error;
    if (strlen(name) > STATREG_MAX_PIPELINE_NAME)
        return refuse_topology(what, name, "has a name longer than 128 bytes");
    if (has_reserved)
        return refuse_topology(what, name,
                               "has an option that this version of statreg does not know");
    stpcpy(to, name);
    return 0;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct named *)a)->name, ((const struct named *)b)->name);
}

static int sort_names(struct named *names, size_t count, const char *what)
{
    qsort(names, count, sizeof *names, by_name);
    for (size_t i = 1; i < count; i++)
        if (by_name(&names[i - 1], &names[i]) == 0)
            return refuse_topology(what, names[i].name, "is declared twice");
    return 0;
}

static int resolve_name(const struct named *names, size_t count, const char *what, const char *name,
                        size_t *index)
{
    int error = srg_check_text(name);
    if (error)
        return error;
    const struct named *found =
        bsearch(&(struct named){.name = name}, names, count, sizeof *names, by_name);
    if (!found)
        return refuse_topology(what, name, "is used but not declared");
    *index = found->index;
    return 0;
}

static int declare_nodes(statreg_pipeline *pipeline, const struct statreg_pipeline_node *nodes,
                         struct named *names)
{
    for (size_t i = 0; i < pipeline->node_count; i++) {
        int error =
            copy_name(pipeline->nodes[i].name, "node", nodes[i].name, SRG_HAS_RESERVED(&nodes[i]));
        if (error)
            return error;
        pipeline->nodes[i].pipeline = pipeline;
        names[i] = (struct named){nodes[i].name, i};
    }
    return sort_names(names, pipeline->node_count, "node");
}

static int declare_streams(statreg_pipeline *pipeline, const struct statreg_stream *streams,
                           const struct indexes *indexes)
{
    for (size_t i = 0; i < pipeline->stream_count; i++) {
        const struct statreg_stream *declared = &streams[i];
        struct srg_pipeline_stream *stream = &pipeline->streams[i];

        stream->producer = stream->last_consumer = SRG_OUTSIDE;
        int error = copy_name(stream->name, "stream", declared->name, SRG_HAS_RESERVED(declared));
        if (!error && declared->producer)
            error = resolve_name(indexes->nodes, pipeline->node_count, "node", declared->producer,
                                 &stream->producer);
        if (error)
            return error;
        if (declared->history > STATREG_MAX_STREAM_HISTORY)
            return refuse_topology("stream", stream->name, "has a history longer than 65536");
        if (declared->history && !(stream->history = srg_history_new(declared->history)))
            return srg_no_memory();
        indexes->streams[i] = (struct named){declared->name, i};
    }
    return sort_names(indexes->streams, pipeline->stream_count, "stream");
}

static int connect_inputs(statreg_pipeline *pipeline, size_t index,
                          const struct statreg_pipeline_node *declared, const struct named *streams)
{
    struct srg_stage *node = &pipeline->nodes[index];

    if (declared->input_count == 0)
        return 0;
    if (!declared->inputs || declared->input_count > STATREG_MAX_PIPELINE_SIZE)
        return refuse_topology("node", node->name, "has NULL for its inputs, or more than 4096");
    if (!(node->inputs = calloc(declared->input_count, sizeof *node->inputs)))
        return srg_no_memory();
    node->input_count = declared->input_count;

    for (size_t i = 0; i < node->input_count; i++) {
        const struct statreg_input *asked = &declared->inputs[i];
        struct srg_input *input = &node->inputs[i];
        if (!asked->stream || SRG_HAS_RESERVED(asked))
            return refuse_topology("node", node->name,
                                   "has an input with no stream or an unknown option");
        int error =
            resolve_name(streams, pipeline->stream_count, "stream", asked->stream, &input->stream);
        if (error)
            return error;

        struct srg_pipeline_stream *stream = &pipeline->streams[input->stream];
        if (stream->consumers == STATREG_MAX_CONSUMERS)
            return refuse_topology("stream", stream->name, "has more than 256 consumers");
        input->is_repeat = stream->last_consumer == index;
        stream->last_consumer = index;
        input->rank = stream->consumers++;
        input->back_edge = asked->back_edge;
    }
    return 0;
}

struct topology_visit {
    size_t consumer, next_input;
    bool seen, on_path;
};

/* Depth first, against the flow. The visits hold the path, so a long chain takes no stack. */
static int walk_upstream(const statreg_pipeline *pipeline, size_t at, struct topology_visit *visits)
{
    visits[at] = (struct topology_visit){.consumer = SRG_OUTSIDE, .seen = true, .on_path = true};
    while (at != SRG_OUTSIDE) {
        const struct srg_stage *node = &pipeline->nodes[at];
        if (visits[at].next_input == node->input_count) {
            visits[at].on_path = false;
            at = visits[at].consumer;
            continue;
        }
        const struct srg_input *input = &node->inputs[visits[at].next_input++];
        const struct srg_pipeline_stream *stream = &pipeline->streams[input->stream];
        if (input->back_edge || stream->producer == SRG_OUTSIDE)
            continue;
        if (visits[stream->producer].on_path)
            return refuse_topology("stream", stream->name, "is in a cycle that has no back edge");
        if (!visits[stream->producer].seen) {
            visits[stream->producer] =
                (struct topology_visit){.consumer = at, .seen = true, .on_path = true};
            at = stream->producer;
        }
    }
    return 0;
}

static int check_cycles(const statreg_pipeline *pipeline, size_t node_count)
{
    struct topology_visit *visits = calloc(node_count, sizeof *visits);
    int error = visits ? 0 : srg_no_memory();

    for (size_t i = 0; !error && i < node_count; i++)
        if (!visits[i].seen)
            error = walk_upstream(pipeline, i, visits);
    free(visits);
    return error;
}

int srg_pipeline_connect(statreg_pipeline *pipeline, const char *name,
                         const struct statreg_pipeline_options *options)
{
    int error = copy_name(pipeline->name, "pipeline", name, options && SRG_HAS_RESERVED(options));
    if (error)
        return error;
    if (!options || !options->nodes || options->node_count == 0)
        return refuse_topology("pipeline", name, "has no nodes");
    size_t nodes = options->node_count, streams = options->stream_count;
    if (nodes > STATREG_MAX_PIPELINE_SIZE || streams > STATREG_MAX_PIPELINE_SIZE)
        return refuse_topology("pipeline", name, "has more than 4096 nodes or streams");
    if (streams && !options->streams)
        return refuse_topology("pipeline", name, "has NULL for its streams");

    struct named *names;
    if (!(pipeline->nodes = calloc(nodes, sizeof *pipeline->nodes)) ||
        (streams && !(pipeline->streams = calloc(streams, sizeof *pipeline->streams))) ||
        !(names = calloc(nodes + streams, sizeof *names)))
        return srg_no_memory();
    pipeline->node_count = nodes;
    pipeline->stream_count = streams;

    const struct indexes indexes = {names, names + nodes};
    if (!(error = declare_nodes(pipeline, options->nodes, indexes.nodes)))
        error = declare_streams(pipeline, options->streams, &indexes);
    for (size_t i = 0; !error && i < nodes; i++)
        error = connect_inputs(pipeline, i, &options->nodes[i], indexes.streams);
    free(names);
    return error ? error : check_cycles(pipeline, nodes);
}
