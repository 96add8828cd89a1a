/* Private: what the functions of pipeline.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_API statreg_pipeline *statreg_pipeline_new(statreg_registry *registry, const char *name,
                                                   const struct statreg_pipeline_options *options)
{
    return STATREG_DUMMY_(statreg_pipeline);
}

STATREG_API void statreg_pipeline_free(statreg_pipeline *pipeline)
{
}

STATREG_API uint64_t statreg_pipeline_id(const statreg_pipeline *pipeline)
{
    return pipeline ? 1 : 0;
}

STATREG_API void statreg_pipeline_pause(statreg_pipeline *pipeline)
{
}

STATREG_API void statreg_pipeline_resume(statreg_pipeline *pipeline)
{
}

STATREG_API int statreg_pipeline_reset(statreg_pipeline *pipeline)
{
    return 0;
}

STATREG_API statreg_call statreg_call_begin(statreg_pipeline *pipeline, size_t node,
                                            const statreg_stamp *inputs, size_t input_count)
{
    statreg_call none = STATREG_ZERO_;
    return none;
}

STATREG_API statreg_call statreg_call_begin_open(statreg_pipeline *pipeline, size_t node)
{
    statreg_call none = STATREG_ZERO_;
    return none;
}

STATREG_API statreg_call statreg_call_begin_close(statreg_pipeline *pipeline, size_t node)
{
    statreg_call none = STATREG_ZERO_;
    return none;
}

STATREG_API void statreg_call_end(statreg_call *call)
{
}

STATREG_API statreg_stamp statreg_call_output(const statreg_call *call, size_t stream)
{
    statreg_stamp none = STATREG_ZERO_;
    return none;
}

STATREG_API statreg_stamp statreg_pipeline_feed(statreg_pipeline *pipeline, size_t stream)
{
    statreg_stamp none = STATREG_ZERO_;
    return none;
}

STATREG_API void statreg_stamp_put(statreg_pipeline *pipeline, size_t stream, int64_t timestamp,
                                   statreg_stamp stamp)
{
}

STATREG_API statreg_stamp statreg_stamp_find(statreg_pipeline *pipeline, size_t stream,
                                             int64_t timestamp)
{
    statreg_stamp none = STATREG_ZERO_;
    return none;
}

STATREG_API statreg_pipeline_report *statreg_pipeline_report_new(statreg_pipeline *pipeline)
{
    return STATREG_DUMMY_(statreg_pipeline_report);
}

STATREG_API void statreg_pipeline_report_free(statreg_pipeline_report *report)
{
}

STATREG_API const struct statreg_node_report *
statreg_pipeline_report_at(const statreg_pipeline_report *report, size_t node)
{
    return NULL;
}

STATREG_API const statreg_snapshot *
statreg_pipeline_report_snapshot(const statreg_pipeline_report *report)
{
    return STATREG_DUMMY_(const statreg_snapshot);
}

STATREG_API int statreg_pipeline_report_write(const statreg_pipeline_report *report, FILE *stream)
{
    return 0;
}
