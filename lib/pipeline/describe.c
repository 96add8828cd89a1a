/* A pipeline as instants with arguments, since Perfetto imports no other data from JSON. */
#include "pipeline/describe.h"

#include <math.h>
#include <unistd.h>

#include "export/text.h"
#include "pipeline/pipeline.h"

static void put_whole_member(struct srg_output *out, const char *member, uint64_t value)
{
    srg_put(out, member);
    srg_put_uint(out, value);
}

static void put_text_member(struct srg_output *out, const char *member, const char *text)
{
    srg_put(out, member);
    srg_put_json_string(out, text);
}

static void put_known_member(struct srg_output *out, const char *member, double value)
{
    if (!isfinite(value))
        return;
    srg_put(out, member);
    srg_put_double(out, value);
}

/* Leaves the event and its arguments open. */
static void begin_description(struct srg_output *out, const char *name,
                              const statreg_pipeline *pipeline)
{
    put_text_member(out,
                    ",\n{\"ph\":\"i\",\"cat\":\"pipeline\",\"s\":\"p\",\"ts\":0,\"name\":", name);
    put_whole_member(out, ",\"pid\":", (uint64_t)getpid());
    put_whole_member(out, ",\"tid\":", (uint64_t)getpid());
    put_text_member(out, ",\"args\":{\"pipeline\":", pipeline->name);
    put_whole_member(out, ",\"id\":", pipeline->id);
}

static void put_topology(struct srg_output *out, const statreg_pipeline *pipeline)
{
    begin_description(out, "topology", pipeline);
    srg_put(out, ",\"streams\":[");
    for (size_t i = 0; i < pipeline->stream_count; i++) {
        const struct srg_pipeline_stream *stream = &pipeline->streams[i];
        put_text_member(out, i ? ",{\"name\":" : "{\"name\":", stream->name);
        if (stream->producer != SRG_OUTSIDE)
            put_text_member(out, ",\"producer\":", pipeline->nodes[stream->producer].name);
        srg_put_char(out, '}');
    }
    srg_put(out, "],\"nodes\":[");
    for (size_t i = 0; i < pipeline->node_count; i++) {
        const struct srg_stage *node = &pipeline->nodes[i];
        put_text_member(out, i ? ",{\"name\":" : "{\"name\":", node->name);
        srg_put(out, ",\"inputs\":[");
        for (size_t j = 0; j < node->input_count; j++) {
            put_text_member(out, j ? ",{\"stream\":" : "{\"stream\":",
                            pipeline->streams[node->inputs[j].stream].name);
            srg_put(out, node->inputs[j].back_edge ? ",\"back_edge\":true}" : "}");
        }
        srg_put(out, "]}");
    }
    srg_put(out, "]}}");
}

static void put_times(struct srg_output *out, const char *member, const struct statreg_stat *times)
{
    srg_put(out, member);
    put_whole_member(out, "{\"count\":", times->count);
    if (times->count) {
        put_known_member(out, ",\"mean_ns\":", statreg_stat_mean(times));
        put_known_member(out, ",\"p50_ns\":", statreg_stat_quantile(times, 0.5));
        put_known_member(out, ",\"p99_ns\":", statreg_stat_quantile(times, 0.99));
        put_whole_member(out, ",\"max_ns\":", (uint64_t)times->max);
    }
    srg_put_char(out, '}');
}

static void put_node_profile(struct srg_output *out, const statreg_pipeline *pipeline,
                             const struct statreg_node_report *node)
{
    begin_description(out, "profile", pipeline);
    put_text_member(out, ",\"node\":", node->name);
    put_whole_member(out, ",\"calls\":", node->calls);
    put_whole_member(out, ",\"dropped\":", node->dropped);
    put_whole_member(out, ",\"threads\":", node->threads);
    put_whole_member(out, ",\"open_ns\":", (uint64_t)node->open_ns);
    put_whole_member(out, ",\"close_ns\":", (uint64_t)node->close_ns);
    put_times(out, ",\"runtime\":", &node->runtime);
    if (pipeline->has_latencies) {
        put_times(out, ",\"input_latency\":", &node->input_latency);
        put_times(out, ",\"output_latency\":", &node->output_latency);
        srg_put(out, ",\"stream_latencies\":[");
        for (size_t i = 0; i < node->input_count; i++)
            put_times(out, i ? "," : "", &node->stream_latencies[i]);
        srg_put_char(out, ']');
    }
    srg_put(out, "}}");
}

void srg_describe_pipeline(struct srg_output *out, statreg_pipeline *pipeline)
{
    statreg_pipeline_report *summary = statreg_pipeline_report_new(pipeline);

    if (!summary) {
        out->error = statreg_last_error_code();
        return;
    }
    put_topology(out, pipeline);
    for (size_t i = 0; i < pipeline->node_count; i++)
        put_node_profile(out, pipeline, statreg_pipeline_report_at(summary, i));
    statreg_pipeline_report_free(summary);
}
