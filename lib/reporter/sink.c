#include "reporter/sink.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "pipeline/logbook.h"
#include "registry/registry.h"

static int open_callback(struct srg_sink *sink, const struct statreg_sink *options)
{
    sink->callback = options->callback;
    sink->context = options->context;
    return sink->callback ? 0 : srg_fail(-EFAULT, "the sink's callback is NULL");
}

static const struct srg_sink_type callback_sink = {.name = "callback", .open = open_callback};

static const struct srg_sink_type *const sink_types[] = {
    [STATREG_SINK_CALLBACK] = &callback_sink,       [STATREG_SINK_FILE] = &srg_file_sink,
    [STATREG_SINK_DIRECTORY] = &srg_directory_sink, [STATREG_SINK_JSON_LINES] = &srg_lines_sink,
    [STATREG_SINK_STATSD] = &srg_statsd_sink,       [STATREG_SINK_DOGSTATSD] = &srg_dogstatsd_sink,
    [STATREG_SINK_TRACE_LOG] = &srg_trace_log_sink,
};

int srg_sink_count_failures(struct srg_sink *sink, statreg_registry *registry)
{
    struct statreg_options options = {
        .help = "Reports that a sink failed to deliver",
        .labels = &(struct statreg_label){"sink", sink->type->name},
        .label_count = 1,
    };
    struct statreg_entry *entry;
    int error = srg_open(registry, STATREG_COUNTER, "statreg/reporter/failures", &options,
                         SRG_PIN | SRG_WITH_SLOT | SRG_OWN_STAT, &entry);
    if (!error)
        sink->failures = srg_entry_slot(entry);
    return error;
}

int srg_sink_prepare(struct srg_sink *sink, statreg_registry *registry,
                     const struct statreg_sink *options,
                     const struct statreg_reader_options *filter)
{
    if ((size_t)options->type >= sizeof sink_types / sizeof(struct srg_sink_type *) ||
        !(sink->type = sink_types[options->type]))
        return srg_fail(-EINVAL, "the sink's type is unknown");
    if (sink->type->write && (!options->target || !*options->target))
        return srg_fail(-EINVAL, "the sink has no target");
    sink->is_global = registry == statreg_global();
    if (!sink->type->collect && (!(sink->snapshot = statreg_snapshot_new()) ||
                                 !(sink->reader = statreg_reader_new(registry, filter))))
        return -ENOMEM;
    return 0;
}

void srg_sink_close(struct srg_sink *sink, bool inherited)
{
    if (!inherited) {
        if (sink->type == &srg_directory_sink && sink->lock.path)
            unlink(sink->lock.path);
        srg_lock_file_release(&sink->lock);
        srg_stream_end_turn(&sink->stream);
        statreg_capture_free(sink->log.capture);
        srg_logbook_free(sink->log.pipelines);
    }
    srg_descriptor_close(&sink->file);
    srg_descriptor_close(&sink->stream.own);
    statreg_snapshot_free(sink->snapshot);
    statreg_reader_free(sink->reader);
    free(sink->server.host);
    free(sink->lock.path);
    free(sink->textfile_name);
    free(sink->path);
}

/* The text goes through memory, because a forked child's exit would flush a stream on a file. */
static int write_text(struct srg_sink *sink)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return srg_no_memory();
    int error = sink->type->collect ? srg_trace_log_write(&sink->log, stream)
                                    : statreg_snapshot_write(sink->snapshot, sink->format, stream);
    if (fclose(stream) != 0 || !text)
        error = srg_no_memory();
    if (!error)
        error = sink->type->write(sink, text, size);
    free(text);
    return error;
}

static int call_back(struct srg_sink *sink)
{
    int result = sink->callback(sink->context, sink->snapshot);
    return result ? srg_fail(result < 0 ? result : -EIO, "the reporter's callback failed") : 0;
}

static int deliver(struct srg_sink *sink)
{
    int error = sink->type->write ? write_text(sink) : call_back(sink);
    sink->held = error && !sink->type->totals;
    if (!sink->held)
        sink->sent = 0;
    return error;
}

static int collect_from_sink(struct srg_sink *sink, bool *any)
{
    if (sink->type->collect)
        return sink->type->collect(sink, any);
    *any = true;
    pthread_mutex_lock(sink->publishing);
    int error = statreg_reader_publish(sink->reader, sink->snapshot,
                                       sink->type->totals ? 0 : STATREG_RESET);
    pthread_mutex_unlock(sink->publishing);
    return error;
}

int srg_sink_flush(struct srg_sink *sink)
{
    bool any;
    int error = sink->held ? deliver(sink) : 0;
    if (!error && !(error = collect_from_sink(sink, &any)) && any)
        error = deliver(sink);
    if (error)
        statreg_slot_add(sink->failures, 1);
    return error;
}

void srg_sink_continue(struct srg_sink *sink)
{
    sink->in_background = true;
    if (srg_stream_has_room(&sink->stream))
        deliver(sink);
    sink->in_background = false;
}

char *srg_format_path(const char *format, ...)
{
    char *path;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&path, format, arguments);
    va_end(arguments);
    if (length >= 0)
        return path;
    srg_no_memory();
    return NULL;
}

int srg_sink_set_path(struct srg_sink *sink, const char *path)
{
    if (path[0] == '/')
        return (sink->path = strdup(path)) ? 0 : srg_no_memory();
    char *directory = getcwd(NULL, 0);
    if (!directory)
        return srg_fail(-errno,
                        "the sink's path is relative, and the working directory is unknown");
    sink->path = srg_format_path("%s/%s", directory, path);
    free(directory);
    return sink->path ? 0 : -ENOMEM;
}

bool srg_parse_positive(const char *text, uint64_t *value)
{
    errno = 0;
    *value = strtoull(text, NULL, 10);
    return *value && !errno && text[strspn(text, "0123456789")] == '\0';
}
