/*
 * A plain scope is only its node's `opened`, and its parent is the scope around it. That fails once
 * a scope begins elsewhere in the tree, or the stack leaves its thread, or a span gets arguments.
 * Every open scope then gets a frame, so a thread's stack is its frames followed by the plain
 * scopes beneath the last of them.
 *
 * A timer serves one scope at a time. The frames that run are those on the path of the innermost,
 * and the others are stopped: they have given their time so far to their timers, with no count. So
 * each moment is on one path, and folding is just a begin under the parent of an open scope.
 */
#include "profile/frame.h"

#include <string.h>
#include <sys/param.h>

#include "base/error.h"
#include "kinds/kinds.h"
#include "os/clock.h"
#include "profile/node.h"
#include "profile/spans.h"
#include "trace/hold.h"

static struct srg_timer *timer_of_node(const struct statreg_node_ *node)
{
    return (struct srg_timer *)statreg_timer_of_(node);
}

bool srg_frames_grow(void *array, size_t *room, size_t count, size_t item_size)
{
    if (count <= *room)
        return true;
    void *old, *items = calloc(2 * count, item_size);
    if (!items)
        return false;
    memcpy(&old, array, sizeof old);
    if (old)
        memcpy(items, old, MIN(*room, 2 * count) * item_size);
    memcpy(array, &items, sizeof items);
    *room = 2 * count;
    free(old);
    return true;
}

void srg_frames_free(struct srg_frames *frames)
{
    const struct srg_frames old = *frames;
    *frames = (struct srg_frames){0};
    free(old.items);
    free(old.arguments);
}

static struct srg_frame new_frame(struct srg_thread *thread, struct statreg_node_ *node,
                                  bool is_counted)
{
    return (struct srg_frame){.node = node,
                              .id = (srg_this_source() << 40) + ++thread->frames_made,
                              .arguments_end =
                                  srg_arguments_of_frames(&thread->frames, thread->frames.count),
                              .is_timed = is_counted,
                              .is_counted = is_counted};
}

/* Release, thrice: pairs with srg_scope_on_timer, and the last as in statreg_open_node_. */
static void put_on_timer(const struct srg_frame *frame, uint64_t since)
{
    uint64_t *words = frame->node->reserved, began = frame->is_counted ? frame->began + 1 : 0;
    __atomic_store_n(&words[SRG_FRAME_BEGAN], began, __ATOMIC_RELEASE);
    __atomic_store_n(&words[SRG_FRAME_ID], frame->id, __ATOMIC_RELEASE);
    __atomic_store_n(&timer_of_node(frame->node)->opened, (since + 1) | SRG_FRAMED,
                     __ATOMIC_RELEASE);
}

bool srg_frames_gather(struct srg_thread *thread)
{
    struct srg_frames *frames = &thread->frames;
    struct statreg_node_ *node = thread->view.scope, *framed = srg_framed_node(frames);
    size_t count = frames->count + srg_node_depth(node) - (framed ? srg_node_depth(framed) : 0);
    if (!srg_frames_grow(&frames->items, &frames->room, count + 1, sizeof *frames->items))
        return false;
    for (size_t i = count; i-- > frames->count; node = node->parent) {
        uint64_t opened = timer_of_node(node)->opened;
        struct srg_frame *frame = &frames->items[i];
        *frame = new_frame(thread, node, opened != 0);
        frame->around = i;
        frame->began = opened - 1;
        if (opened)
            put_on_timer(frame, frame->began);
    }
    frames->count = count;
    return true;
}

/* The clock is read once the cell is LIVE, for credit_open_time in cut.c. */
static uint64_t enter_timer(struct srg_thread *thread, struct srg_timer *timer)
{
    statreg_leave_(thread->view.arrays.words);
    uint64_t *words = srg_cell_enter(&timer->cell, true), now = statreg_now();
    /* A program's own clock may have recorded stats. */
    if (thread->view.arrays.words != words || words[STATREG_BUSY_] != (uint64_t)&timer->cell)
        srg_cell_enter(&timer->cell, true);
    return now;
}

static void leave_timer(struct srg_thread *thread, struct srg_timer *timer)
{
    /* Release: as in statreg_open_node_. */
    __atomic_store_n(&timer->opened, 0, __ATOMIC_RELEASE);
    srg_cell_leave(thread->view.arrays.words);
}

static int64_t close_plain(struct srg_thread *thread)
{
    const struct statreg_node_ *node = thread->view.scope;
    struct srg_timer *timer = timer_of_node(node);
    uint64_t opened = __atomic_load_n(&timer->opened, __ATOMIC_RELAXED);
    thread->view.scope = node->parent;
    if (!opened || !srg_this_lane())
        return 0;

    int64_t ns = (int64_t)srg_between(statreg_global(), opened - 1, enter_timer(thread, timer));
    srg_cell_add(thread->view.arrays.words, &timer->cell, ns, false);
    leave_timer(thread, timer);
    if (statreg_switches_() & STATREG_TRACING_SPANS_)
        statreg_trace_scope_(node, opened - 1, (uint64_t)ns);
    return ns;
}

/* One reading of the thread's CPU clock, which is a system call, serves a whole step. */
struct cpu_reading {
    uint64_t ns;
};

static uint64_t read_cpu(struct cpu_reading *reading)
{
    return reading->ns ? reading->ns : (reading->ns = srg_thread_cpu_ns());
}

static void run_frame(struct srg_frame *frame, uint64_t since, struct cpu_reading *cpu)
{
    struct srg_timer *timer = timer_of_node(frame->node);
    if (!frame->is_timed)
        return;
    if (frame->measures_cpu)
        frame->cpu_ns -= read_cpu(cpu);
    if (frame->is_parallel)
        srg_timer_mark_parallel(timer);
    put_on_timer(frame, since);
}

/* With `counts`, the time so far is a sample, whose extremes are of the scope's whole length. */
static void stop_frame(struct srg_thread *thread, struct srg_frame *frame, bool counts,
                       struct cpu_reading *cpu)
{
    struct srg_timer *timer = timer_of_node(frame->node);
    if (!frame->is_timed || !srg_this_lane()) {
        frame->stopped = statreg_now();
        return;
    }
    if (frame->measures_cpu)
        frame->cpu_ns += read_cpu(cpu);
    frame->stopped = enter_timer(thread, timer);
    int64_t ns = srg_open_ns(timer->opened, frame->stopped);
    if (ns < 0) {
        srg_drop(statreg_global(), SRG_DROP_CLOCK, 1);
        ns = 0;
    }
    if (frame->is_parallel)
        srg_timer_mark_parallel(timer);
    if (counts) {
        uint64_t *words = thread->view.arrays.words;
        statreg_cell_widen_(words, &timer->cell, MAX((int64_t)(frame->stopped - frame->began), 0));
        srg_cell_count(words, &timer->cell, ns, false);
    } else {
        struct srg_spills *spills = srg_cell_begin_spill(&timer->cell, NULL, 0);
        spills->totals = srg_totals_plus(spills->totals, 0, (__uint128_t)ns);
    }
    leave_timer(thread, timer);
}

void srg_frame_open(struct srg_thread *thread, struct statreg_node_ *node, bool measures_cpu,
                    bool is_parallel)
{
    struct srg_frame frame = new_frame(thread, node, !(statreg_switches_() & STATREG_PAUSED_));
    struct cpu_reading cpu = {0};
    struct srg_frame *outer, *last = NULL;

    frame.measures_cpu = measures_cpu;
    frame.is_parallel = is_parallel;
    frame.around = thread->frames.count;
    while ((outer = srg_frame_at(thread, frame.around)) &&
           !srg_node_holds(outer->node, node->parent))
        frame.around = outer->around;
    srg_hold_running_frames(thread, frame.around);
    for (size_t at = thread->frames.count; at > frame.around; at = last->around)
        stop_frame(thread, last = srg_frame_at(thread, at), false, &cpu);
    /* It takes over from a scope of the same path, whose figures must have no gap. */
    if (last && last->node == node && last->is_timed) {
        frame.is_timed = true;
        frame.measures_cpu |= last->measures_cpu;
        frame.is_parallel |= last->is_parallel;
    }
    frame.began = last ? last->stopped : statreg_now();
    run_frame(&frame, frame.began, &cpu);
    thread->frames.items[thread->frames.count++] = frame;
    thread->view.scope = node;
}

static void record_cpu(const struct srg_frame *frame)
{
    SRG_KEEP_ERRORS;
    const struct statreg_entry *entry = srg_node_cpu(frame->node);
    /* A forked child's CPU clock starts again. */
    if (entry)
        srg_record_avg(entry, MAX((int64_t)frame->cpu_ns, 0), 0);
}

static int64_t close_frame(struct srg_thread *thread)
{
    struct srg_frames *frames = &thread->frames;
    struct cpu_reading cpu = {0};
    struct srg_frame frame = frames->items[frames->count - 1];

    stop_frame(thread, &frame, frame.is_counted, &cpu);
    frames->count--;
    thread->view.scope = frames->count ? srg_framed_node(frames) : srg_node_root_of(frame.node);
    for (size_t at = frames->count; at > frame.around; at = srg_frame_at(thread, at)->around) {
        struct srg_frame *outer = srg_frame_at(thread, at);
        /* A scope that stood in for another during a pause has no sample to carry its CPU time. */
        if (!frame.is_counted && outer->node == frame.node)
            outer->cpu_ns += frame.cpu_ns;
        run_frame(outer, frame.stopped, &cpu);
    }
    if (!frame.is_counted)
        return 0;

    int64_t ns = MAX((int64_t)(frame.stopped - frame.began), 0);
    srg_trace_frame(frames, &frame, (uint64_t)ns);
    if (frame.measures_cpu)
        record_cpu(&frame);
    return ns;
}

int64_t srg_close_innermost(struct srg_thread *thread)
{
    return thread->view.scope == srg_framed_node(&thread->frames) ? close_frame(thread)
                                                                  : close_plain(thread);
}

/* The frames beneath one that was carried have been carried too. */
static void mark_carried(struct srg_thread *thread)
{
    for (size_t at = thread->frames.count; at && !srg_frame_at(thread, at)->was_carried; at--) {
        struct srg_frame *frame = srg_frame_at(thread, at);
        frame->was_carried = frame->is_parallel = true;
        srg_hold_frame(thread, at);
    }
}

void srg_frames_suspend(struct srg_thread *thread)
{
    struct cpu_reading cpu = {0};
    if (thread->fiber)
        mark_carried(thread);
    srg_hold_running_frames(thread, 0);
    for (size_t at = thread->frames.count; at; at = srg_frame_at(thread, at)->around)
        stop_frame(thread, srg_frame_at(thread, at), false, &cpu);
    thread->view.scope = srg_node_root_of(thread->view.scope);
}

/* Without memory for its nodes, a frame and those inside it become dropped scopes. */
static void move_frames_here(struct srg_thread *thread)
{
    /* An allocator's own scopes must not meet another thread's nodes. */
    struct srg_frames frames = thread->frames;
    struct statreg_node_ *root = thread->view.scope;
    size_t kept = 0;
    thread->frames = (struct srg_frames){0};
    while (root && kept < frames.count &&
           (frames.items[kept].node = srg_node_here(root, frames.items[kept].node)))
        kept++;
    if (kept < frames.count)
        srg_drop(statreg_global(), SRG_DROP_SCOPE, frames.count - kept);
    thread->skipped_scopes += frames.count - kept;
    while (frames.count > kept)
        srg_release_span(frames.items[--frames.count].hold);
    srg_frames_free(&thread->frames);
    thread->frames = frames;
}

/* The time before a reset is left out, as it is for a scope that was running. */
static uint64_t resumed_from(uint64_t stopped)
{
    uint64_t reset = __atomic_load_n(&statreg_global()->timers_zeroed_ns, __ATOMIC_RELAXED);
    return reset > stopped && reset <= statreg_now() ? reset : stopped;
}

void srg_frames_resume(struct srg_thread *thread)
{
    struct cpu_reading cpu = {0};
    if (!srg_node_is_here(srg_framed_node(&thread->frames), thread->view.scope))
        move_frames_here(thread);
    for (size_t at = thread->frames.count; at; at = srg_frame_at(thread, at)->around)
        run_frame(srg_frame_at(thread, at), resumed_from(srg_frame_at(thread, at)->stopped), &cpu);
    if (thread->frames.count)
        thread->view.scope = srg_framed_node(&thread->frames);
}
