/*
 * A span's arguments are kept with its frame, so they follow it through folds and switches. A timer
 * shows captures only a scope that runs, and no arguments, so the other frames have holds.
 */
#include "profile/spans.h"

#include <statreg/scope.h>
#include <string.h>

#include "base/error.h"
#include "registry/registry.h"
#include "trace/hold.h"
#include "trace/recorder.h"

static enum statreg_event_type type_of_frame(const struct srg_frame *frame)
{
    return frame->was_carried ? STATREG_EVENT_ASYNC_SPAN : STATREG_EVENT_SPAN;
}

static bool is_traced_frame(const struct srg_frame *frame)
{
    return frame->is_counted && srg_tracing(type_of_frame(frame));
}

/* `index` is the place that the frame has, or had, in the stack. */
static void get_frame_entries(const struct srg_frames *frames, const struct srg_frame *frame,
                              size_t index, struct srg_entries *entries)
{
    size_t first = srg_arguments_of_frames(frames, index), count = frame->arguments_end - first;
    srg_start_entries(entries, (struct statreg_event){.type = type_of_frame(frame),
                                                      .time_ns = frame->began,
                                                      .id = frame->id,
                                                      .name = statreg_node_name_(frame->node)});
    if (count)
        memcpy(&entries->items[1], &frames->arguments[first], count * sizeof *entries->items);
    entries->count += count;
}

void srg_hold_frame(struct srg_thread *thread, size_t number)
{
    struct srg_frame *frame = srg_frame_at(thread, number);
    if (frame->hold)
        srg_release_span(frame->hold);
    frame->hold = 0;
    frame->has_sought_hold = is_traced_frame(frame);
    if (!frame->has_sought_hold)
        return;
    struct srg_entries entries;
    get_frame_entries(&thread->frames, frame, number - 1, &entries);
    uint64_t hold = srg_hold_scope(&entries);
    srg_frame_at(thread, number)->hold = hold;
}

void srg_hold_running_frames(struct srg_thread *thread, size_t number)
{
    if (!srg_tracing(STATREG_EVENT_SPAN) && !srg_tracing(STATREG_EVENT_ASYNC_SPAN))
        return;
    for (size_t at = thread->frames.count; at > number; at = srg_frame_at(thread, at)->around)
        if (!srg_frame_at(thread, at)->has_sought_hold)
            srg_hold_frame(thread, at);
}

void srg_trace_frame(const struct srg_frames *frames, const struct srg_frame *frame, uint64_t ns)
{
    if (frame->hold)
        srg_release_span(frame->hold);
    if (!is_traced_frame(frame))
        return;
    struct srg_entries entries;
    get_frame_entries(frames, frame, frames->count, &entries);
    entries.items[0].duration_ns = ns;
    entries.items[0].id = frame->was_carried ? srg_new_event_id() : 0;
    srg_record_entries(entries.items, entries.count);
}

/* Gives the innermost scope a frame, and gets its entries. False if it is not being traced. */
static bool get_innermost_entries(struct srg_thread *thread, struct srg_entries *entries)
{
    const struct statreg_node_ *scope = thread->view.scope;
    if (!scope || !scope->parent)
        return false;
    if (scope != srg_framed_node(&thread->frames)) {
        if (!srg_tracing(STATREG_EVENT_SPAN))
            return false;
        SRG_KEEP_ERRORS;
        if (!srg_frames_gather(thread)) {
            srg_drop(statreg_global(), SRG_DROP_NO_MEMORY, 1);
            return false;
        }
    }
    const struct srg_frame *frame = srg_frame_at(thread, thread->frames.count);
    if (!is_traced_frame(frame))
        return false;
    get_frame_entries(&thread->frames, frame, thread->frames.count - 1, entries);
    return true;
}

static void set_innermost_entries(struct srg_thread *thread, const struct srg_entries *entries)
{
    SRG_KEEP_ERRORS;
    struct srg_frames *frames = &thread->frames;
    size_t first = srg_arguments_of_frames(frames, frames->count - 1), count = entries->count - 1;
    if (!count)
        return;
    if (!srg_frames_grow(&frames->arguments, &frames->argument_room, first + count,
                         sizeof *frames->arguments)) {
        srg_drop(statreg_global(), SRG_DROP_NO_MEMORY, 1);
        return;
    }
    memcpy(&frames->arguments[first], &entries->items[1], count * sizeof *entries->items);
    srg_frame_at(thread, frames->count)->arguments_end = first + count;
    srg_hold_frame(thread, frames->count);
}

void statreg_trace_arguments(const struct statreg_argument *arguments, size_t count)
{
    struct srg_thread *thread = srg_this_thread();
    struct srg_entries entries;
    if (get_innermost_entries(thread, &entries)) {
        srg_add_arguments(&entries, arguments, count);
        set_innermost_entries(thread, &entries);
    }
}

void statreg_trace_source(const char *file, int line)
{
    struct srg_thread *thread = srg_this_thread();
    struct srg_entries entries;
    if (get_innermost_entries(thread, &entries)) {
        srg_add_source(&entries, file, line);
        set_innermost_entries(thread, &entries);
    }
}
