/* Private: what the functions of pipeline.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(core, statreg_pipeline *, statreg_pipeline_new,
              (statreg_registry * registry, const char *name,
               const struct statreg_pipeline_options *options),
              (registry, name, options))
{
    return STATREG_DUMMY_(statreg_pipeline);
}

STATREG_STUB_(core, void, statreg_pipeline_free, (statreg_pipeline * pipeline), (pipeline))
{
}

STATREG_STUB_(core, uint64_t, statreg_pipeline_id, (const statreg_pipeline *pipeline), (pipeline))
{
    return pipeline ? 1 : 0;
}

STATREG_STUB_(core, void, statreg_pipeline_pause, (statreg_pipeline * pipeline), (pipeline))
{
}

STATREG_STUB_(core, void, statreg_pipeline_resume, (statreg_pipeline * pipeline), (pipeline))
{
}

STATREG_STUB_(core, int, statreg_pipeline_reset, (statreg_pipeline * pipeline), (pipeline))
{
    return 0;
}

STATREG_STUB_(core, statreg_call, statreg_call_begin,
              (statreg_pipeline * pipeline, size_t node, const statreg_stamp *inputs,
               size_t input_count),
              (pipeline, node, inputs, input_count))
{
    statreg_call none = STATREG_ZERO_;
    return none;
}

STATREG_STUB_(core, statreg_call, statreg_call_begin_open,
              (statreg_pipeline * pipeline, size_t node), (pipeline, node))
{
    statreg_call none = STATREG_ZERO_;
    return none;
}

STATREG_STUB_(core, statreg_call, statreg_call_begin_close,
              (statreg_pipeline * pipeline, size_t node), (pipeline, node))
{
    statreg_call none = STATREG_ZERO_;
    return none;
}

STATREG_STUB_(core, void, statreg_call_end, (statreg_call * call), (call))
{
}

STATREG_STUB_(core, statreg_stamp, statreg_call_output, (const statreg_call *call, size_t stream),
              (call, stream))
{
    statreg_stamp none = STATREG_ZERO_;
    return none;
}

STATREG_STUB_(core, statreg_stamp, statreg_pipeline_feed,
              (statreg_pipeline * pipeline, size_t stream), (pipeline, stream))
{
    statreg_stamp none = STATREG_ZERO_;
    return none;
}

STATREG_STUB_(core, void, statreg_stamp_put,
              (statreg_pipeline * pipeline, size_t stream, int64_t timestamp, statreg_stamp stamp),
              (pipeline, stream, timestamp, stamp))
{
}

STATREG_STUB_(core, statreg_stamp, statreg_stamp_find,
              (statreg_pipeline * pipeline, size_t stream, int64_t timestamp),
              (pipeline, stream, timestamp))
{
    statreg_stamp none = STATREG_ZERO_;
    return none;
}

STATREG_STUB_(core, statreg_pipeline_report *, statreg_pipeline_report_new,
              (statreg_pipeline * pipeline), (pipeline))
{
    return STATREG_DUMMY_(statreg_pipeline_report);
}

STATREG_STUB_(core, void, statreg_pipeline_report_free, (statreg_pipeline_report * report),
              (report))
{
}

STATREG_STUB_(core, const struct statreg_node_report *, statreg_pipeline_report_at,
              (const statreg_pipeline_report *report, size_t node), (report, node))
{
    return NULL;
}

STATREG_STUB_(core, const statreg_snapshot *, statreg_pipeline_report_snapshot,
              (const statreg_pipeline_report *report), (report))
{
    return STATREG_DUMMY_(const statreg_snapshot);
}

STATREG_STUB_(core, int, statreg_pipeline_report_write,
              (const statreg_pipeline_report *report, FILE *stream), (report, stream))
{
    return 0;
}

STATREG_STUB_(core, void, statreg_call_set_timestamp, (statreg_call * call, int64_t timestamp),
              (call, timestamp))
{
}

STATREG_STUB_(core, statreg_stamp, statreg_pipeline_feed_at,
              (statreg_pipeline * pipeline, size_t stream, uint64_t captured_ns, int64_t timestamp),
              (pipeline, stream, captured_ns, timestamp))
{
    statreg_stamp none = STATREG_ZERO_;
    return none;
}

STATREG_STUB_(core, void, statreg_pipeline_queued,
              (statreg_pipeline * pipeline, size_t node, size_t input, statreg_stamp stamp,
               size_t length),
              (pipeline, node, input, stamp, length))
{
}

STATREG_STUB_(core, void, statreg_pipeline_ready, (statreg_pipeline * pipeline, size_t node),
              (pipeline, node))
{
}
