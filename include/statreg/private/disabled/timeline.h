/* Private: what the functions of timeline.h do in a program without the library. */
#ifdef STATREG_GNU_
#pragma GCC system_header
#endif

STATREG_STUB_(core, statreg_timeline *, statreg_timeline_new,
              (const struct statreg_timeline_options *options), (options))
{
    return STATREG_DUMMY_(statreg_timeline);
}

STATREG_STUB_(core, int, statreg_timeline_free, (statreg_timeline * timeline), (timeline))
{
    return 0;
}

STATREG_STUB_(core, int, statreg_timeline_commit, (statreg_timeline * timeline), (timeline))
{
    return 0;
}

STATREG_STUB_(core, statreg_id, statreg_timeline_label_id, (const char *text), (text))
{
    return STATREG_TIMELINE_LABEL_BIT;
}

STATREG_STUB_(core, statreg_id, statreg_timeline_label,
              (statreg_timeline * timeline, const char *text), (timeline, text))
{
    return timeline ? STATREG_TIMELINE_LABEL_BIT : 0;
}

STATREG_STUB_(core, statreg_id, statreg_timeline_event_class,
              (statreg_timeline * timeline, const char *name), (timeline, name))
{
    return timeline ? 1 : 0;
}

STATREG_STUB_(core, statreg_id, statreg_timeline_entity, (statreg_timeline * timeline), (timeline))
{
    return timeline ? 1 : 0;
}

STATREG_STUB_(core, statreg_id, statreg_timeline_link,
              (statreg_timeline * timeline, enum statreg_link_type type, statreg_id head,
               statreg_id tail, statreg_id attribute),
              (timeline, type, head, tail, attribute))
{
    return timeline ? 1 : 0;
}

STATREG_STUB_(core, statreg_id, statreg_timeline_event,
              (statreg_timeline * timeline, statreg_id entity, const char *event_class),
              (timeline, entity, event_class))
{
    return timeline ? 1 : 0;
}

STATREG_STUB_(core, statreg_id, statreg_timeline_named,
              (statreg_timeline * timeline, const char *name, const char *type),
              (timeline, name, type))
{
    return timeline ? 1 : 0;
}

STATREG_STUB_(core, statreg_id, statreg_timeline_child,
              (statreg_timeline * timeline, statreg_id parent, const char *name, const char *type),
              (timeline, parent, name, type))
{
    return timeline ? 1 : 0;
}

STATREG_STUB_(core, statreg_id, statreg_timeline_mark,
              (statreg_timeline * timeline, statreg_id entity, const char *attribute,
               const char *text),
              (timeline, entity, attribute, text))
{
    return timeline ? 1 : 0;
}

STATREG_STUB_(core, statreg_id, statreg_timeline_connect,
              (statreg_timeline * timeline, statreg_id from, statreg_id to), (timeline, from, to))
{
    return timeline ? 1 : 0;
}

STATREG_STUB_(core, statreg_execution, statreg_timeline_begin_inference,
              (statreg_timeline * timeline, statreg_id network), (timeline, network))
{
    statreg_execution execution = STATREG_ZERO_;
    execution.id = timeline ? 1 : 0;
    return execution;
}

STATREG_STUB_(core, statreg_execution, statreg_timeline_begin_workload,
              (statreg_timeline * timeline, statreg_id workload, statreg_id inference),
              (timeline, workload, inference))
{
    statreg_execution execution = STATREG_ZERO_;
    execution.id = timeline ? 1 : 0;
    return execution;
}

STATREG_STUB_(core, int, statreg_timeline_end,
              (statreg_timeline * timeline, statreg_execution execution), (timeline, execution))
{
    return 0;
}

STATREG_STUB_(core, statreg_graph *, statreg_graph_new, (size_t max_records), (max_records))
{
    return STATREG_DUMMY_(statreg_graph);
}

STATREG_STUB_(core, void, statreg_graph_free, (statreg_graph * graph), (graph))
{
}

STATREG_STUB_(core, struct statreg_timeline_sink, statreg_graph_sink, (statreg_graph * graph),
              (graph))
{
    struct statreg_timeline_sink none = STATREG_ZERO_;
    return none;
}

STATREG_STUB_(core, int, statreg_graph_write, (const statreg_graph *graph, FILE *stream),
              (graph, stream))
{
    return 0;
}

STATREG_STUB_(core, statreg_id, statreg_timeline_reserve_id, (void), ())
{
    return STATREG_CHOSEN_ID(UINT64_C(1) << 61);
}

STATREG_STUB_(core, statreg_id, statreg_timeline_declare,
              (statreg_timeline * timeline, statreg_id id, statreg_id parent, const char *name,
               const char *type),
              (timeline, id, parent, name, type))
{
    return timeline ? id : 0;
}
