/* Private: what the functions of timeline.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_API statreg_timeline *statreg_timeline_new(const struct statreg_timeline_options *options)
{
    return STATREG_DUMMY_(statreg_timeline);
}

STATREG_API int statreg_timeline_free(statreg_timeline *timeline)
{
    return 0;
}

STATREG_API int statreg_timeline_commit(statreg_timeline *timeline)
{
    return 0;
}

STATREG_API statreg_id statreg_timeline_label_id(const char *text)
{
    return STATREG_TIMELINE_LABEL_BIT;
}

STATREG_API statreg_id statreg_timeline_label(statreg_timeline *timeline, const char *text)
{
    return timeline ? STATREG_TIMELINE_LABEL_BIT : 0;
}

STATREG_API statreg_id statreg_timeline_event_class(statreg_timeline *timeline, const char *name)
{
    return timeline ? 1 : 0;
}

STATREG_API statreg_id statreg_timeline_entity(statreg_timeline *timeline)
{
    return timeline ? 1 : 0;
}

STATREG_API statreg_id statreg_timeline_link(statreg_timeline *timeline,
                                             enum statreg_link_type type, statreg_id head,
                                             statreg_id tail, statreg_id attribute)
{
    return timeline ? 1 : 0;
}

STATREG_API statreg_id statreg_timeline_event(statreg_timeline *timeline, statreg_id entity,
                                              const char *event_class)
{
    return timeline ? 1 : 0;
}

STATREG_API statreg_id statreg_timeline_named(statreg_timeline *timeline, const char *name,
                                              const char *type)
{
    return timeline ? 1 : 0;
}

STATREG_API statreg_id statreg_timeline_child(statreg_timeline *timeline, statreg_id parent,
                                              const char *name, const char *type)
{
    return timeline ? 1 : 0;
}

STATREG_API statreg_id statreg_timeline_mark(statreg_timeline *timeline, statreg_id entity,
                                             const char *attribute, const char *text)
{
    return timeline ? 1 : 0;
}

STATREG_API statreg_id statreg_timeline_connect(statreg_timeline *timeline, statreg_id from,
                                                statreg_id to)
{
    return timeline ? 1 : 0;
}

STATREG_API statreg_execution statreg_timeline_begin_inference(statreg_timeline *timeline,
                                                               statreg_id network)
{
    statreg_execution execution = STATREG_ZERO_;
    execution.id = timeline ? 1 : 0;
    return execution;
}

STATREG_API statreg_execution statreg_timeline_begin_workload(statreg_timeline *timeline,
                                                              statreg_id workload,
                                                              statreg_id inference)
{
    statreg_execution execution = STATREG_ZERO_;
    execution.id = timeline ? 1 : 0;
    return execution;
}

STATREG_API int statreg_timeline_end(statreg_timeline *timeline, statreg_execution execution)
{
    return 0;
}

STATREG_API statreg_graph *statreg_graph_new(size_t max_records)
{
    return STATREG_DUMMY_(statreg_graph);
}

STATREG_API void statreg_graph_free(statreg_graph *graph)
{
}

STATREG_API struct statreg_timeline_sink statreg_graph_sink(statreg_graph *graph)
{
    struct statreg_timeline_sink none = STATREG_ZERO_;
    return none;
}

STATREG_API int statreg_graph_write(const statreg_graph *graph, FILE *stream)
{
    return 0;
}

STATREG_API statreg_id statreg_timeline_reserve_id(void)
{
    return STATREG_CHOSEN_ID(UINT64_C(1) << 61);
}

STATREG_API statreg_id statreg_timeline_declare(statreg_timeline *timeline, statreg_id id,
                                                statreg_id parent, const char *name,
                                                const char *type)
{
    return timeline ? id : 0;
}
